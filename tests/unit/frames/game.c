#include "unit/frames/game.h"

#include "analysis/table-csv.h"
#include "analysis/views.h"

gint64
game_add_track (Scene *scene, const char *name, const char *label)
{
  return scene_add_track (scene, (PlbTrackRecord){ .kind = PLB_TRACK_SLICES,
                                                   .name = name,
                                                   .title = label,
                                                   .label = label,
                                                   .has_instance = TRUE,
                                                   .instance = scene->n_tracks });
}

Game
game_new (Scene *scene, const char *source, gint64 budget_ns)
{
  return (Game){ scene, game_add_track (scene, "frame.interval", source), source, budget_ns };
}

void
game_present (Game *self, guint count, gint64 duration_ns)
{
  const PlbArgument arguments[] = {
    { "source", PLB_ARGUMENT_STRING, .string = self->source },
    { "budget_ns", PLB_ARGUMENT_INT, .integer = self->budget_ns },
  };
  g_autofree PlbSlice *slices = g_new (PlbSlice, count);

  for (guint i = 0; i < count; i++, self->at_ns += duration_ns)
    slices[i]
        = (PlbSlice){ (guint32) self->track,      .time_ns = self->at_ns, duration_ns, "Frame", arguments,
                      self->budget_ns > 0 ? 2 : 1 };
  scene_add_plain_slices (self->scene, slices, count);
}

void
game_add_work (Scene *scene, gint64 track, SceneSlice work, const char *kind, guint64 flow)
{
  PlbArgument argument = { "kind", PLB_ARGUMENT_STRING, .string = kind };

  scene_add_plain_slices (scene,
                          &(PlbSlice){ (guint32) track, .time_ns = llround (work.start_ms * MS),
                                       llround (work.length_ms * MS), work.name, &argument, kind != NULL,
                                       &flow, flow != 0 },
                          1);
}

void
game_assert_csv (Scene *scene, const char *view, PlbRange range, const char *expected)
{
  g_autoptr (PlbTable) table = plb_view_build (plb_view_find (view), scene->capture, range, NULL);
  g_auto (PlbTableIter) iter = plb_table_iterate (table, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  if (g_str_has_prefix (expected, plb_table_get_column (table, 0)->key))
    plb_table_append_csv_header (table, text);
  for (const PlbCell *cells; (cells = plb_table_iter_next (&iter)) != NULL;)
    plb_table_append_csv_row (table, cells, text);
  g_assert_cmpstr (text->str, ==, expected);
}

void
game_assert_summary (Scene *scene, const char *view, const char *expected)
{
  g_autoptr (PlbTable) table = plb_view_build (plb_view_find (view), scene->capture, PLB_WHOLE_CAPTURE, NULL);

  g_assert_cmpstr (plb_table_get_summary (table), ==, expected);
}
