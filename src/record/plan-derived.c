#include "config.h"

#include <glib/gi18n.h>

#include "catalog/files.h"
#include "catalog/metrics.h"
#include "catalog/program.h"
#include "format/file-counter.h"
#include "record/choice.h"
#include "record/gpu-offers.h"

/* Returns: (transfer full) (nullable): what to do about an input that cannot be recorded */
static char *
find_obstacle (const PlbChoice *choice, const char *input)
{
  const PlbCounterOffer *offer = plb_choice_find (choice, input);
  g_autoptr (GError) error = NULL;

  if (offer == NULL && plb_is_file_counter (input) && !plb_file_counter_check (input, &error))
    return g_strdup (error->message);
  if (offer == NULL)
    return plb_choice_suggest (choice, input);
  if (offer->needs_target && !choice->has_target)
    return g_strdup (_ ("Choose an application, a program or a process to record it."));
  /* What a target allows is known only once there is one. The agent says why hardware counters are missing.
   */
  return offer->available || offer->needs_target || g_str_has_prefix (input, PLB_PMU_PREFIX)
             ? NULL
             : g_strdup (offer->reason);
}

static void
warn_of_input (PlbSink *sink, const PlbDefinition *definition, const char *input, const char *fix)
{
  g_autofree char *message
      = g_strdup_printf (_ ("The derived counter “%s” is missing: it needs “%s”, which was not recorded."),
                         definition->id, input);

  plb_sink_warn (sink, "derived-input-missing", message, fix);
}

/* A recorded counter keeps its id, also in the other expressions. A metric of the catalogue gives way. */
void
plb_choice_drop_namesakes (PlbChoice *choice)
{
  GPtrArray *derived = choice->plan->derived;

  for (guint i = derived->len; i-- > 0;)
    {
      const char *id = ((const PlbDefinition *) derived->pdata[i])->id;
      const PlbCounterOffer *offer = plb_choice_find (choice, id);

      if (offer == NULL || offer->metric != NULL)
        continue;

      g_autofree char *message = g_strdup_printf (
          _ ("The derived counter “%s” was left out: this device has a counter with that id."), id);
      plb_sink_warn (choice->sink, "derived-id-taken", message, _ ("Give the derived counter another id."));
      g_ptr_array_remove_index (derived, i);
    }
  plb_offers_build_on (choice->offers, derived);
}

/* An Adreno's slots go to what is asked for first, which should be what the metrics need. */
static void
hasten (PlbChoice *choice, const char *id)
{
  GString *list = choice->plan->system_counters;
  gssize size = (gssize) strlen (id) + 1;

  if (plb_plan_find_asked (list, id) < choice->n_hastened)
    return;
  plb_plan_withdraw (choice->plan, id);
  g_string_insert_len (list, choice->n_hastened, id, size);
  choice->n_hastened += size;
}

/* Asks for the inputs that can be had, even if one cannot. Returns: whether all can */
static gboolean
choose_inputs (PlbChoice *choice, const PlbDefinition *definition)
{
  g_autoptr (PlbProgram) program = plb_program_new (definition, choice->plan->derived, NULL, NULL);
  gboolean has_all = TRUE;

  for (const char *const *input = plb_program_get_inputs (program); *input != NULL; input++)
    {
      g_autofree char *fix = find_obstacle (choice, *input);

      if (fix == NULL)
        plb_choice_add (choice, plb_choice_find (choice, *input),
                        definition->group != NULL || plb_is_file_counter (*input));
      else if (has_all)
        warn_of_input (choice->sink, definition, *input, fix);
      if (fix != NULL && choice->derived_obstacle == NULL)
        choice->derived_obstacle = g_strdup_printf (_ ("“%s” needs “%s”. %s"), definition->id, *input, fix);
      if (g_str_has_prefix (*input, PLB_ADRENO_PREFIX))
        hasten (choice, *input);
      has_all &= fix == NULL;
    }
  return has_all;
}

static void
add_used_metrics (PlbChoice *choice)
{
  GPtrArray *derived = choice->plan->derived;
  g_autoptr (GPtrArray) metrics = g_ptr_array_new ();
  guint n_named = derived->len;

  for (guint i = 0; i < choice->offers->len; i++)
    {
      const PlbCounterOffer *offer = choice->offers->pdata[i];

      if (offer->metric != NULL && offer->available)
        g_ptr_array_add (metrics, (PlbGpuMetric *) offer->metric);
    }
  plb_metrics_add_used (derived, metrics);
  for (guint i = n_named; i < derived->len; i++)
    plb_choice_place (choice, ((const PlbDefinition *) derived->pdata[i])->id, TRUE);
}

gboolean
plb_choice_add_derived (PlbChoice *choice, GError **error)
{
  GPtrArray *all = choice->plan->derived;

  add_used_metrics (choice);
  if (!plb_programs_check (all, error))
    return FALSE;

  GPtrArray *kept = plb_definitions_new ();
  for (guint i = 0; i < all->len; i++)
    {
      const PlbDefinition *definition = all->pdata[i];

      plb_choice_place (choice, definition->id, FALSE);
      if (choose_inputs (choice, definition))
        plb_definitions_put (kept, definition);
    }
  choice->plan->derived = kept;
  g_ptr_array_unref (all);

  g_autofree char *note = plb_definitions_to_note (kept);
  if (kept->len > 0)
    plb_sink_note (choice->sink, PLB_NOTE_DERIVED, note);
  if (choice->plan->inputs->len > 0)
    plb_sink_note (choice->sink, PLB_NOTE_INPUTS, choice->plan->inputs->str);
  return TRUE;
}

/* Returns: (transfer full) (nullable) */
static char *
find_missing_input (PlbCapture *capture, const PlbDefinition *definition, const GPtrArray *derived)
{
  g_autoptr (PlbProgram) program = plb_program_new (definition, derived, NULL, NULL);
  const char *const *input = program != NULL ? plb_program_get_inputs (program) : NULL;

  while (input != NULL && *input != NULL && plb_capture_find_track (capture, *input) != NULL)
    input++;
  return input != NULL ? g_strdup (*input) : NULL;
}

static gboolean
has_own_warning (const char *input)
{
  return !g_str_has_suffix (input, "]")
         && (g_str_has_prefix (input, PLB_PMU_PREFIX) || g_str_has_prefix (input, PLB_MALI_PREFIX)
             || g_str_has_prefix (input, PLB_ADRENO_PREFIX) || plb_is_file_counter (input)
             || g_str_has_prefix (input, "gpu.counter."));
}

void
plb_plan_review (PlbSink *sink)
{
  PlbCapture *capture = plb_sink_get_capture (sink);
  g_autoptr (GPtrArray) derived
      = plb_definitions_from_note (plb_capture_get_note (capture, PLB_NOTE_DERIVED));
  g_autoptr (GPtrArray) kept = plb_definitions_new ();
  g_autoptr (GString) lacking_hardware = g_string_new (NULL);

  for (guint i = 0; plb_capture_get_info (capture).started && i < derived->len; i++)
    {
      const PlbDefinition *definition = derived->pdata[i];
      g_autofree char *input = find_missing_input (capture, definition, derived);

      /* Without a PMU or a GPU's driver many are missing, which one warning can say. */
      if (input != NULL && has_own_warning (input))
        {
          g_string_append_printf (lacking_hardware, lacking_hardware->len > 0 ? ", %s" : "%s",
                                  definition->id);
          continue;
        }
      plb_definitions_put (kept, definition);
      if (input != NULL)
        warn_of_input (
            sink, definition, input,
            _ ("Use one of the capture's tracks, which “plumbline-cli info” lists. A counter that has "
               "only instances needs a number, as in cpu.frequency[0]."));
    }
  if (lacking_hardware->len == 0)
    return;

  g_autofree char *note = plb_definitions_to_note (kept);
  g_autofree char *message = g_strdup_printf (
      _ ("%s could not be derived: the counters for that were not recorded."), lacking_hardware->str);
  plb_sink_note (sink, PLB_NOTE_DERIVED, note);
  plb_sink_warn (sink, "derived-input-missing", message, _ ("See the warning about those counters."));
}
