/* The one capture or trace that a path leads to: the file itself, or one in that folder or archive. It
 * blocks. Messages do not name the path. */
#pragma once

#include "exchange/front/recognise.h"

typedef struct
{
  PlbInput *input;    /* at its start */
  PlbContent content; /* a capture, a trace or CSV */
  char *name;         /* of the file, to show */
  char *path;         /* of the file, or of its archive */
  PlbInput *archive;  /* (nullable) */
} PlbSource;

gboolean plb_source_open (PlbSource *self, const char *path, GCancellable *cancellable, GError **error);
void plb_source_clear (PlbSource *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbSource, plb_source_clear)
