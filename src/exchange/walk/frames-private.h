#pragma once

#include "analysis/sites.h"
#include "exchange/walk/walk.h"

struct PlbFrameNames
{
  PlbCapture *capture;
  PlbSites sites;
  GPtrArray *frames;    /* PlbWalkFrame, by number */
  GPtrArray *by_step;   /* the same, for each of the sites' steps; NULL until it is used */
  GHashTable *distinct; /* a site that has the link register's caller repeats the steps of two others */
  GPtrArray *stack;
};

/* Sets self->stack from the sites of @path, which has the innermost first. */
void plb_frame_names_fill (PlbFrameNames *self, const guint32 *path, guint depth);
