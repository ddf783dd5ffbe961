/* Makes a profile, its call trees and a search in one, off the GTK thread and a step at a time. What is made
 * is kept for as long as it fits the wish. "changed" comes after each step. */
#pragma once

#include "analysis/tree-search.h"

typedef struct
{
  PlbCapture *capture;
  guint revision; /* another one when the samples have changed */
  PlbRange range;
  char *thread; /* nullable */
  gboolean wants_tree;
  PlbDirection direction;
  char *search; /* nullable: to look for in the tree */
} PlbWish;

#define PLB_TYPE_PROFILE_FEED (plb_profile_feed_get_type ())
G_DECLARE_FINAL_TYPE (PlbProfileFeed, plb_profile_feed, PLB, PROFILE_FEED, GObject)

/* Returns: (transfer full) */
PlbProfileFeed *plb_profile_feed_new (void);
/* Copies @wish, and begins on what it lacks. */
void plb_profile_feed_ask (PlbProfileFeed *self, const PlbWish *wish);
/* Does nothing more until it is asked again. */
void plb_profile_feed_pause (PlbProfileFeed *self);

gboolean plb_profile_feed_is_busy (PlbProfileFeed *self);
/* Returns: how long the present profile and what was made of it have taken */
gint64 plb_profile_feed_get_effort_us (PlbProfileFeed *self);

/* These return (transfer none) (nullable): what the last wish asked for, once it is made. */
PlbProfile *plb_profile_feed_get_profile (PlbProfileFeed *self);
PlbCallTree *plb_profile_feed_get_tree (PlbProfileFeed *self);
PlbTreeSearch *plb_profile_feed_get_search (PlbProfileFeed *self);
