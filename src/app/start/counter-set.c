#include "config.h"

#include "app/start/counter-set.h"

#include <glib/gi18n.h>

#include "catalog/template.h"

struct _PlbCounterSet
{
  GObject parent_instance;

  GPtrArray *offers;
  GPtrArray *chosen; /* borrowed from offers */
  GPtrArray *derived;
};

G_DEFINE_FINAL_TYPE (PlbCounterSet, plb_counter_set, G_TYPE_OBJECT)

static void
plb_counter_set_finalize (GObject *object)
{
  PlbCounterSet *self = PLB_COUNTER_SET (object);

  g_ptr_array_unref (self->chosen);
  g_ptr_array_unref (self->derived);
  g_ptr_array_unref (self->offers);
  G_OBJECT_CLASS (plb_counter_set_parent_class)->finalize (object);
}

static void
plb_counter_set_class_init (PlbCounterSetClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_counter_set_finalize;
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
plb_counter_set_init (PlbCounterSet *self)
{
  self->chosen = g_ptr_array_new ();
  self->derived = plb_definitions_new ();
}

PlbCounterSet *
plb_counter_set_new (GPtrArray *offers)
{
  PlbCounterSet *self = g_object_new (PLB_TYPE_COUNTER_SET, NULL);

  self->offers = g_ptr_array_ref (offers);
  return self;
}

GPtrArray *
plb_counter_set_get_offers (PlbCounterSet *self)
{
  return self->offers;
}

guint
plb_counter_set_get_size (PlbCounterSet *self)
{
  return self->chosen->len;
}

gboolean
plb_counter_set_has (PlbCounterSet *self, const PlbCounterOffer *offer)
{
  return g_ptr_array_find (self->chosen, offer, NULL);
}

gboolean
plb_counter_set_covers_system (PlbCounterSet *self)
{
  for (guint i = 0; i < self->chosen->len; i++)
    if (!((PlbCounterOffer *) self->chosen->pdata[i])->needs_target)
      return TRUE;
  return self->derived->len > 0;
}

GStrv
plb_counter_set_dup_ids (PlbCounterSet *self)
{
  GStrv ids = g_new0 (char *, self->chosen->len + 1);

  for (guint i = 0; i < self->chosen->len; i++)
    ids[i] = g_strdup (((PlbCounterOffer *) self->chosen->pdata[i])->id);
  return ids;
}

/* Returns: (transfer container): each offer once, in the order of @patterns. A file that they name becomes
 * one. */
static GPtrArray *
expand (PlbCounterSet *self, const char *const *patterns)
{
  GPtrArray *matches = g_ptr_array_new ();

  for (gsize p = 0; patterns != NULL && patterns[p] != NULL; p++)
    {
      gboolean is_known = FALSE;

      for (guint i = 0; i < self->offers->len; i++)
        {
          PlbCounterOffer *offer = self->offers->pdata[i];
          gboolean is_match = plb_offer_matches (patterns[p], offer->id);

          if (is_match && !g_ptr_array_find (matches, offer, NULL))
            g_ptr_array_add (matches, offer);
          is_known |= is_match;
        }

      PlbCounterOffer *file = is_known ? NULL : plb_offers_add_file (self->offers, patterns[p]);
      if (file != NULL)
        g_ptr_array_add (matches, file);
    }
  return matches;
}

void
plb_counter_set_choose (PlbCounterSet *self, GPtrArray *offers, gboolean chosen)
{
  for (guint i = 0; i < offers->len; i++)
    {
      PlbCounterOffer *offer = offers->pdata[i];

      if (!chosen)
        g_ptr_array_remove (self->chosen, offer);
      else if (offer->available && !plb_counter_set_has (self, offer))
        g_ptr_array_add (self->chosen, offer);
    }
  g_signal_emit_by_name (self, "changed");
}

guint
plb_counter_set_add (PlbCounterSet *self, const char *const *patterns)
{
  g_autoptr (GPtrArray) matches = expand (self, patterns);
  guint before = self->chosen->len;

  plb_counter_set_choose (self, matches, TRUE);
  return self->chosen->len - before;
}

void
plb_counter_set_replace (PlbCounterSet *self, const char *const *patterns)
{
  g_ptr_array_set_size (self->chosen, 0);
  plb_counter_set_add (self, patterns);
}

gboolean
plb_counter_set_equals (PlbCounterSet *self, const char *const *patterns)
{
  g_autoptr (PlbCounterSet) other = plb_counter_set_new (self->offers);
  g_auto (GStrv) ours = plb_counter_set_dup_ids (self);
  g_auto (GStrv) theirs = NULL;

  plb_counter_set_add (other, patterns);
  theirs = plb_counter_set_dup_ids (other);
  return g_strv_equal ((const char *const *) ours, (const char *const *) theirs);
}

GPtrArray *
plb_counter_set_get_derived (PlbCounterSet *self)
{
  return self->derived;
}

gboolean
plb_counter_set_derived_equal (PlbCounterSet *self, const GPtrArray *derived)
{
  g_autofree char *ours = plb_definitions_to_note (self->derived);
  g_autofree char *theirs = plb_definitions_to_note (derived);

  return g_str_equal (ours, theirs);
}

static void
set_derived (PlbCounterSet *self, const GPtrArray *kept, const GPtrArray *added)
{
  g_autoptr (GPtrArray) before = self->derived;

  self->derived = plb_definitions_new ();
  plb_definitions_put_all (self->derived, kept);
  plb_definitions_put_all (self->derived, added);
  g_signal_emit_by_name (self, "changed");
}

guint
plb_counter_set_add_derived (PlbCounterSet *self, const GPtrArray *derived)
{
  guint before = self->derived->len;

  set_derived (self, self->derived, derived);
  return self->derived->len - before;
}

void
plb_counter_set_replace_derived (PlbCounterSet *self, const GPtrArray *derived)
{
  set_derived (self, NULL, derived);
}

GStrv
plb_counter_set_explain_missing (PlbCounterSet *self, const char *const *patterns)
{
  g_autoptr (GPtrArray) matches = expand (self, patterns);
  GPtrArray *lines = g_ptr_array_new ();

  for (guint i = 0; i < matches->len; i++)
    {
      const PlbCounterOffer *offer = matches->pdata[i];

      if (!offer->available && plb_definitions_find (self->derived, offer->id) == NULL)
        /* Translators: a counter's title, and why it cannot be recorded. */
        g_ptr_array_add (lines, g_strdup_printf (_ ("%s: %s"), offer->title, offer->reason));
    }
  for (gsize p = 0; patterns[p] != NULL; p++)
    {
      g_autoptr (GPtrArray) own = expand (self, (const char *const[]){ patterns[p], NULL });

      if (own->len == 0 && strpbrk (patterns[p], "*?") == NULL
          && plb_definitions_find (self->derived, patterns[p]) == NULL)
        g_ptr_array_add (lines, g_strdup_printf (_ ("%s: this device has no such counter"), patterns[p]));
    }
  g_ptr_array_add (lines, NULL);
  return (GStrv) g_ptr_array_free (lines, FALSE);
}
