#include "config.h"

#include "analysis/derived.h"

#include <glib/gi18n.h>

#include "capture/computed.h"
#include "capture/edits.h"
#include "catalog/json.h"
#include "catalog/metrics.h"
#include "catalog/program.h"
#include "catalog/words.h"

/* Held through each call, so that two threads can neither add a track twice nor lose each other's edit. */
static GMutex mutex;
#define LOCK() G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex)

#define INVALID(error, ...)                                                                                  \
  (g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, __VA_ARGS__), FALSE)

/* What the last sync saw and did. */
typedef struct
{
  const char *note;
  guint n_tracks;
  gboolean is_waiting;  /* for the inputs of some definition */
  GHashTable *programs; /* const PlbTrack * → PlbProgram * */
} State;

#define STATE_KEY "plb-derived-state"

/* A capture's recorded counters, and the definitions over them. */
typedef struct
{
  GPtrArray *tracks;
  GHashTable *by_id;
  GHashTable *by_counter;
  GPtrArray *stored;
} Scope;

static void
clear_scope (Scope *self)
{
  g_ptr_array_unref (self->tracks);
  g_hash_table_unref (self->by_id);
  g_hash_table_unref (self->by_counter);
  g_ptr_array_unref (self->stored);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scope, clear_scope)

static Scope
read_scope (PlbCapture *capture)
{
  Scope self = { plb_capture_dup_tracks (capture), g_hash_table_new (g_str_hash, g_str_equal),
                 g_hash_table_new (g_str_hash, g_str_equal), plb_derived_list (capture) };

  /* Backwards, so that the first track with an id has it. */
  for (guint i = self.tracks->len; i-- > 0;)
    {
      PlbTrack *track = self.tracks->pdata[i];

      if (track->expression != NULL)
        continue;
      g_hash_table_insert (self.by_id, (char *) track->id, track);
      g_hash_table_insert (self.by_counter, (char *) track->counter, track);
    }
  return self;
}

static gboolean
refuse_input (const Scope *self, const PlbDefinition *definition, const char *id, PlbSpot spot,
              PlbSpot *out_spot, GError **error)
{
  const PlbTrack *namesake = g_hash_table_lookup (self->by_counter, id);
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();

  if (namesake != NULL && !plb_track_is_counter (namesake))
    return plb_expression_fail (spot, out_spot, error, _ ("“%s” holds events, not values. Use a counter."),
                                id);
  if (namesake != NULL)
    return plb_expression_fail (spot, out_spot, error, _ ("“%s” has only instances. Name one, such as %s."),
                                id, namesake->id);

  for (guint i = 0; i < self->tracks->len; i++)
    {
      const PlbTrack *track = self->tracks->pdata[i];

      if (plb_track_is_counter (track) && !g_str_equal (track->counter, definition->id)
          && (track->expression == NULL || !track->has_instance))
        g_ptr_array_add (ids, (char *) track->id);
    }
  g_ptr_array_add (ids, NULL);

  const char *closest = plb_find_closest (id, (const char *const *) ids->pdata);
  g_autofree char *spelling = closest != NULL ? plb_expression_quote (closest) : NULL;

  if (spelling != NULL)
    return plb_expression_fail (spot, out_spot, error,
                                _ ("This capture has no counter “%s”. Did you mean %s?"), id, spelling);
  return plb_expression_fail (
      spot, out_spot, error, _ ("This capture has no counter “%s”. Use one that it has, or record that one."),
      id);
}

static const PlbTrack *
find_input (const Scope *self, const char *id)
{
  const PlbTrack *track = g_hash_table_lookup (self->by_id, id);

  return track != NULL && plb_track_is_counter (track) ? track : NULL;
}

/* Returns: (transfer full) (nullable): @definition's program, if the capture has all its inputs */
static PlbProgram *
link_up (const Scope *self, const PlbDefinition *definition, PlbSpot *out_spot, GError **error)
{
  if (g_hash_table_contains (self->by_counter, definition->id))
    {
      g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID,
                   _ ("This capture has recorded “%s”. Choose another id."), definition->id);
      return NULL;
    }

  g_autoptr (PlbProgram) program = plb_program_new (definition, self->stored, out_spot, error);
  const char *const *inputs = program != NULL ? plb_program_get_inputs (program) : NULL;

  for (guint i = 0; inputs != NULL && inputs[i] != NULL; i++)
    if (find_input (self, inputs[i]) == NULL)
      {
        if (error != NULL || out_spot != NULL)
          refuse_input (self, definition, inputs[i], plb_program_locate_input (program, i), out_spot, error);
        return NULL;
      }
  return g_steal_pointer (&program);
}

static const char *
get_title (const PlbDefinition *definition)
{
  return definition->title != NULL ? definition->title : definition->id;
}

static const char *
get_group (const PlbDefinition *definition)
{
  return definition->group != NULL ? definition->group : _ ("Derived");
}

static const char *
get_description (const PlbDefinition *definition)
{
  return definition->description != NULL ? definition->description : definition->expression;
}

/* With @parent and @cluster, which is a part of an input, it adds that cluster's part. Returns: (nullable):
 * NULL if some input has no such part */
static const PlbTrack *
add_track (PlbCapture *capture, const Scope *scope, const PlbDefinition *definition, PlbProgram *program,
           const PlbTrack *parent, const PlbTrack *cluster)
{
  const char *const *ids = plb_program_get_inputs (program);
  guint n_inputs = g_strv_length ((GStrv) ids);
  g_autofree const PlbTrack **inputs = g_new (const PlbTrack *, n_inputs);
  g_autofree PlbQuantity *quantities = g_new (PlbQuantity, n_inputs);
  g_autofree char *suffix
      = cluster != NULL ? g_strdup_printf ("[%" G_GINT64_FORMAT "]", cluster->instance) : NULL;
  g_autofree char *id = g_strconcat (definition->id, suffix, NULL);

  for (guint i = 0; i < n_inputs; i++)
    {
      g_autofree char *input = g_strconcat (ids[i], suffix, NULL);

      if ((inputs[i] = find_input (scope, input)) == NULL
          || (cluster != NULL && !g_str_has_prefix (input, PLB_PMU_PREFIX)))
        return NULL;
      quantities[i] = (PlbQuantity){ inputs[i]->kind == PLB_TRACK_ACCUMULATING, inputs[i]->unit };
    }

  PlbQuantity result = plb_program_describe (program, quantities);
  PlbTrack like = {
    .id = id,
    .kind = result.accumulates ? PLB_TRACK_ACCUMULATING : PLB_TRACK_GAUGE,
    .parent = parent,
    .instance = cluster != NULL ? cluster->instance : 0,
    .label = cluster != NULL ? cluster->label : NULL,
    .title = get_title (definition),
    .description = get_description (definition),
    .group = get_group (definition),
    .has_own_group = definition->group != NULL,
    .chart = cluster == NULL ? definition->chart : NULL,
    .unit = result.unit,
    .expression = definition->expression,
  };

  return plb_capture_add_computed (capture, &like, inputs, n_inputs, plb_program_run,
                                   plb_program_ref (program), (GDestroyNotify) plb_program_unref);
}

/* What is derived from hardware counters alone is derived for each cluster too. */
static void
add_tracks (PlbCapture *capture, const Scope *scope, const PlbDefinition *definition, PlbProgram *program,
            State *state)
{
  const PlbTrack *total = add_track (capture, scope, definition, program, NULL, NULL);
  const PlbTrack *first_input = find_input (scope, plb_program_get_inputs (program)[0]);

  g_hash_table_insert (state->programs, (gpointer) total, plb_program_ref (program));
  state->n_tracks++;
  for (guint i = 0; i < scope->tracks->len; i++)
    {
      const PlbTrack *cluster = scope->tracks->pdata[i];
      const PlbTrack *part = cluster->parent == first_input
                                 ? add_track (capture, scope, definition, program, total, cluster)
                                 : NULL;

      if (part == NULL)
        continue;
      g_hash_table_insert (state->programs, (gpointer) part, plb_program_ref (program));
      state->n_tracks++;
    }
}

static void
free_state (gpointer state)
{
  g_hash_table_unref (((State *) state)->programs);
  g_free (state);
}

static State *
ensure_state (PlbCapture *capture)
{
  State *state = g_object_get_data (G_OBJECT (capture), STATE_KEY);

  if (state == NULL)
    {
      state = g_new0 (State, 1);
      state->programs = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) plb_program_unref);
      g_object_set_data_full (G_OBJECT (capture), STATE_KEY, state, free_state);
    }
  return state;
}

static gboolean
is_stale (gpointer key, gpointer program, gpointer scope)
{
  const PlbTrack *track = key;
  const PlbDefinition *definition = plb_definitions_find (((Scope *) scope)->stored, track->counter);
  g_autoptr (PlbProgram) wanted = definition != NULL ? link_up (scope, definition, NULL, NULL) : NULL;

  return wanted == NULL || !plb_program_equal (wanted, program)
         || !g_str_equal (track->expression, definition->expression)
         || !g_str_equal (track->group, get_group (definition))
         || (track->parent == NULL && g_strcmp0 (track->chart, definition->chart) != 0)
         || !g_str_equal (track->title, get_title (definition))
         || !g_str_equal (track->description, get_description (definition));
}

static guint
count_tracks (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);

  return tracks->len;
}

static gboolean
sync_tracks (PlbCapture *capture)
{
  State *state = ensure_state (capture);
  const char *note = plb_capture_get_note (capture, PLB_NOTE_DERIVED);
  gboolean changed = FALSE;

  if (g_strcmp0 (note, state->note) == 0 && (!state->is_waiting || count_tracks (capture) == state->n_tracks))
    return FALSE;

  g_auto (Scope) scope = read_scope (capture);
  g_autoptr (GHashTable) present = g_hash_table_new (g_str_hash, g_str_equal);

  *state = (State){ note, scope.tracks->len, FALSE, state->programs };
  for (guint i = 0; i < scope.tracks->len; i++)
    {
      PlbTrack *track = scope.tracks->pdata[i];
      PlbProgram *program = g_hash_table_lookup (state->programs, track);

      if (program != NULL && is_stale (track, program, &scope))
        {
          plb_capture_remove_computed (capture, track);
          g_hash_table_remove (state->programs, track);
          state->n_tracks--;
          changed = TRUE;
        }
      else if (program != NULL)
        g_hash_table_add (present, (char *) track->id);
    }

  for (guint i = 0; i < scope.stored->len; i++)
    {
      const PlbDefinition *definition = scope.stored->pdata[i];

      if (g_hash_table_contains (present, definition->id))
        continue;

      g_autoptr (PlbProgram) program = link_up (&scope, definition, NULL, NULL);
      state->is_waiting |= program == NULL;
      if (program == NULL)
        continue;
      add_tracks (capture, &scope, definition, program, state);
      changed = TRUE;
    }
  return changed;
}

gboolean
plb_derived_sync (PlbCapture *capture)
{
  LOCK ();

  return sync_tracks (capture);
}

GPtrArray *
plb_derived_list (PlbCapture *capture)
{
  return plb_definitions_from_note (plb_capture_get_note (capture, PLB_NOTE_DERIVED));
}

static gboolean
store (PlbCapture *capture, const GPtrArray *definitions)
{
  g_autofree char *note = plb_definitions_to_note (definitions);

  /* Applying a template without any is no reason to write to the file. */
  if (definitions->len > 0 || plb_capture_get_note (capture, PLB_NOTE_DERIVED) != NULL)
    plb_capture_set_note (capture, PLB_NOTE_DERIVED, note);
  sync_tracks (capture);
  return TRUE;
}

static gboolean
check_unused (const GPtrArray *definitions, const char *id, GError **error)
{
  for (guint i = 0; i < definitions->len; i++)
    {
      const PlbDefinition *user = definitions->pdata[i];
      g_auto (GStrv) inputs = plb_expression_list_ids (user->expression);

      if (!g_str_equal (user->id, id) && g_strv_contains ((const char *const *) inputs, id))
        return INVALID (error, _ ("“%s” uses “%s”. Change or remove that first."), user->id, id);
    }
  return TRUE;
}

static gboolean
check_room (const GPtrArray *definitions, GError **error)
{
  g_autofree char *note = plb_definitions_to_note (definitions);

  return (definitions->len <= PLB_MAX_DEFINITIONS && strlen (note) <= PLB_JSON_MAX_SIZE)
         || INVALID (error, _ ("This capture has no room for more derived counters. Remove some."));
}

/* Puts @definition in @self, and checks the result. */
static gboolean
try_out (Scope *self, const PlbDefinition *definition, const char *replaced_id, PlbSpot *out_spot,
         GError **error)
{
  const PlbDefinition *replaced
      = replaced_id != NULL ? plb_definitions_find (self->stored, replaced_id) : NULL;
  guint index = self->stored->len;

  if (out_spot != NULL)
    *out_spot = (PlbSpot){ -1, 0 };
  if (!plb_definition_check (definition, error))
    return FALSE;
  if (g_strcmp0 (definition->id, replaced_id) != 0)
    {
      if (plb_definitions_find (self->stored, definition->id) != NULL)
        return INVALID (error, _ ("There is already a derived counter “%s”. Choose another id."),
                        definition->id);
      if (replaced != NULL && !check_unused (self->stored, replaced_id, error))
        return FALSE;
    }

  if (g_ptr_array_find (self->stored, replaced, &index))
    g_ptr_array_remove_index (self->stored, index);

  g_autoptr (PlbProgram) program = link_up (self, definition, out_spot, error);
  if (program == NULL)
    return FALSE;
  g_ptr_array_insert (self->stored, (int) index, plb_definition_copy (definition));
  return check_room (self->stored, error);
}

gboolean
plb_derived_check (PlbCapture *capture, const PlbDefinition *definition, const char *replaced_id,
                   PlbSpot *out_spot, GError **error)
{
  g_auto (Scope) scope = read_scope (capture);

  return try_out (&scope, definition, replaced_id, out_spot, error);
}

gboolean
plb_derived_set (PlbCapture *capture, const PlbDefinition *definition, const char *replaced_id,
                 GError **error)
{
  LOCK ();
  g_auto (Scope) scope = read_scope (capture);

  return try_out (&scope, definition, replaced_id, NULL, error) && store (capture, scope.stored);
}

gboolean
plb_derived_put_all (PlbCapture *capture, const GPtrArray *definitions, GError **error)
{
  LOCK ();
  g_auto (Scope) scope = read_scope (capture);

  plb_definitions_put_all (scope.stored, definitions);
  for (guint i = 0; i < definitions->len; i++)
    {
      g_autoptr (PlbProgram) program = link_up (&scope, definitions->pdata[i], NULL, error);

      if (program == NULL)
        return plb_definition_blame (definitions->pdata[i], error);
    }
  return check_room (scope.stored, error) && store (capture, scope.stored);
}

gboolean
plb_derived_remove (PlbCapture *capture, const char *id, GError **error)
{
  LOCK ();
  g_autoptr (GPtrArray) stored = plb_derived_list (capture);

  if (!check_unused (stored, id, error))
    return FALSE;
  g_ptr_array_remove (stored, (gpointer) plb_definitions_find (stored, id));
  return store (capture, stored);
}

static void
add_once (GPtrArray *ids, const char *id)
{
  if (!g_ptr_array_find_with_equal_func (ids, id, g_str_equal, NULL))
    g_ptr_array_add (ids, g_strdup (id));
}

static gboolean
has_match (const Scope *self, const char *pattern)
{
  /* cpu.usage[99] is not there just because cpu.usage is. */
  gboolean is_track
      = g_regex_match_simple ("\\[[0-9]+\\]$", pattern, 0, 0) && strpbrk (pattern, "*?") == NULL;

  for (guint i = 0; i < self->tracks->len; i++)
    {
      const PlbTrack *track = self->tracks->pdata[i];

      if (g_str_equal (pattern, track->id) || (!is_track && plb_counter_matches (pattern, track->counter)))
        return TRUE;
    }
  for (guint i = 0; i < self->stored->len; i++)
    if (plb_counter_matches (pattern, ((const PlbDefinition *) self->stored->pdata[i])->id))
      return TRUE;
  return FALSE;
}

static void
add_missing_inputs (const Scope *self, const PlbDefinition *definition, GPtrArray *lacking)
{
  g_autoptr (PlbProgram) program = plb_program_new (definition, self->stored, NULL, NULL);

  for (guint i = 0; program != NULL && plb_program_get_inputs (program)[i] != NULL; i++)
    if (find_input (self, plb_program_get_inputs (program)[i]) == NULL)
      add_once (lacking, plb_program_get_inputs (program)[i]);
}

/* Adds to @wanted the catalogue's metrics that @template names or uses, and that the capture has the inputs
 * for. One that the capture has defined already stays as it is. */
static void
add_metrics (const Scope *self, PlbCapture *capture, const PlbTemplate *template, GPtrArray *wanted)
{
  const char *gpu = plb_capture_get_note (capture, PLB_NOTE_GPU);
  g_autoptr (GHashTable) ids = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->tracks->len; i++)
    g_hash_table_add (ids, (char *) ((const PlbTrack *) self->tracks->pdata[i])->id);
  for (guint i = 0; i < self->stored->len; i++)
    g_hash_table_add (ids, ((PlbDefinition *) self->stored->pdata[i])->id);

  g_autoptr (GPtrArray) metrics
      = plb_metrics_choose (gpu != NULL ? plb_gpu_find_by_name (gpu) : template->gpu, ids);
  for (guint i = 0; i < metrics->len; i++)
    {
      const PlbGpuMetric *metric = metrics->pdata[i];

      for (GStrv pattern = template->counters; pattern != NULL && *pattern != NULL; pattern++)
        if (plb_offer_matches (*pattern, metric->id) && plb_definitions_find (wanted, metric->id) == NULL)
          g_ptr_array_add (wanted, plb_metric_to_definition (metric));
    }
  plb_metrics_add_used (wanted, metrics);
}

GStrv
plb_derived_apply_template (PlbCapture *capture, const PlbTemplate *template, guint *out_n_derived)
{
  LOCK ();
  g_auto (Scope) scope = read_scope (capture);
  g_autoptr (GPtrArray) wanted = plb_definitions_new ();
  g_autoptr (GPtrArray) kept = plb_derived_list (capture);
  g_autoptr (GPtrArray) left_out = g_ptr_array_new ();
  GPtrArray *lacking = g_ptr_array_new ();

  /* A capture that came through CSV has recorded what was derived. */
  for (guint i = 0; template->derived != NULL && i < template->derived->len; i++)
    if (!g_hash_table_contains (scope.by_counter, ((PlbDefinition *) template->derived->pdata[i])->id))
      plb_definitions_put (wanted, template->derived->pdata[i]);
  add_metrics (&scope, capture, template, wanted);
  plb_definitions_put_all (scope.stored, wanted);

  for (GStrv pattern = template->counters; pattern != NULL && *pattern != NULL; pattern++)
    if (!has_match (&scope, *pattern))
      add_once (lacking, *pattern);

  for (guint i = 0; i < wanted->len; i++)
    {
      PlbDefinition *definition = wanted->pdata[i];
      g_autoptr (PlbProgram) program = link_up (&scope, definition, NULL, NULL);

      if (program != NULL && check_room (scope.stored, NULL))
        plb_definitions_put (kept, definition);
      else
        g_ptr_array_add (left_out, definition->id);
      add_missing_inputs (&scope, definition, lacking);
    }
  store (capture, kept);

  for (guint i = 0; i < left_out->len; i++)
    add_once (lacking, left_out->pdata[i]);
  if (out_n_derived != NULL)
    *out_n_derived = wanted->len - left_out->len;
  g_ptr_array_add (lacking, NULL);
  return (GStrv) g_ptr_array_free (lacking, FALSE);
}

GPtrArray *
plb_derived_list_problems (PlbCapture *capture)
{
  g_auto (Scope) scope = read_scope (capture);
  GPtrArray *problems = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < scope.stored->len; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (PlbProgram) program = link_up (&scope, scope.stored->pdata[i], NULL, &error);

      if (program == NULL && !plb_definition_blame (scope.stored->pdata[i], &error))
        g_ptr_array_add (problems, g_strdup (error->message));
    }
  return problems;
}
