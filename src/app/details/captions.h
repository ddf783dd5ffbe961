/* The details panel's words about what it lists. Every result is (transfer full). */
#pragma once

#include "app/details/listing.h"

/* @selection: (nullable). Returns: "12.800 to 13.280 s (480 ms)", "Whole capture" */
char *plb_caption_range (const PlbRange *selection);
/* Returns: "12 of 3,400 rows" */
char *plb_caption_count (const PlbListing *listing);
/* Returns: a title for a listing without rows. @out_reason: (transfer full) */
char *plb_caption_emptiness (const PlbListing *listing, gboolean is_live, char **out_reason);
