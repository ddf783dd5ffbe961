#include "config.h"

#include "app/start/capture-settings.h"

#include <glib/gi18n.h>

#include "catalog/units.h"

PlbCaptureSettings
plb_capture_settings_get_defaults (const PlbTemplate *template, const char *const *counters)
{
  PlbCaptureSettings self = {
    .rate_hz = template->rate_hz != 0 ? template->rate_hz : PLB_DEFAULT_RATE_HZ,
    .sampling = { .has_rate = TRUE, .call_stacks = template->sampling.call_stacks },
  };

  if (g_strv_contains (counters, PLB_SAMPLES_ID))
    self.sampling.rate_hz
        = template->sampling.has_rate ? template->sampling.rate_hz : PLB_DEFAULT_SAMPLE_RATE_HZ;
  return self;
}

PlbCaptureSettings
plb_capture_settings_resolve (const PlbCaptureSettings *self, const PlbCaptureSettings *defaults)
{
  PlbCaptureSettings result = *defaults;

  result.duration_ns = self->duration_ns;
  result.gpu_layer = self->gpu_layer;
  if (self->rate_hz != 0)
    result.rate_hz = self->rate_hz;
  if (self->sampling.has_rate)
    result.sampling.rate_hz = self->sampling.rate_hz;
  if (self->sampling.call_stacks != PLB_STACKS_DEFAULT)
    result.sampling.call_stacks = self->sampling.call_stacks;
  return result;
}

GStrv
plb_merge_counters (const PlbConfig *config, GPtrArray *derived, PlbCaptureSettings *settings)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) merged = NULL;
  static const char *const fallback[] = { PLB_DEFAULT_TEMPLATE, NULL };
  const char *const *names = (const char *const *) config->templates;

  if ((names == NULL || names[0] == NULL) && (config->counters == NULL || config->counters[0] == NULL))
    names = fallback;
  for (; names != NULL && *names != NULL; names++)
    {
      g_autoptr (PlbTemplate) template = plb_template_load (*names, NULL);

      if (template == NULL)
        continue;
      g_strv_builder_addv (builder, (const char **) template->counters);
      plb_definitions_put_all (derived, template->derived);
      settings->rate_hz = MAX (settings->rate_hz, template->rate_hz);
      plb_sampling_merge (&settings->sampling, &template->sampling);
    }
  if (config->counters != NULL)
    g_strv_builder_addv (builder, (const char **) config->counters);
  plb_definitions_put_all (derived, config->derived);
  merged = g_strv_builder_end (builder);
  return merged[0] != NULL || derived->len > 0 ? g_steal_pointer (&merged) : NULL;
}

PlbCaptureSettings
plb_capture_settings_load (const PlbConfig *config, const PlbCaptureSettings *templates,
                           const PlbCaptureSettings *defaults)
{
  PlbCaptureSettings self = {
    .rate_hz = config->rate_hz != 0 ? config->rate_hz : templates->rate_hz,
    .duration_ns = config->duration_ns,
    .gpu_layer = config->gpu_layer,
    .sampling
    = plb_sampling_resolve (&config->sampling, (const char *const *) config->counters, &templates->sampling),
  };

  if (config->rate_hz == 0 && self.rate_hz == defaults->rate_hz)
    self.rate_hz = 0;
  self.sampling.has_rate = config->sampling.has_rate || self.sampling.rate_hz != defaults->sampling.rate_hz;
  if (config->sampling.call_stacks == PLB_STACKS_DEFAULT
      && self.sampling.call_stacks == defaults->sampling.call_stacks)
    self.sampling.call_stacks = PLB_STACKS_DEFAULT;
  return self;
}

void
plb_capture_settings_store (const PlbCaptureSettings *self, const PlbCaptureSettings *defaults,
                            PlbConfig *config)
{
  PlbCaptureSettings resolved = plb_capture_settings_resolve (self, defaults);
  gboolean is_sampling = resolved.sampling.rate_hz > 0;

  config->rate_hz = self->rate_hz;
  config->duration_ns = self->duration_ns;
  config->sampling = self->sampling;
  config->gpu_layer = self->gpu_layer;

  /* A selection of counters does not name the template that its defaults come from. */
  if (config->templates == NULL)
    {
      if (resolved.rate_hz != PLB_DEFAULT_RATE_HZ)
        config->rate_hz = resolved.rate_hz;
      config->sampling = resolved.sampling;
      config->sampling.has_rate = self->sampling.has_rate
                                  || (is_sampling && resolved.sampling.rate_hz != PLB_DEFAULT_SAMPLE_RATE_HZ);
    }
  if (!config->sampling.has_rate)
    config->sampling.rate_hz = 0;
  if (!is_sampling)
    config->sampling.call_stacks = PLB_STACKS_DEFAULT;
}

char *
plb_capture_settings_describe (const PlbCaptureSettings *self)
{
  g_autofree char *rate = plb_format_rate (self->rate_hz);
  g_autofree char *sample_rate = plb_format_rate (self->sampling.rate_hz);
  g_autofree char *duration
      = self->duration_ns != 0 ? plb_format_duration (self->duration_ns) : g_strdup (_ ("no limit"));
  const char *layer = self->gpu_layer == PLB_GPU_LAYER_ON    ? _ ("layer driver on")
                      : self->gpu_layer == PLB_GPU_LAYER_OFF ? _ ("layer driver off")
                                                             : NULL;

  if (self->sampling.rate_hz == 0)
    return g_strjoin (", ", rate, duration, layer, NULL);

  /* Translators: the counters' rate, the stack samples' rate, and the duration. */
  g_autofree char *rates = g_strdup_printf (_ ("%s, stacks at %s, %s"), rate, sample_rate, duration);
  return g_strjoin (", ", rates, layer, NULL);
}

char *
plb_format_rate (guint rate_hz)
{
  if (rate_hz == 0)
    return g_strdup (_ ("Off"));
  if (rate_hz % 1000 == 0)
    return g_strdup_printf (_ ("%u kHz"), rate_hz / 1000);
  return g_strdup_printf (_ ("%u Hz"), rate_hz);
}
