/* How stacks are sampled, as a config or a template says it. All zeros says nothing. */
#pragma once

#include <json-glib/json-glib.h>

#include "format/records.h"

#define PLB_MAX_SAMPLE_RATE_HZ 10000
#define PLB_DEFAULT_SAMPLE_RATE_HZ 1000

typedef struct
{
  gboolean has_rate;
  guint rate_hz; /* 0: off */
  PlbCallStacks call_stacks;
} PlbSampling;

/* Without a rate, sampling is on if @counters (nullable) has PLB_SAMPLES_ID, or a way to find callers is
 * named. Returns: the rate that @self asks for; 0 for none */
guint plb_sampling_get_rate (const PlbSampling *self, const char *const *counters);
/* Joins a template's wishes to those of others: the higher rate and the fuller stacks win. */
void plb_sampling_merge (PlbSampling *self, const PlbSampling *other);
/* Returns: what is recorded when @self and @counters (nullable) are given on top of @templates; it has a rate
 */
PlbSampling plb_sampling_resolve (const PlbSampling *self, const char *const *counters,
                                  const PlbSampling *templates);
/* Returns: (transfer full): @counters, with PLB_SAMPLES_ID among them only if @is_on */
GStrv plb_sampling_switch (const char *const *counters, gboolean is_on);

/* The members "sample_rate_hz" and "call_stacks". Errors are PLB_CONFIG_ERROR_INVALID. */
gboolean plb_sampling_read (PlbSampling *self, JsonObject *object, GError **error);
void plb_sampling_write (const PlbSampling *self, JsonBuilder *builder);

/* Returns: (nullable): "fp", "dwarf" or "none"; NULL for the default */
const char *plb_call_stacks_to_name (PlbCallStacks call_stacks);
/* @setting names the option or member in the error. A NULL @name leaves the result alone. */
gboolean plb_call_stacks_parse (const char *setting, const char *name, PlbCallStacks *out_value,
                                GError **error);
