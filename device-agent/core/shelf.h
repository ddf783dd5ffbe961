/* The captures that were made on this device, remembered so that a host can offer them. */
#pragma once

/* @path is absolute. A failure only keeps the capture off the list. */
void plb_shelf_add (const char *path);
/* Prints the size, the time of the last change and the path of each that is still there, between tabs.
 * Returns: the exit status */
int plb_shelf_print (void);
