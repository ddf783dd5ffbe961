/* Folding, pinning, hiding, moving and resizing a timeline's rows. */
#include "render/timeline-private.h"

#include <math.h>

#include "analysis/tracks.h"

static PlbRowChoices *
edit (PlbTimeline *self, const char *key)
{
  return plb_arrangement_edit (&self->layout.arrangement, key);
}

/* Makes the rows anew. If the focus has lost its row, it goes to what stands for that, or else to its
 * neighbour. */
static void
rebuild (PlbTimeline *self)
{
  PlbLayout *layout = &self->layout;
  const PlbRow *row = plb_timeline_get_focus (self);
  const PlbChart *chart = row != NULL ? row->chart : NULL;
  int index = row != NULL ? (int) (row - plb_layout_get_row (layout, 0)) : 0;

  plb_layout_rebuild (layout);
  if (chart == NULL || plb_timeline_get_focus (self) != NULL)
    return;

  row = plb_layout_lookup (layout, chart->total != NULL ? chart->total->key : NULL);
  if (row == NULL && (row = plb_layout_lookup (layout, chart->group_key)) != NULL && !row->folded)
    row = NULL;
  plb_timeline_set_focus (
      self, row != NULL ? row : plb_layout_get_row (layout, MIN (index, (int) layout->rows->len - 1)));
}

static void
rebuild_around (PlbTimeline *self, const char *key)
{
  const PlbRow *row;

  rebuild (self);
  if ((row = plb_layout_lookup (&self->layout, key)) != NULL)
    plb_layout_scroll_to_row (&self->layout, row);
}

static void
set_folded (PlbTimeline *self, const PlbRow *row, gboolean folded)
{
  gboolean at_first = row->is_group ? plb_layout_folds_group_at_first (&self->layout, row->chart)
                                    : plb_chart_starts_folded (row->chart);

  edit (self, row->key)->folded = folded == at_first ? -1 : folded;
}

void
plb_timeline_toggle_fold (PlbTimeline *self, const char *key)
{
  const PlbRow *row = plb_layout_lookup (&self->layout, key);

  if (row != NULL && !row->can_fold)
    row = row->is_part  ? row - 1
          : row->pinned ? NULL
                        : plb_layout_lookup (&self->layout, row->chart->group_key);
  if (row == NULL)
    return;

  key = row->key;
  set_folded (self, row, !row->folded);
  rebuild (self);
  row = plb_layout_lookup (&self->layout, key);
  /* Parts that open below the edge would look like nothing had happened. */
  if (row != plb_layout_get_row (&self->layout, (int) self->layout.rows->len - 1) && row[1].is_part)
    plb_layout_scroll_to_row (&self->layout, row + 1);
  plb_layout_scroll_to_row (&self->layout, row);
}

void
plb_timeline_fold_groups (PlbTimeline *self, gboolean folded)
{
  const PlbRow *row;

  for (int i = 0; (row = plb_layout_get_row (&self->layout, i)) != NULL; i++)
    if (row->is_group)
      set_folded (self, row, folded);
  rebuild (self);
}

void
plb_timeline_set_pinned (PlbTimeline *self, const char *key, gboolean pinned)
{
  const PlbRow *row = plb_layout_lookup (&self->layout, key);

  if (row == NULL || row->is_group || row->pinned == !!pinned)
    return;

  if (pinned)
    plb_keys_put_last (self->layout.arrangement.pinned, row->key);
  else
    plb_keys_remove (self->layout.arrangement.pinned, row->is_part ? row->chart->total->key : row->key);
  rebuild_around (self, row->key);
}

void
plb_timeline_set_style (PlbTimeline *self, const char *key, PlbStyle style)
{
  const PlbChart *chart = plb_layout_find_chart (&self->layout, key);

  if (chart == NULL || !plb_chart_allows_style (chart, style))
    return;
  edit (self, key)->style = (int) style;
  g_hash_table_remove (self->live_extremes, key);
  rebuild (self);
}

void
plb_timeline_resize (PlbTimeline *self, const char *key, int height)
{
  const PlbRow *row = plb_layout_lookup (&self->layout, key);

  if (row == NULL || row->is_group)
    return;

  edit (self, key)->height = height != 0 ? MAX (height, PLB_CHART_MIN_HEIGHT) : 0;
  plb_layout_arrange (&self->layout);
  if (height != 0)
    edit (self, key)->height
        = MIN (MAX (height, PLB_CHART_MIN_HEIGHT), MAX (row->height, PLB_CHART_MAX_HEIGHT));
}

void
plb_timeline_hide (PlbTimeline *self, const char *key)
{
  for (guint i = 0; i < self->layout.charts->len; i++)
    {
      const PlbChart *chart = self->layout.charts->pdata[i];
      gboolean in_group = g_strcmp0 (chart->group_key, key) == 0 && chart->total == NULL
                          && !plb_keys_contain (self->layout.arrangement.pinned, chart->key);

      if (in_group || g_strcmp0 (chart->key, key) == 0)
        edit (self, chart->key)->hidden = TRUE;
    }
  rebuild (self);
}

void
plb_timeline_unhide (PlbTimeline *self, const char *key)
{
  for (guint i = 0; i < self->layout.charts->len; i++)
    {
      const PlbChart *chart = self->layout.charts->pdata[i];

      if (key == NULL || g_str_equal (chart->key, key)
          || (chart->parts != NULL && g_str_equal (chart->parts->key, key)))
        edit (self, chart->key)->hidden = FALSE;
    }
  rebuild_around (self, key);
}

GPtrArray *
plb_timeline_list_hidden (const PlbTimeline *self)
{
  GPtrArray *hidden = g_ptr_array_new ();

  for (guint i = 0; i < self->layout.charts->len; i++)
    {
      PlbChart *chart = self->layout.charts->pdata[i];

      if (plb_arrangement_get (&self->layout.arrangement, chart->key).hidden)
        g_ptr_array_add (hidden, chart);
    }
  return hidden;
}

/* The rows that one can change places with, itself included. */
typedef struct
{
  GPtrArray *rows;
  int own; /* -1 if the key names no row */
} Siblings;

static void
clear_siblings (Siblings *self)
{
  g_ptr_array_unref (self->rows);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Siblings, clear_siblings)

static Siblings
find_siblings (const PlbTimeline *self, const char *key)
{
  const PlbRow *own = plb_layout_lookup (&self->layout, key);
  Siblings siblings = { g_ptr_array_new (), -1 };
  const PlbRow *row;

  if (own != NULL && own->is_part)
    own--;
  for (int i = 0; own != NULL && (row = plb_layout_get_row (&self->layout, i)) != NULL; i++)
    {
      if (row->is_part || row->is_group != own->is_group || row->pinned != own->pinned
          || !(own->is_group || own->pinned || g_str_equal (row->chart->group_key, own->chart->group_key)))
        continue;
      if (row == own)
        siblings.own = (int) siblings.rows->len;
      g_ptr_array_add (siblings.rows, (gpointer) row);
    }
  return siblings;
}

static int
place_after_steps (const Siblings *siblings, int steps)
{
  return siblings->own < 0
             ? -1
             : (int) CLAMP ((gint64) siblings->own + steps, 0, (gint64) siblings->rows->len - 1);
}

gboolean
plb_timeline_can_move (const PlbTimeline *self, const char *key, int steps)
{
  g_auto (Siblings) siblings = find_siblings (self, key);

  return place_after_steps (&siblings, steps) != siblings.own;
}

/* Writes down the present order of @row's siblings, with those that do not show, so that they keep their
 * places. */
static void
spell_out_order (PlbTimeline *self, const PlbRow *row)
{
  for (guint i = 0; i < self->layout.charts->len; i++)
    {
      const PlbChart *chart = self->layout.charts->pdata[i];

      if (row->is_group || g_str_equal (chart->group_key, row->chart->group_key))
        plb_keys_put_last (self->layout.arrangement.order, row->is_group ? chart->group_key : chart->key);
    }
}

void
plb_timeline_move (PlbTimeline *self, const char *key, int steps)
{
  g_auto (Siblings) siblings = find_siblings (self, key);
  int place = place_after_steps (&siblings, steps);
  const PlbRow *row;
  GPtrArray *keys;
  guint index = 0;

  if (place == siblings.own)
    return;

  row = siblings.rows->pdata[siblings.own];
  keys = row->pinned ? self->layout.arrangement.pinned : self->layout.arrangement.order;
  if (!row->pinned)
    spell_out_order (self, row);
  plb_keys_remove (keys, row->key);
  g_ptr_array_find_with_equal_func (keys, ((const PlbRow *) siblings.rows->pdata[place])->key, g_str_equal,
                                    &index);
  g_ptr_array_insert (keys, (int) index + (place > siblings.own), g_strdup (row->key));
  rebuild_around (self, row->key);
}

/* Returns: where on the screen @row ends, with its parts or its charts */
static int
get_bottom (const PlbLayout *layout, const PlbRow *row)
{
  const PlbRow *last = plb_layout_get_row (layout, (int) layout->rows->len - 1);
  gboolean is_group = row->is_group;

  while (row < last && (is_group ? !row[1].is_group : row[1].is_part))
    row++;
  return plb_layout_get_row_top (layout, row) + row->height;
}

/* Returns: the place among @siblings whose landing line, given too, is nearest @y */
static int
find_landing (const PlbLayout *layout, const Siblings *siblings, double y, int *out_line)
{
  int best = -1;

  *out_line = -1;
  for (int i = 0; i < (int) siblings->rows->len; i++)
    {
      const PlbRow *row = siblings->rows->pdata[i];
      int top = plb_layout_get_row_top (layout, row);
      int bottom = get_bottom (layout, row);
      int line = i < siblings->own || (i == siblings->own && y < (top + bottom) / 2.0) ? top : bottom;

      if (best < 0 || fabs (line - y) < fabs (*out_line - y))
        {
          best = i;
          *out_line = line;
        }
    }
  return best;
}

int
plb_timeline_get_drop_line (const PlbTimeline *self, const char *key, double y)
{
  g_auto (Siblings) siblings = find_siblings (self, key);
  int line;

  find_landing (&self->layout, &siblings, y, &line);
  return line;
}

void
plb_timeline_drop (PlbTimeline *self, const char *key, double y)
{
  g_auto (Siblings) siblings = find_siblings (self, key);
  int line;

  plb_timeline_move (self, key, find_landing (&self->layout, &siblings, y, &line) - siblings.own);
}

guint
plb_timeline_apply_template (PlbTimeline *self, const char *const *patterns)
{
  PlbArrangement *arrangement = &self->layout.arrangement;
  g_autoptr (GPtrArray) named = g_ptr_array_new ();
  g_autoptr (GPtrArray) charts = NULL;

  /* What one glob names comes in the capture's order, not in the user's. */
  g_autoptr (GPtrArray) earlier_order = g_steal_pointer (&arrangement->order);
  arrangement->order = g_ptr_array_new_with_free_func (g_free);
  plb_layout_rebuild (&self->layout);
  charts = g_ptr_array_ref (self->layout.charts);

  for (const char *const *pattern = patterns; *pattern != NULL; pattern++)
    for (guint i = 0; i < charts->len; i++)
      if (plb_track_matches (((const PlbChart *) charts->pdata[i])->track, *pattern)
          && !g_ptr_array_find (named, charts->pdata[i], NULL))
        g_ptr_array_add (named, charts->pdata[i]);
  if (named->len == 0)
    g_ptr_array_extend_and_steal (arrangement->order, g_steal_pointer (&earlier_order));

  for (guint i = 0; named->len > 0 && i < charts->len; i++)
    {
      const PlbChart *chart = charts->pdata[i];

      if (plb_chart_is_counter (chart) && chart->total == NULL)
        edit (self, chart->key)->hidden = TRUE;
    }
  for (guint i = 0; i < named->len; i++)
    {
      const PlbChart *chart = named->pdata[i];

      edit (self, chart->key)->hidden = FALSE;
      edit (self, chart->group_key)->folded = chart->group_starts_folded ? FALSE : -1;
      if (chart->total != NULL)
        edit (self, chart->total->key)->hidden = FALSE;
      self->layout.scroll = 0;
      /* Frames lead, wherever the template has them. */
      if (g_str_equal (chart->group_key, PLB_FRAMES_GROUP_KEY))
        continue;
      if (!plb_keys_contain (arrangement->order, chart->group_key))
        plb_keys_put_last (arrangement->order, chart->group_key);
      plb_keys_put_last (arrangement->order, chart->key);
    }
  rebuild (self);
  return named->len;
}

void
plb_timeline_reset_layout (PlbTimeline *self)
{
  plb_timeline_set_layout (self, NULL);
}

char *
plb_timeline_dup_layout (const PlbTimeline *self)
{
  return plb_arrangement_to_json (&self->layout.arrangement);
}

void
plb_timeline_set_layout (PlbTimeline *self, const char *json)
{
  plb_arrangement_load (&self->layout.arrangement, json);
  g_hash_table_remove_all (self->live_extremes);
  rebuild (self);
}

void
plb_timeline_save_layout (PlbTimeline *self)
{
  g_autofree char *json = plb_timeline_dup_layout (self);
  g_autofree char *stored = NULL;
  PlbArrangement arrangement;

  /* Compared as understood, so that merely looking neither writes to a capture nor drops what a later version
   * stored. */
  plb_arrangement_init (&arrangement);
  plb_arrangement_load (&arrangement, plb_capture_get_note (self->capture, PLB_NOTE_LAYOUT));
  stored = plb_arrangement_to_json (&arrangement);
  plb_arrangement_clear (&arrangement);
  if (!g_str_equal (json, stored))
    plb_capture_set_note (self->capture, PLB_NOTE_LAYOUT, json);
}
