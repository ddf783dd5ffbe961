/* What a perf.data says about its machine, its command and its files. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perf/perf-private.h"

#define BUILD_ID_SIZE 20
#define MISC_HAS_ID_SIZE 0x8000
#define MAX_BUILD_IDS (1u << 18)
#define MAX_CORES 4096
#define MONOTONIC_CLOCK 1
#define SECOND_NS 1000000000

const char *
plb_perf_keep_build_id (PlbPerf *self, const guint8 *bytes, gsize size)
{
  static const guint8 zeros[BUILD_ID_SIZE];
  char text[2 * BUILD_ID_SIZE + 1] = "";

  size = MIN (size, BUILD_ID_SIZE);
  if (memcmp (bytes, zeros, size) == 0)
    return "";
  for (gsize i = 0; i < size; i++)
    g_snprintf (text + 2 * i, 3, "%02x", bytes[i]);
  return plb_perf_keep (self, text);
}

void
plb_perf_take_build_id (PlbPerf *self, guint misc, PlbCursor in)
{
  const guint8 *id = plb_cursor_take (&in, 4) != NULL ? plb_cursor_take (&in, BUILD_ID_SIZE + 4) : NULL;
  const char *path = plb_take_text (&in);
  gsize size = BUILD_ID_SIZE;

  if (id == NULL || in.failed || g_hash_table_size (self->build_ids) >= MAX_BUILD_IDS)
    return;
  /* Without a size, a shorter id is padded. Linkers make them of 8, 16 and 20 bytes. */
  if ((misc & MISC_HAS_ID_SIZE) != 0)
    size = id[BUILD_ID_SIZE];
  else if (plb_load_le (id + 16, 4) == 0)
    size = plb_load_le64 (id + 8) == 0 ? 8 : 16;
  g_hash_table_insert (self->build_ids, (char *) plb_perf_keep (self, path),
                       (char *) plb_perf_keep_build_id (self, id, size));
}

static void
take_build_ids (PlbPerf *self, PlbCursor in)
{
  while (in.left >= PLB_PERF_RECORD_HEADER_SIZE)
    {
      guint64 header = plb_take_u64 (&in);

      plb_perf_take_build_id (self, (guint16) (header >> 32),
                              plb_take_items (&in, (header >> 48) - PLB_PERF_RECORD_HEADER_SIZE, 1));
    }
}

static const char *
take_string (PlbCursor *in)
{
  PlbCursor text = plb_take_items (in, plb_take_u32 (in), 1);

  return plb_take_text (&text);
}

static void
note (PlbPerf *self, const char *key, const char *value)
{
  if (*value != '\0')
    plb_builder_note (self->builder, key, value);
}

static void
note_date (PlbPerf *self, gint64 seconds)
{
  g_autoptr (GDateTime) date = seconds > 0 ? g_date_time_new_from_unix_utc (seconds) : NULL;
  g_autofree char *text = date != NULL ? g_date_time_format_iso8601 (date) : NULL;

  if (text != NULL)
    note (self, PLB_NOTE_DATE, text);
}

static void
take_command (PlbPerf *self, PlbCursor in)
{
  gboolean follows_dashes = FALSE;

  plb_take_u32 (&in);
  for (guint i = 0; in.left > 0; i++)
    {
      const char *word = take_string (&in);
      const char *name = strrchr (word, '/') != NULL ? strrchr (word, '/') + 1 : word;

      self->is_simpleperf |= i == 0 && g_str_has_prefix (name, "simpleperf");
      if (follows_dashes)
        {
          note (self, PLB_NOTE_TARGET_NAME, name);
          return;
        }
      follows_dashes = g_str_equal (word, "--");
    }
}

static void
take_event_names (PlbPerf *self, PlbCursor in)
{
  guint32 count = plb_take_u32 (&in);
  guint32 attr_size = plb_take_u32 (&in);

  for (guint i = 0; i < MIN (count, self->events->len) && plb_cursor_take (&in, attr_size) != NULL; i++)
    {
      guint32 n_ids = plb_take_u32 (&in);

      ((PlbPerfEvent *) self->events->pdata[i])->given_name = plb_perf_keep (self, take_string (&in));
      plb_take_items (&in, n_ids, 8);
    }
}

static void
take_clock_data (PlbPerf *self, PlbCursor in)
{
  guint32 version = plb_take_u32 (&in);
  guint32 clock = plb_take_u32 (&in);
  guint64 wall_ns = plb_take_u64 (&in);
  guint64 clock_ns = plb_take_u64 (&in);

  if (in.failed || version != 1 || wall_ns >= 2 * PLB_PERF_MAX_TIME || clock_ns >= PLB_PERF_MAX_TIME)
    return;
  self->has_wall_clock = TRUE;
  self->wall_offset_ns = (gint64) wall_ns - (gint64) clock_ns;
  note_date (self, (gint64) (wall_ns / SECOND_NS));
  if (clock == MONOTONIC_CLOCK)
    plb_builder_set_clocks (self->builder, &(PlbClocksRecord){ (gint64) clock_ns, (gint64) wall_ns });
}

/* Lines of "NAME,TYPE,CONFIG". */
static void
take_event_types (PlbPerf *self, const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", PLB_PERF_MAX_EVENTS);

  for (guint i = 0; lines[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (lines[i], ",", 3);

      if (g_strv_length (parts) != 3)
        continue;

      guint64 type = g_ascii_strtoull (parts[1], NULL, 10);
      guint64 config = g_ascii_strtoull (parts[2], NULL, 10);
      for (guint k = 0; k < self->events->len; k++)
        {
          PlbPerfEvent *event = self->events->pdata[k];

          if (event->type == type && event->config == config && event->given_name == NULL)
            event->given_name = plb_perf_keep (self, parts[0]);
        }
    }
}

/* "MAKER:MODEL:PRODUCT" */
static void
take_product (PlbPerf *self, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", 3);

  if (g_strv_length (parts) == 3)
    note (self, PLB_NOTE_DEVICE_NAME, parts[1]);
}

static void
take_meta_info (PlbPerf *self, PlbCursor in)
{
  static const char lost[] = "userspace_lost_samples=";
  const char *event_types = "";

  while (in.left > 0)
    {
      const char *key = plb_take_text (&in);
      const char *value = plb_take_text (&in);

      if (g_str_equal (key, "event_type_info"))
        event_types = value;
      else if (g_str_equal (key, "trace_offcpu"))
        self->traces_off_cpu = g_str_equal (value, "true");
      else if (g_str_equal (key, "app_package_name"))
        note (self, PLB_NOTE_TARGET_NAME, value);
      else if (g_str_equal (key, "product_props"))
        take_product (self, value);
      else if (g_str_equal (key, "timestamp"))
        note_date (self, g_ascii_strtoll (value, NULL, 10));
      else if (g_str_equal (key, "record_stat") && strstr (value, lost) != NULL)
        self->n_lost_by_tool = g_ascii_strtoull (strstr (value, lost) + strlen (lost), NULL, 10);
      else if (g_str_equal (key, "android_version") && *value != '\0')
        {
          g_autofree char *system = g_strconcat ("Android ", value, NULL);

          note (self, PLB_NOTE_DEVICE_SYSTEM, system);
        }
    }
  take_event_types (self, event_types);
}

static const char *
name_arch (const char *given)
{
  if (g_str_equal (given, "arm64"))
    return "aarch64";
  return g_str_has_prefix (given, "arm") ? "armv7" : given;
}

void
plb_perf_take_feature (PlbPerf *self, guint feature, PlbCursor in)
{
  switch (feature)
    {
    case PLB_FEATURE_BUILD_ID:
      take_build_ids (self, in);
      break;
    case PLB_FEATURE_HOST_NAME:
      self->host_name = plb_perf_keep (self, take_string (&in));
      note (self, PLB_NOTE_DEVICE_NAME, self->host_name);
      break;
    case PLB_FEATURE_RELEASE:
      self->release = plb_perf_keep (self, take_string (&in));
      break;
    case PLB_FEATURE_ARCH:
      self->arch = plb_perf_keep (self, name_arch (take_string (&in)));
      break;
    case PLB_FEATURE_N_CPUS:
      self->n_cores = plb_take_u32 (&in);
      self->n_cores = self->n_cores <= MAX_CORES ? self->n_cores : 0;
      break;
    case PLB_FEATURE_COMMAND:
      take_command (self, in);
      break;
    case PLB_FEATURE_EVENT_NAMES:
      take_event_names (self, in);
      break;
    case PLB_FEATURE_CLOCK_DATA:
      take_clock_data (self, in);
      break;
    case PLB_FEATURE_META_INFO:
      take_meta_info (self, in);
      break;
    default:
      break;
    }
}
