/* The details panel's words about a profile. */
#pragma once

#include "analysis/profile.h"

/* All of it is translated, and static. */
typedef struct
{
  const char *title;
  const char *reason;
  const char *button; /* nullable: what would help */
  const char *action;
} PlbEmptiness;

/* Says why @profile, of a selection or of the whole capture, has no samples. */
PlbEmptiness plb_caption_no_samples (PlbProfile *profile, gboolean is_selection, gboolean is_live);
/* Returns: (transfer full) (nullable): "12 samples lost", if any were in @range */
char *plb_caption_losses (PlbCapture *capture, PlbRange range);

/* Returns: (transfer none): the end of @paths[@index], with just enough folders to tell it from the others */
const char *plb_caption_file (const char *const *paths, guint index);

typedef struct
{
  char *thread; /* for plb_profile_new() */
  char *label;
  double percent;
} PlbThreadChoice;

/* Returns: (transfer full) (element-type PlbThreadChoice): each thread, and each name that several share; the
 * busiest first */
GArray *plb_caption_threads (PlbProfile *profile);
