#include "config.h"

#include "record/plan.h"

#include <glib/gi18n.h>

#include "catalog/files.h"
#include "catalog/metrics.h"
#include "catalog/program.h"
#include "catalog/words.h"
#include "format/file-counter.h"
#include "record/choice.h"
#include "record/gpu-offers.h"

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
  self->misfits = g_ptr_array_new_with_free_func (g_free);
  self->order = g_string_new (NULL);
  self->inputs = g_string_new (NULL);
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
  g_ptr_array_unref (self->misfits);
  g_string_free (self->order, TRUE);
  g_string_free (self->inputs, TRUE);
  g_ptr_array_unref (self->templates);
  g_ptr_array_unref (self->derived);
  g_free (self);
}

static void
ask (PlbChoice *choice, gboolean of_target, const char *pattern)
{
  GString *list = of_target ? choice->plan->target_counters : choice->plan->system_counters;

  g_string_append_len (list, pattern, (gssize) strlen (pattern) + 1);
}

gssize
plb_plan_find_asked (const GString *list, const char *id)
{
  for (gsize at = 0; at < list->len; at += strlen (list->str + at) + 1)
    if (g_str_equal (list->str + at, id))
      return (gssize) at;
  return -1;
}

gboolean
plb_plan_has (const PlbPlan *self, const char *id)
{
  return plb_plan_find_asked (self->system_counters, id) >= 0
         || plb_plan_find_asked (self->target_counters, id) >= 0;
}

void
plb_plan_withdraw (PlbPlan *self, const char *id)
{
  GString *list
      = plb_plan_find_asked (self->system_counters, id) >= 0 ? self->system_counters : self->target_counters;
  gssize at = plb_plan_find_asked (list, id);

  if (at >= 0)
    g_string_erase (list, at, (gssize) strlen (id) + 1);
}

gboolean
plb_choice_place (PlbChoice *choice, const char *id, gboolean is_input)
{
  GString *list = is_input ? choice->plan->inputs : choice->plan->order;
  gboolean is_new = g_hash_table_add (choice->chosen, g_strdup (id));

  if (is_new)
    g_string_append_printf (list, list->len > 0 ? ",%s" : "%s", id);
  return is_new;
}

static void
add_metric (PlbChoice *choice, const PlbCounterOffer *offer)
{
  if (plb_definitions_find (choice->plan->derived, offer->id) != NULL)
    return;
  if (offer->available)
    g_ptr_array_add (choice->plan->derived, plb_metric_to_definition (offer->metric));
  else
    g_ptr_array_add (choice->missing_metrics, (PlbCounterOffer *) offer);
}

void
plb_choice_add (PlbChoice *choice, const PlbCounterOffer *offer, gboolean is_input)
{
  gboolean of_target = offer->needs_target || (choice->has_target && offer->follows_target);
  /* What a target allows is known only once there is one. */
  gboolean may_be_allowed = offer->needs_target || (of_target && plb_offer_is_denied (offer));

  if (!plb_choice_place (choice, offer->id, is_input))
    return;
  /* An unavailable counter is asked for all the same, for the agent to say why it is missing. */
  if (offer->metric != NULL)
    add_metric (choice, offer);
  else if (offer->is_traced)
    g_ptr_array_add (choice->plan->traced, g_strdup (offer->id));
  else
    ask (choice, of_target, offer->id);
  choice->any_available |= offer->available || may_be_allowed;
  if (choice->first_obstacle == NULL && !offer->available)
    choice->first_obstacle = offer->reason;
}

gboolean
plb_choice_add_if_available (PlbChoice *choice, const char *id)
{
  const PlbCounterOffer *offer = plb_choice_find (choice, id);
  gboolean is_available = offer != NULL && offer->available;

  if (is_available)
    plb_choice_add (choice, offer, FALSE);
  return is_available;
}

char *
plb_choice_suggest (const PlbChoice *choice, const char *pattern)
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

const PlbCounterOffer *
plb_choice_find (const PlbChoice *choice, const char *id)
{
  /* Only the program knows its counters' names. */
  if (g_str_has_prefix (id, "app.counter."))
    id = PLB_ANNOTATIONS_ID;
  for (guint i = 0; i < choice->offers->len; i++)
    {
      const PlbCounterOffer *offer = choice->offers->pdata[i];

      if (g_str_has_prefix (id, offer->id)
          && (id[strlen (offer->id)] == '\0' || id[strlen (offer->id)] == '['))
        return offer;
    }
  return plb_offers_add_file (choice->offers, id);
}

/* Where a GPU is absent or will not say what it is, its one counter gives the reason for all. A template for
 * another GPU has had its own warning. */
static gboolean
is_lack_of_gpu (PlbChoice *choice, const char *pattern, const PlbTemplate *template)
{
  const PlbCounterOffer *kin = plb_offers_find_kin (choice->offers, pattern);
  gboolean is_unknown = kin != NULL && kin->family == NULL && !kin->available;

  if (is_unknown)
    plb_choice_add (choice, kin, FALSE);
  return is_unknown || (template != NULL && template->gpu != NULL);
}

/* @template: (nullable): where the pattern comes from, when the user did not name it */
static gboolean
choose_pattern (PlbChoice *choice, const char *pattern, const PlbTemplate *template, GError **error)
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

  if (plb_is_file_counter (pattern) && plb_choice_find (choice, pattern) == NULL)
    return plb_file_counter_check (pattern, error);

  for (guint i = 0; i < choice->offers->len; i++)
    {
      const PlbCounterOffer *offer = choice->offers->pdata[i];

      if (!plb_offer_matches (pattern, offer->id))
        continue;
      n_matches++;
      if (offer->needs_target && !choice->has_target)
        n_without_target++;
      else if (!offer->is_foreign || !is_loose)
        plb_choice_add (choice, offer, FALSE);
    }

  /* Naming a derived counter gives it its place among the charts. */
  for (guint i = 0; i < choice->plan->derived->len; i++)
    {
      PlbDefinition *definition = choice->plan->derived->pdata[i];

      if (!plb_counter_matches (pattern, definition->id))
        continue;
      n_matches++;
      plb_choice_place (choice, definition->id, FALSE);
    }

  if (n_matches == 0 && !is_lack_of_gpu (choice, pattern, template))
    {
      g_autofree char *message = g_strdup_printf (_ ("This device has no counter “%s”."), pattern);
      g_autofree char *fix = plb_choice_suggest (choice, pattern);

      if (template == NULL)
        {
          g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, "%s %s", message, fix);
          return FALSE;
        }
      g_ptr_array_add (choice->plan->unknown, g_strdup (pattern));
      plb_sink_warn (choice->sink, "counter-unknown", message, fix);
    }
  else if (n_matches > 0 && n_matches == n_without_target)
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
  g_autoptr (GHashTable) chosen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) missing_metrics = g_ptr_array_new ();
  PlbChoice choice = { self, offers, sink, config->target != PLB_TARGET_SYSTEM, chosen, missing_metrics };

  plb_offers_add_metrics (offers);
  plb_choice_drop_namesakes (&choice);
  for (guint i = 0; i < self->templates->len; i++)
    {
      const PlbTemplate *template = self->templates->pdata[i];

      plb_choice_check_gpu (&choice, template);
      for (GStrv pattern = template->counters; *pattern != NULL; pattern++)
        if (!choose_pattern (&choice, *pattern, template, error))
          return FALSE;
    }
  for (GStrv pattern = config->counters; pattern != NULL && *pattern != NULL; pattern++)
    if (!choose_pattern (&choice, *pattern, NULL, error))
      return FALSE;

  if (plb_sampling_get_rate (&config->sampling, NULL) > 0
      && !choose_pattern (&choice, PLB_SAMPLES_ID, NULL, error))
    return FALSE;
  if (config->gpu_layer == PLB_GPU_LAYER_ON && !choose_pattern (&choice, PLB_GPU_TIMELINE_ID, NULL, error))
    return FALSE;
  plb_choice_add_stages (&choice);
  plb_choice_add_frame_sources (&choice, config);
  plb_choice_settle_gpu (&choice);
  if (!plb_choice_add_derived (&choice, error))
    return FALSE;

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
