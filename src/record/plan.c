#include "config.h"

#include "record/plan.h"

#include <glib/gi18n.h>

#include "catalog/program.h"
#include "catalog/template.h"
#include "catalog/words.h"
#include "device/queries.h"

typedef struct
{
  PlbPlan *plan;
  GPtrArray *offers;
  PlbSink *sink;
  gboolean has_target;
  GHashTable *chosen; /* PlbCounterOffer and PlbDefinition */
  gboolean any_available;
  const char *first_obstacle;
  char *derived_obstacle;
} Choice;

static gboolean
is_empty (GStrv list)
{
  return list == NULL || *list == NULL;
}

PlbPlan *
plb_plan_new (const PlbConfig *config, GError **error)
{
  static const char *const fallback[] = { PLB_DEFAULT_TEMPLATE, NULL };
  g_autoptr (PlbPlan) self = g_new0 (PlbPlan, 1);
  const char *const *names = (const char *const *) config->templates;

  self->system_counters = g_string_new (NULL);
  self->target_counters = g_string_new (NULL);
  self->traced = g_ptr_array_new_with_free_func (g_free);
  self->unknown = g_ptr_array_new_with_free_func (g_free);
  self->order = g_string_new (NULL);
  self->templates = g_ptr_array_new_with_free_func ((GDestroyNotify) plb_template_free);
  self->derived = plb_definitions_new ();

  if (is_empty (config->templates) && is_empty (config->counters))
    names = fallback;
  for (; names != NULL && *names != NULL; names++)
    {
      PlbTemplate *template = plb_template_load (*names, error);

      if (template == NULL)
        return NULL;
      g_ptr_array_add (self->templates, template);
      self->rate_hz = MAX (self->rate_hz, template->rate_hz);
      plb_sampling_merge (&self->sampling, &template->sampling);
      plb_definitions_put_all (self->derived, template->derived);
    }

  plb_definitions_put_all (self->derived, config->derived);
  if (!plb_programs_check (self->derived, error))
    return NULL;

  self->sampling
      = plb_sampling_resolve (&config->sampling, (const char *const *) config->counters, &self->sampling);
  if (config->rate_hz != 0)
    self->rate_hz = config->rate_hz;
  else if (self->rate_hz == 0)
    self->rate_hz = PLB_DEFAULT_RATE_HZ;
  return g_steal_pointer (&self);
}

void
plb_plan_free (PlbPlan *self)
{
  g_string_free (self->system_counters, TRUE);
  g_string_free (self->target_counters, TRUE);
  g_ptr_array_unref (self->traced);
  g_ptr_array_unref (self->unknown);
  g_string_free (self->order, TRUE);
  g_ptr_array_unref (self->templates);
  g_ptr_array_unref (self->derived);
  g_free (self);
}

static void
ask (Choice *choice, gboolean of_target, const char *pattern)
{
  GString *list = of_target ? choice->plan->target_counters : choice->plan->system_counters;

  g_string_append_len (list, pattern, (gssize) strlen (pattern) + 1);
}

/* Returns: where @id is in @list, or -1 */
static gssize
find_asked (const GString *list, const char *id)
{
  for (gsize at = 0; at < list->len; at += strlen (list->str + at) + 1)
    if (g_str_equal (list->str + at, id))
      return (gssize) at;
  return -1;
}

gboolean
plb_plan_has (const PlbPlan *self, const char *id)
{
  return find_asked (self->system_counters, id) >= 0 || find_asked (self->target_counters, id) >= 0;
}

void
plb_plan_withdraw (PlbPlan *self, const char *id)
{
  GString *list = find_asked (self->system_counters, id) >= 0 ? self->system_counters : self->target_counters;
  gssize at = find_asked (list, id);

  if (at >= 0)
    g_string_erase (list, at, (gssize) strlen (id) + 1);
}

static void
add_to_order (Choice *choice, const char *id)
{
  g_string_append_printf (choice->plan->order, choice->plan->order->len > 0 ? ",%s" : "%s", id);
}

static void
choose_offer (Choice *choice, const PlbCounterOffer *offer)
{
  gboolean of_target = offer->needs_target || (choice->has_target && offer->follows_target);
  /* What a target allows is known only once there is one. */
  gboolean may_be_allowed = offer->needs_target || (of_target && g_str_has_prefix (offer->reason, "Denied"));

  if (!g_hash_table_add (choice->chosen, (gpointer) offer))
    return;
  add_to_order (choice, offer->id);
  /* An unavailable counter is asked for all the same, for the agent to say why it is missing. */
  if (offer->is_traced)
    g_ptr_array_add (choice->plan->traced, g_strdup (offer->id));
  else
    ask (choice, of_target, offer->id);
  choice->any_available |= offer->available || may_be_allowed;
  if (choice->first_obstacle == NULL && !offer->available)
    choice->first_obstacle = offer->reason;
}

/* Returns: (transfer full): what to do about a pattern that matches nothing */
static char *
suggest (const Choice *choice, const char *pattern)
{
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();

  for (guint i = 0; i < choice->offers->len; i++)
    g_ptr_array_add (ids, ((PlbCounterOffer *) choice->offers->pdata[i])->id);
  g_ptr_array_add (ids, NULL);

  const char *closest = plb_find_closest (pattern, (const char *const *) ids->pdata);
  if (closest != NULL)
    return g_strdup_printf (_ ("Did you mean “%s”? “plumbline-cli counters” lists them all."), closest);
  return g_strdup (_ ("“plumbline-cli counters” lists those it has."));
}

/* Returns: (nullable): the counter that has the track @id */
static const PlbCounterOffer *
find_offer (const Choice *choice, const char *id)
{
  for (guint i = 0; i < choice->offers->len; i++)
    {
      const PlbCounterOffer *offer = choice->offers->pdata[i];

      if (g_str_has_prefix (id, offer->id)
          && (id[strlen (offer->id)] == '\0' || id[strlen (offer->id)] == '['))
        return offer;
    }
  return NULL;
}

/* Returns: (transfer full) (nullable): what to do about an input that cannot be recorded */
static char *
find_obstacle (const Choice *choice, const char *input)
{
  const PlbCounterOffer *offer = find_offer (choice, input);

  if (offer == NULL)
    return suggest (choice, input);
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

/* A recorded counter keeps its id, also in the other expressions. */
static void
drop_namesakes (Choice *choice)
{
  GPtrArray *derived = choice->plan->derived;

  for (guint i = derived->len; i-- > 0;)
    {
      const char *id = ((const PlbDefinition *) derived->pdata[i])->id;

      if (find_offer (choice, id) == NULL)
        continue;

      g_autofree char *message = g_strdup_printf (
          _ ("The derived counter “%s” was left out: this device has a counter with that id."), id);
      plb_sink_warn (choice->sink, "derived-id-taken", message, _ ("Give the derived counter another id."));
      g_ptr_array_remove_index (derived, i);
    }
}

/* Asks for the inputs that can be had, even if one cannot. Returns: whether all can */
static gboolean
choose_inputs (Choice *choice, const PlbDefinition *definition)
{
  g_autoptr (PlbProgram) program = plb_program_new (definition, choice->plan->derived, NULL, NULL);
  gboolean has_all = TRUE;

  for (const char *const *input = plb_program_get_inputs (program); *input != NULL; input++)
    {
      g_autofree char *fix = find_obstacle (choice, *input);

      if (fix == NULL)
        choose_offer (choice, find_offer (choice, *input));
      else if (has_all)
        warn_of_input (choice->sink, definition, *input, fix);
      if (fix != NULL && choice->derived_obstacle == NULL)
        choice->derived_obstacle = g_strdup_printf (_ ("“%s” needs “%s”. %s"), definition->id, *input, fix);
      has_all &= fix == NULL;
    }
  return has_all;
}

static void
choose_derived (Choice *choice)
{
  GPtrArray *all = choice->plan->derived;
  GPtrArray *kept = plb_definitions_new ();

  for (guint i = 0; i < all->len; i++)
    {
      const PlbDefinition *definition = all->pdata[i];

      if (g_hash_table_add (choice->chosen, (gpointer) definition))
        add_to_order (choice, definition->id);
      if (choose_inputs (choice, definition))
        plb_definitions_put (kept, definition);
    }
  choice->plan->derived = kept;
  g_ptr_array_unref (all);

  g_autofree char *note = plb_definitions_to_note (kept);
  if (kept->len > 0)
    plb_sink_note (choice->sink, PLB_NOTE_DERIVED, note);
}

/* @template: (nullable): where the pattern comes from, when the user did not name it */
static gboolean
choose_pattern (Choice *choice, const char *pattern, const PlbTemplate *template, GError **error)
{
  guint n_matches = 0;
  guint n_without_target = 0;
  /* It means whatever of the kind there is. */
  gboolean is_loose = template != NULL ? strpbrk (pattern, "*?") != NULL : *pattern == '*';

  if (g_str_equal (pattern, PLB_SAMPLES_ID) && choice->plan->sampling.rate_hz == 0)
    {
      if (choice->first_obstacle == NULL)
        choice->first_obstacle = _ ("A sample rate of 0 turns sampling off.");
      return TRUE;
    }

  for (guint i = 0; i < choice->offers->len; i++)
    {
      const PlbCounterOffer *offer = choice->offers->pdata[i];

      if (!plb_offer_matches (pattern, offer->id))
        continue;
      n_matches++;
      if (offer->needs_target && !choice->has_target)
        n_without_target++;
      else if (!offer->is_foreign || !is_loose)
        choose_offer (choice, offer);
    }

  /* Naming a derived counter gives it its place among the charts. */
  for (guint i = 0; i < choice->plan->derived->len; i++)
    {
      PlbDefinition *definition = choice->plan->derived->pdata[i];

      if (!plb_counter_matches (pattern, definition->id))
        continue;
      n_matches++;
      if (g_hash_table_add (choice->chosen, definition))
        add_to_order (choice, definition->id);
    }

  if (n_matches == 0)
    {
      g_autofree char *message = g_strdup_printf (_ ("This device has no counter “%s”."), pattern);
      g_autofree char *fix = suggest (choice, pattern);

      if (template == NULL)
        {
          g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, "%s %s", message, fix);
          return FALSE;
        }
      g_ptr_array_add (choice->plan->unknown, g_strdup (pattern));
      plb_sink_warn (choice->sink, "counter-unknown", message, fix);
    }
  else if (n_matches == n_without_target)
    {
      g_autofree char *message
          = g_strdup_printf (_ ("“%s” was not recorded: it measures a target, and there is none."), pattern);
      const char *fix = _ ("Choose an application, a program or a process to record it.");

      if (choice->first_obstacle == NULL)
        choice->first_obstacle = fix;
      /* A template serves every kind of target, so this is no surprise there. */
      if (template == NULL)
        plb_sink_warn (choice->sink, "counter-needs-target", message, fix);
      else
        plb_sink_log (choice->sink, "%s", message);
    }
  return TRUE;
}

gboolean
plb_plan_choose (PlbPlan *self, const PlbConfig *config, GPtrArray *offers, PlbSink *sink, GError **error)
{
  g_autoptr (GHashTable) chosen = g_hash_table_new (NULL, NULL);
  Choice choice = { self, offers, sink, config->target != PLB_TARGET_SYSTEM, chosen };

  drop_namesakes (&choice);
  for (guint i = 0; i < self->templates->len; i++)
    {
      const PlbTemplate *template = self->templates->pdata[i];

      for (GStrv pattern = template->counters; *pattern != NULL; pattern++)
        choose_pattern (&choice, *pattern, template, NULL);
    }
  for (GStrv pattern = config->counters; pattern != NULL && *pattern != NULL; pattern++)
    if (!choose_pattern (&choice, *pattern, NULL, error))
      return FALSE;

  if (plb_sampling_get_rate (&config->sampling, NULL) > 0
      && !choose_pattern (&choice, PLB_SAMPLES_ID, NULL, error))
    return FALSE;
  choose_derived (&choice);

  g_autofree char *derived_obstacle = choice.derived_obstacle;
  if (choice.first_obstacle == NULL)
    choice.first_obstacle = derived_obstacle;
  if (!choice.any_available)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("None of the chosen counters can be recorded. %s"),
                 choice.first_obstacle != NULL ? choice.first_obstacle
                                               : _ ("“plumbline-cli counters” lists those that can."));
  return choice.any_available;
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

      /* Without a PMU a template's rates are all missing, which one warning can say. */
      if (input != NULL && g_str_has_prefix (input, PLB_PMU_PREFIX) && !g_str_has_suffix (input, "]"))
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
  g_autofree char *message
      = g_strdup_printf (_ ("%s could not be derived: the hardware counters for that were not recorded."),
                         lacking_hardware->str);
  plb_sink_note (sink, PLB_NOTE_DERIVED, note);
  plb_sink_warn (sink, "derived-input-missing", message, _ ("See the warning about those counters."));
}
