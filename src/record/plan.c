#include "config.h"

#include "record/plan.h"

#include <glib/gi18n.h>

#include "catalog/template.h"
#include "catalog/words.h"
#include "device/queries.h"

typedef struct
{
  PlbPlan *plan;
  GPtrArray *offers;
  PlbSink *sink;
  gboolean has_target;
  GHashTable *chosen; /* PlbCounterOffer */
  gboolean any_available;
  const char *first_obstacle;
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
  self->order = g_string_new (NULL);
  self->templates = g_ptr_array_new_with_free_func ((GDestroyNotify) plb_template_free);

  if (is_empty (config->templates) && is_empty (config->counters))
    names = fallback;
  for (; names != NULL && *names != NULL; names++)
    {
      PlbTemplate *template = plb_template_load (*names, error);

      if (template == NULL)
        return NULL;
      g_ptr_array_add (self->templates, template);
      self->rate_hz = MAX (self->rate_hz, template->rate_hz);
    }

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
  g_string_free (self->order, TRUE);
  g_ptr_array_unref (self->templates);
  g_free (self);
}

static void
ask (Choice *choice, gboolean of_target, const char *pattern)
{
  GString *list = of_target ? choice->plan->target_counters : choice->plan->system_counters;

  g_string_append_len (list, pattern, (gssize) strlen (pattern) + 1);
}

static void
choose_offer (Choice *choice, const PlbCounterOffer *offer)
{
  if (!g_hash_table_add (choice->chosen, (gpointer) offer))
    return;
  g_string_append_printf (choice->plan->order, choice->plan->order->len > 0 ? ",%s" : "%s", offer->id);
  /* An unavailable counter is asked for all the same, for the agent to say why it is missing. */
  ask (choice, offer->needs_target, offer->id);
  choice->any_available |= offer->available || offer->needs_target;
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

/* @template: (nullable): where the pattern comes from, when the user did not name it */
static gboolean
choose_pattern (Choice *choice, const char *pattern, const PlbTemplate *template, GError **error)
{
  guint n_matches = 0;
  guint n_without_target = 0;

  for (guint i = 0; i < choice->offers->len; i++)
    {
      const PlbCounterOffer *offer = choice->offers->pdata[i];

      if (!plb_counter_matches (pattern, offer->id))
        continue;
      n_matches++;
      if (offer->needs_target && !choice->has_target)
        n_without_target++;
      else
        choose_offer (choice, offer);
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

  for (guint i = 0; i < self->templates->len; i++)
    {
      const PlbTemplate *template = self->templates->pdata[i];

      for (GStrv pattern = template->counters; *pattern != NULL; pattern++)
        choose_pattern (&choice, *pattern, template, NULL);
    }
  for (GStrv pattern = config->counters; pattern != NULL && *pattern != NULL; pattern++)
    if (!choose_pattern (&choice, *pattern, NULL, error))
      return FALSE;

  if (!choice.any_available)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("None of the chosen counters can be recorded. %s"),
                 choice.first_obstacle != NULL ? choice.first_obstacle
                                               : _ ("“plumbline-cli counters” lists those that can."));
  return choice.any_available;
}
