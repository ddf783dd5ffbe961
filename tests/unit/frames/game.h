/* Frames and GPU work for a scene, and its tables as text. */
#pragma once

#include "unit/render/scene.h"

typedef struct
{
  Scene *scene;
  gint64 track;
  const char *source;
  gint64 budget_ns; /* 0 to leave it unsaid */
  gint64 at_ns;     /* where the next frame begins */
} Game;

Game game_new (Scene *scene, const char *source, gint64 budget_ns);
void game_present (Game *self, guint count, gint64 duration_ns);

gint64 game_add_track (Scene *scene, const char *name, const char *label);
/* @flow: 0 for none */
void game_add_work (Scene *scene, gint64 track, SceneSlice work, const char *kind, guint64 flow);

/* Compares a view's CSV, less its header unless @expected begins with that. */
void game_assert_csv (Scene *scene, const char *view, PlbRange range, const char *expected);
void game_assert_summary (Scene *scene, const char *view, const char *expected);
