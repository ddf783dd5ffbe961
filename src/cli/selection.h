/* What `report` and `export` take from a capture: a range, and derived counters that are not saved. */
#pragma once

#include "cli/cli.h"

typedef struct
{
  /* As typed. */
  char *from;
  char *to;
  GStrv template_names;
  GStrv definitions;
  GStrv symbol_paths; /* borrowed and nullable: for a file that has to be imported */
  /* Set by plb_selection_parse(). Without the options, the range is G_MININT64 to G_MAXINT64. */
  PlbRange range;
  GPtrArray *templates; /* PlbTemplate */
  GPtrArray *derived;   /* PlbDefinition */
  /*< private >*/
  GPtrArray *remarks;
} PlbSelection;

#define PLB_SELECTION_OPTIONS(self)                                                                          \
  { "from",                                                                                                  \
    0,                                                                                                       \
    0,                                                                                                       \
    G_OPTION_ARG_FILENAME,                                                                                   \
    &(self)->from,                                                                                           \
    N_ ("Begin this long after the capture's start"),                                                        \
    N_ ("SECONDS") },                                                                                        \
      { "to",                                                                                                \
        0,                                                                                                   \
        0,                                                                                                   \
        G_OPTION_ARG_FILENAME,                                                                               \
        &(self)->to,                                                                                         \
        N_ ("End this long after the capture's start"),                                                      \
        N_ ("SECONDS") },                                                                                    \
      { "config",                                                                                            \
        't',                                                                                                 \
        0,                                                                                                   \
        G_OPTION_ARG_FILENAME_ARRAY,                                                                         \
        &(self)->template_names,                                                                             \
        N_ ("Apply a template: a name or a JSON file; repeatable"),                                          \
        N_ ("TEMPLATE") },                                                                                   \
      PLB_DERIVE_OPTION (&(self)->definitions)

/* Checks what can be checked without the capture. */
gboolean plb_selection_parse (PlbSelection *self, GError **error);
void plb_selection_clear (PlbSelection *self);

/* Returns: (transfer full) (nullable): the capture, with all its derived counters ready to measure */
PlbCapture *plb_selection_open (PlbSelection *self, const char *path, PlbOpenMode mode, GError **error);

/* Returns: (transfer full) (nullable) */
typedef gpointer (*PlbSelectionFunc) (PlbCapture *capture, gpointer user_data, GError **error);

/* Opens the capture quickly and calls @func. If that meets damage, it frees the result with @destroy and
 * starts again, reading the whole file. @out_capture: (transfer full). Returns: what @func did */
gpointer plb_selection_run (PlbSelection *self, const char *path, PlbSelectionFunc func, gpointer user_data,
                            GDestroyNotify destroy, PlbCapture **out_capture, GError **error);

/* Prints to stderr the counters that the capture lacks, and its warnings.
 * @is_profile: leave out those that have no bearing on stack samples */
void plb_selection_tell (const PlbSelection *self, PlbCapture *capture, gboolean is_profile);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbSelection, plb_selection_clear)
