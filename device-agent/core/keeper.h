/* Changes Android's settings for a capture, and sees that they are put back. format/keeping.h has the
 * protocol. */
#pragma once

/* Returns: the exit status, which is 1 if something is still to be undone */
int plb_keeper_run (const char *journal_path);
