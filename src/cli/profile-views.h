/* The views of `report` that come from stack samples, and the options that choose among those. */
#pragma once

#include "analysis/profile.h"

typedef struct
{
  /* As typed, or NULL. */
  char *thread;
  char *function;
  char *min_percent_text;
  GStrv source_maps;
  GStrv source_folders;
  GStrv symbol_paths;
  /* Set by plb_profile_options_parse(). */
  double min_percent;
  GArray *remaps; /* PlbRemap; for a view that takes paths */
} PlbProfileOptions;

#define PLB_THREAD_OPTION(variable)                                                                          \
  {                                                                                                          \
    "thread", 0, 0, G_OPTION_ARG_FILENAME, (variable), N_ ("Count only this thread's stack samples"),        \
        N_ ("ID|NAME")                                                                                       \
  }

typedef struct
{
  const char *name;  /* for --view */
  const char *title; /* untranslated */
  gboolean takes_function;
  gboolean takes_min_percent;
  gboolean takes_paths; /* to source files and images */
  /* @function is the one asked for, or else the heaviest; PLB_NO_FUNCTION only when there are no samples.
   * Returns: (transfer full) (nullable) */
  PlbTable *(*build) (PlbProfile *profile, guint function, const PlbProfileOptions *options, GError **error);
} PlbProfileView;

/* Ends with a NULL name. */
extern const PlbProfileView plb_profile_views[];

/* Refuses an option that @view does not take. @view: (nullable): NULL for any other view */
gboolean plb_profile_options_parse (PlbProfileOptions *self, const PlbProfileView *view, GError **error);
void plb_profile_options_clear (PlbProfileOptions *self);

/* Returns: (transfer full) (nullable): NULL if there are samples, but none of @thread; the error lists others
 */
PlbProfile *plb_cli_make_profile (PlbCapture *capture, PlbRange range, const char *thread, GError **error);
/* Returns: (transfer full) (nullable) */
PlbTable *plb_profile_view_build (const PlbProfileView *self, PlbCapture *capture, PlbRange range,
                                  const PlbProfileOptions *options, GError **error);

/* Prints to stderr why a capture has no samples or no names, and how many it lost. */
void plb_cli_tell_of_samples (PlbCapture *capture);
