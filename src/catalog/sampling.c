#include <config.h>

#include "catalog/sampling.h"

#include <glib/gi18n.h>

#include "catalog/config.h"
#include "catalog/json.h"

static const char *const call_stack_names[] = {
  [PLB_STACKS_NONE] = "none",
  [PLB_STACKS_FP] = "fp",
  [PLB_STACKS_DWARF] = "dwarf",
};

guint
plb_sampling_get_rate (const PlbSampling *self, const char *const *counters)
{
  if (self->has_rate)
    return self->rate_hz;
  if (self->call_stacks == PLB_STACKS_FP || self->call_stacks == PLB_STACKS_DWARF
      || (counters != NULL && g_strv_contains (counters, PLB_SAMPLES_ID)))
    return PLB_DEFAULT_SAMPLE_RATE_HZ;
  return 0;
}

void
plb_sampling_merge (PlbSampling *self, const PlbSampling *other)
{
  static const int fullness[]
      = { [PLB_STACKS_NONE] = 0, [PLB_STACKS_DEFAULT] = 1, [PLB_STACKS_FP] = 2, [PLB_STACKS_DWARF] = 3 };

  if (other->rate_hz == 0)
    return;
  if (self->rate_hz == 0 || fullness[other->call_stacks] > fullness[self->call_stacks])
    self->call_stacks = other->call_stacks;
  self->has_rate = TRUE;
  self->rate_hz = MAX (self->rate_hz, other->rate_hz);
}

PlbSampling
plb_sampling_resolve (const PlbSampling *self, const char *const *counters, const PlbSampling *templates)
{
  return (PlbSampling){
    .has_rate = TRUE,
    .rate_hz
    = self->has_rate || templates->rate_hz == 0 ? plb_sampling_get_rate (self, counters) : templates->rate_hz,
    .call_stacks = self->call_stacks != PLB_STACKS_DEFAULT ? self->call_stacks : templates->call_stacks,
  };
}

GStrv
plb_sampling_switch (const char *const *counters, gboolean is_on)
{
  g_autoptr (GStrvBuilder) result = g_strv_builder_new ();

  for (const char *const *id = counters; *id != NULL; id++)
    if (is_on || !g_str_equal (*id, PLB_SAMPLES_ID))
      g_strv_builder_add (result, *id);
  if (is_on && !g_strv_contains (counters, PLB_SAMPLES_ID))
    g_strv_builder_add (result, PLB_SAMPLES_ID);
  return g_strv_builder_end (result);
}

gboolean
plb_sampling_read (PlbSampling *self, JsonObject *object, GError **error)
{
  g_autofree char *name = NULL;
  gint64 rate_hz = -1;

  if (!plb_json_get_integer (object, "sample_rate_hz", 0, PLB_MAX_SAMPLE_RATE_HZ, &rate_hz, error)
      || !plb_json_get_string (object, "call_stacks", &name, error))
    return FALSE;
  self->has_rate = rate_hz >= 0;
  self->rate_hz = (guint) MAX (rate_hz, 0);
  return plb_call_stacks_parse ("“call_stacks”", name, &self->call_stacks, error);
}

void
plb_sampling_write (const PlbSampling *self, JsonBuilder *builder)
{
  if (self->has_rate)
    plb_json_add_integer (builder, "sample_rate_hz", self->rate_hz);
  plb_json_add_string (builder, "call_stacks", plb_call_stacks_to_name (self->call_stacks));
}

const char *
plb_call_stacks_to_name (PlbCallStacks call_stacks)
{
  return call_stack_names[call_stacks];
}

gboolean
plb_call_stacks_parse (const char *setting, const char *name, PlbCallStacks *out_value, GError **error)
{
  if (name == NULL)
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (call_stack_names); i++)
    if (g_strcmp0 (name, call_stack_names[i]) == 0)
      {
        *out_value = (PlbCallStacks) i;
        return TRUE;
      }

  g_autofree char *valid = g_utf8_make_valid (name, -1);
  g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, _ ("%s takes fp, dwarf or none, not “%s”."),
               setting, valid);
  return FALSE;
}
