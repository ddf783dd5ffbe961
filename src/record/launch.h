/* The steps of a set-up that only an Android application has. All of it blocks. */
#pragma once

#include "record/setup.h"

/* What to start. It is empty when attaching. */
typedef struct
{
  char *component;
  GStrv arguments;
} PlbLaunch;

/* Checks the activity and the arguments, or else that the app is running. Fills a zeroed struct. */
gboolean plb_launch_prepare (PlbLaunch *self, const PlbSetup *setup, PlbApp *app, GError **error);
void plb_launch_clear (PlbLaunch *self);
/* Wakes the screen, waits for it to be unlocked, and stops the app. When attaching it only wakes. */
gboolean plb_launch_clear_way (const PlbLaunch *self, const PlbSetup *setup, PlbApp *app, GError **error);
gboolean plb_launch_start (const PlbLaunch *self, const PlbSetup *setup, PlbApp *app, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbLaunch, plb_launch_clear)
