/* Input for parsers. */
#pragma once

#include <glib.h>

/* Returns: (transfer full) (nullable): a published output of a real device, or NULL with the test skipped */
char *plb_sample_read (const char *name);

/* Returns: (transfer full): up to @max_pieces of the NULL-terminated @pieces, drawn at random and joined */
char *plb_sample_shuffle (GRand *rand, const char *const *pieces, int max_pieces);

/* Returns: (transfer full): up to five words made of all that shells treat specially */
GStrv plb_sample_hostile_words (GRand *rand);
