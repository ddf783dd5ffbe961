/* A percentage on stderr for work that turns out to be long, if stderr is a terminal. */
#pragma once

#include <glib.h>

/* Set `verb` in a zeroed struct to begin. */
typedef struct
{
  const char *verb;
  /*< private >*/
  gint64 due_us;
  gboolean is_shown;
} PlbProgress;

/* A PlbProgressFunc. */
void plb_progress_show (double fraction, gpointer progress);
/* Wipes the line. */
void plb_progress_clear (PlbProgress *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbProgress, plb_progress_clear)
