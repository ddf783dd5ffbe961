#include "sources/drm/fdinfo.h"

#include "core/files.h"

#include <stddef.h>
#include <stdio.h>

#define MAX_REGIONS 16
#define MAX_VALUE (INT64_C (1) << 56)

typedef struct
{
  PlbDrmName name;
  int64_t resident;
  int64_t total;
} Region;

typedef struct
{
  PlbDrmInfo *info;
  Region regions[MAX_REGIONS];
  size_t n_regions;
} Parser;

typedef enum
{
  COUNT,
  TIME,
  CLOCK,
  SIZE, /* only a region has one */
} Quantity;

static const struct
{
  Quantity quantity;
  const char *name;
  int64_t scale;
} units[] = {
  { COUNT, "", 1 },       { TIME, "ns", 1 },        { CLOCK, "Hz", 1 },
  { CLOCK, "KHz", 1000 }, { CLOCK, "kHz", 1000 },   { CLOCK, "MHz", 1000000 },
  { SIZE, "", 1 },        { SIZE, "KiB", 1 << 10 }, { SIZE, "MiB", 1 << 20 },
};

/* A prefix comes before any shorter one that it begins with. */
static const struct
{
  const char *prefix;
  Quantity quantity;
  size_t offset;
} keys[] = {
  { "drm-engine-capacity-", COUNT, offsetof (PlbDrmEngine, capacity) },
  { "drm-engine-", TIME, offsetof (PlbDrmEngine, busy_ns) },
  { "drm-cycles-", COUNT, offsetof (PlbDrmEngine, cycles) },
  { "drm-total-cycles-", COUNT, offsetof (PlbDrmEngine, total_cycles) },
  { "drm-maxfreq-", CLOCK, offsetof (PlbDrmEngine, max_hz) },
  { "drm-curfreq-", CLOCK, offsetof (PlbDrmEngine, hz) },
  { "drm-resident-", SIZE, offsetof (Region, resident) },
  { "drm-memory-", SIZE, offsetof (Region, resident) },
  { "drm-total-", SIZE, offsetof (Region, total) },
};

static const char *
skip_blanks (const char *text)
{
  return text + strspn (text, " \t");
}

/* A unit that is not known gives no value, rather than a wrong one. */
static int64_t
parse_value (const char *text, Quantity quantity)
{
  int64_t number;

  if (plb_parse_numbers (&text, &number, 1) != 1 || number < 0)
    return PLB_DRM_ABSENT;

  const char *unit = skip_blanks (text);
  size_t length = strcspn (unit, " \t\n");
  for (size_t i = 0; i < PLB_COUNT (units); i++)
    if (units[i].quantity == quantity && strlen (units[i].name) == length
        && strncmp (unit, units[i].name, length) == 0 && number < MAX_VALUE / units[i].scale)
      return number * units[i].scale;
  return PLB_DRM_ABSENT;
}

static PlbDrmEngine *
obtain_engine (PlbDrmInfo *info, const PlbDrmName name)
{
  PlbDrmEngine *engine = info->engines;

  while (engine < info->engines + info->n_engines && strcmp (engine->name, name) != 0)
    engine++;
  if (engine == info->engines + PLB_DRM_MAX_ENGINES)
    return NULL;
  if (engine == info->engines + info->n_engines)
    {
      *engine = (PlbDrmEngine){
        "", PLB_DRM_ABSENT, PLB_DRM_ABSENT, PLB_DRM_ABSENT, PLB_DRM_ABSENT, PLB_DRM_ABSENT
      };
      memcpy (engine->name, name, sizeof engine->name);
      info->n_engines++;
    }
  return engine;
}

static Region *
obtain_region (Parser *self, const PlbDrmName name)
{
  for (size_t i = 0; i < self->n_regions; i++)
    if (strcmp (self->regions[i].name, name) == 0)
      return &self->regions[i];
  if (self->n_regions == MAX_REGIONS)
    return NULL;

  Region *region = &self->regions[self->n_regions++];
  *region = (Region){ "", PLB_DRM_ABSENT, PLB_DRM_ABSENT };
  memcpy (region->name, name, sizeof region->name);
  return region;
}

static void
parse_line (Parser *self, const char *line)
{
  size_t key = 0;

  while (key < PLB_COUNT (keys) && strncmp (line, keys[key].prefix, strlen (keys[key].prefix)) != 0)
    key++;
  if (key == PLB_COUNT (keys))
    return;

  const char *rest = line + strlen (keys[key].prefix);
  size_t length = strcspn (rest, ":\n");
  int64_t value = rest[length] == ':' ? parse_value (rest + length + 1, keys[key].quantity) : PLB_DRM_ABSENT;
  PlbDrmName name = "";
  if (value == PLB_DRM_ABSENT || length == 0 || length >= sizeof name)
    return;
  memcpy (name, rest, length);

  char *owner = keys[key].quantity == SIZE ? (char *) obtain_region (self, name)
                                           : (char *) obtain_engine (self->info, name);
  if (owner != NULL)
    memcpy (owner + keys[key].offset, &value, sizeof value);
}

bool
plb_drm_engine_has_usage (const PlbDrmEngine *engine)
{
  return engine->busy_ns >= 0 || (engine->cycles >= 0 && (engine->total_cycles >= 0 || engine->max_hz > 0));
}

static void
sum_up (const Parser *self)
{
  PlbDrmInfo *info = self->info;

  for (const Region *region = self->regions; region < self->regions + self->n_regions; region++)
    info->memory_bytes
        = PLB_MAX (info->memory_bytes, 0) + (region->resident >= 0 ? region->resident : region->total);
  for (PlbDrmEngine *engine = info->engines; engine < info->engines + info->n_engines; engine++)
    {
      engine->capacity = PLB_MAX (engine->capacity, 1);
      info->has_usage |= plb_drm_engine_has_usage (engine);
      /* panfrost prints 0 where the board cannot scale the clock. */
      if (engine->hz > 0)
        info->hz = PLB_MAX (info->hz, engine->hz);
    }
}

bool
plb_drm_parse (const char *text, PlbDrmInfo *out)
{
  const char *driver = plb_parse_field (text, "drm-driver:");
  Parser self = { out };

  *out = (PlbDrmInfo){ .client_id = PLB_DRM_ABSENT, .memory_bytes = PLB_DRM_ABSENT, .hz = PLB_DRM_ABSENT };
  if (driver == NULL)
    return false;

  driver = skip_blanks (driver);
  snprintf (out->driver, sizeof out->driver, "%.*s", (int) strcspn (driver, "\n"), driver);
  if (!plb_parse_field_number (text, "drm-client-id:", &out->client_id) || out->client_id < 0)
    out->client_id = PLB_DRM_ABSENT;
  for (const char *line = text; line != NULL; line = plb_next_line (line))
    parse_line (&self, line);
  sum_up (&self);
  return true;
}
