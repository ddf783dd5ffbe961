/* What each phase of event means, and the way through the sorter. */
#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "catalog/decimal.h"
#include "exchange/chrome/import-private.h"

#define MAX_ARGUMENTS 256
#define MAX_NAME_SIZE 256
#define EVENTS_PER_CHECK 16384
/* In place of a phase: the record is JSON. */
#define POSTPONED 'P'

typedef struct
{
  const PlbJson *args;
  const PlbJson *bind_id;
  const PlbJson *bp;
  const PlbJson *cat;
  const PlbJson *dur;
  const PlbJson *flow_in;
  const PlbJson *flow_out;
  const PlbJson *id;
  const PlbJson *id2;
  const PlbJson *name;
  const PlbJson *ph;
  const PlbJson *pid;
  const PlbJson *own;
  const PlbJson *s;
  const PlbJson *scope;
  const PlbJson *sf;
  const PlbJson *stack;
  const PlbJson *tid;
  const PlbJson *ts;
} Fields;

static void
find_fields (const PlbJson *event, Fields *out)
{
#define FIELD(key, field)                                                                                    \
  {                                                                                                          \
    key, G_STRUCT_OFFSET (Fields, field)                                                                     \
  }
  static const struct
  {
    char key[9];
    guint8 offset;
  } fields[] = {
    FIELD ("args", args),       FIELD ("cat", cat),         FIELD ("dur", dur),
    FIELD ("name", name),       FIELD ("ph", ph),           FIELD ("pid", pid),
    FIELD ("ts", ts),           FIELD ("tid", tid),         FIELD (PLB_CHROME_OWN, own),
    FIELD ("id", id),           FIELD ("id2", id2),         FIELD ("s", s),
    FIELD ("scope", scope),     FIELD ("sf", sf),           FIELD ("bp", bp),
    FIELD ("bind_id", bind_id), FIELD ("flow_in", flow_in), FIELD ("flow_out", flow_out),
    FIELD ("stack", stack),
  };
#undef FIELD

  PLB_JSON_FOREACH (member, event)
    for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
      if (member->key[0] == fields[i].key[0] && member->key[1] == fields[i].key[1]
          && g_str_equal (member->key, fields[i].key))
        {
          G_STRUCT_MEMBER (const PlbJson *, out, fields[i].offset) = member;
          break;
        }
}

static void
skip_named (PlbChromeImport *self, const char *what, const char *name)
{
  g_autofree char *text = g_strdup_printf ("%s “%.40s”", what, name);
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  plb_builder_skip (self->builder, valid, 1);
}

static void
take_metadata (PlbChromeImport *self, const Fields *fields)
{
  const char *kind = plb_json_text (fields->name);
  const char *name = plb_json_find_text (fields->args, "name");

  if (g_str_equal (kind, "thread_name"))
    plb_builder_name_owner (self->builder, plb_chrome_get_thread (self, fields->pid, fields->tid), name);
  else if (g_str_equal (kind, "process_name"))
    plb_builder_name_owner (
        self->builder, plb_builder_get_process (self->builder, plb_chrome_get_pid (self, fields->pid)), name);
  else if (g_str_equal (kind, "process_labels"))
    plb_chrome_take_label (self, fields->pid, plb_json_find_text (fields->args, "labels"));
  else if (g_str_equal (kind, "num_cpus"))
    plb_builder_set_machine (self->builder, NULL, NULL,
                             (guint16) plb_json_find_integer (fields->args, "number", 0));
  else
    skip_named (self, _ ("metadata events"), kind);
}

static const PlbJson *
find_id (const Fields *fields)
{
  return fields->id2 != NULL ? plb_json_first (fields->id2) : fields->id;
}

static gboolean
read_point (const PlbJson *series, double *out_value)
{
  const char *text = plb_json_text (series);

  *out_value = series->type == PLB_JSON_BOOLEAN ? (double) plb_json_is_true (series) : NAN;
  return series->type <= PLB_JSON_BOOLEAN || plb_parse_real (text, out_value)
         || g_ascii_strcasecmp (text + (*text == '-'), "nan") == 0;
}

static void
append_part (GString *name, char separator, const char *part)
{
  if (*part != '\0' && name->len > 0)
    g_string_append_c (name, separator);
  g_string_append_len (name, part, (gssize) strnlen (part, MAX_NAME_SIZE));
}

static void
take_counter (PlbChromeImport *self, const Fields *fields, gint64 time_ns)
{
  int pid = plb_chrome_get_pid (self, fields->pid);
  const char *name = plb_json_text (fields->name);
  double value = 0;

  plb_builder_skip (self->builder, _ ("counter values that are not numbers"),
                    plb_json_first (fields->args) == NULL);
  PLB_JSON_FOREACH (series, fields->args)
    {
      gboolean is_plain = g_str_equal (series->key, "value") || g_str_equal (series->key, name);
      const char *parts[] = { name, plb_json_text (find_id (fields)), is_plain ? "" : series->key };
      char title[G_N_ELEMENTS (parts) * (MAX_NAME_SIZE + 1)];

      if (!read_point (series, &value))
        {
          plb_builder_skip (self->builder, _ ("counter values that are not numbers"), 1);
          continue;
        }
      g_string_truncate (self->name, 0);
      for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
        append_part (self->name, ' ', parts[i]);
      g_strlcpy (title, self->name->str, sizeof title);
      g_string_assign (self->name, "process.counter");
      for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
        append_part (self->name, '.', parts[i]);

      PlbTrackRecord track = { .owner = plb_builder_get_process (self->builder, pid),
                               .kind = PLB_TRACK_GAUGE,
                               .name = self->name->str,
                               .has_instance = TRUE,
                               .instance = pid,
                               .title = title };
      plb_builder_add_point (self->builder, plb_builder_get_track (self->builder, &track), time_ns, value);
    }
}

static guint32
get_instant_track (PlbChromeImport *self, const Fields *fields)
{
  PlbTrackRecord track = { .kind = PLB_TRACK_SLICES, .name = "instants", .title = N_ ("Instants") };

  if (*plb_json_text (fields->s) == 'g')
    track.group = N_ ("Imported");
  else
    {
      track.name = "process.instants";
      track.has_instance = TRUE;
      track.instance = plb_chrome_get_pid (self, fields->pid);
      track.owner = plb_builder_get_process (self->builder, (int) track.instance);
    }
  return plb_builder_get_track (self->builder, &track);
}

static guint64
hash_id (PlbChromeImport *self, const Fields *fields, gboolean has_name)
{
  const PlbJson *id = find_id (fields);
  guint64 hash
      = id != NULL && g_str_equal (id->key, "local") ? (guint64) plb_chrome_get_pid (self, fields->pid) : 0;
  const char *parts[] = { plb_json_text (fields->cat), plb_json_text (fields->scope), plb_json_text (id),
                          has_name ? plb_json_text (fields->name) : "" };

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    hash = plb_chrome_hash (hash * 0x9e3779b97f4a7c15u, parts[i]);
  return hash;
}

/* A flow's event comes after the slices of its time, so that it finds them. */
static void
sort (PlbChromeImport *self, gint64 time_ns, gboolean is_flow)
{
  if (time_ns <= -PLB_BUILDER_MAX_NS || time_ns >= PLB_BUILDER_MAX_NS)
    plb_builder_skip (self->builder, _ ("events with impossible times"), 1);
  else if (self->error == NULL)
    plb_sorter_add (self->sorter, time_ns * 2 + is_flow, &self->record, &self->error);
}

void
plb_chrome_postpone (PlbChromeImport *self, gint64 time_ns, const GString *text)
{
  plb_buffer_reset (&self->record);
  plb_buffer_put_varint (&self->record, POSTPONED);
  plb_buffer_put (&self->record, text->str, text->len);
  sort (self, time_ns, FALSE);
}

static void
queue (PlbChromeImport *self, const Fields *fields, PlbChromeEvent event, const char *name)
{
  PlbBuffer *out = &self->record;
  gboolean is_end = event.phase == 'E' || event.phase == 'e';

  if (strchr ("ben", event.phase) != NULL)
    event.pid = plb_chrome_get_pid (self, fields->pid);
  else if (event.track == 0)
    event.track = plb_builder_get_thread_track (self->builder,
                                                plb_chrome_get_thread (self, fields->pid, fields->tid));
  if (fields->bind_id != NULL && event.phase != 's')
    {
      event.flow = plb_chrome_hash (0, plb_json_text (fields->bind_id));
      event.flow_role = (plb_json_is_true (fields->flow_in) ? PLB_CHROME_FLOW_IN : 0)
                        | (plb_json_is_true (fields->flow_out) ? PLB_CHROME_FLOW_OUT : 0);
    }
  if (fields->sf != NULL || fields->stack != NULL)
    plb_builder_skip (self->builder, _ ("stacks of slices"), 1);
  if (event.time_ns > 0)
    self->span
        = (PlbRange){ MIN (self->span.start_ns, event.time_ns), MAX (self->span.end_ns, event.time_ns) };

  const guint64 numbers[] = { (guint64) event.phase,
                              (guint64) event.duration_ns,
                              (guint64) event.pid,
                              event.track,
                              event.id,
                              event.flow_role,
                              event.flow };
  plb_buffer_reset (out);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    plb_buffer_put_varint (out, numbers[i]);
  if (event.phase != 's')
    plb_chrome_pack_body (self, name, is_end ? "" : plb_json_text (fields->cat), fields->args, MAX_ARGUMENTS);
  sort (self, event.time_ns, event.phase == 's');
}

static void
skip_phase (PlbChromeImport *self, const char *phase)
{
  if (strchr ("NOD", *phase) != NULL)
    plb_builder_skip (self->builder, _ ("object events"), 1);
  else if (strchr ("vV", *phase) != NULL)
    plb_builder_skip (self->builder, _ ("memory dumps"), 1);
  else if (*phase == 'c')
    plb_builder_skip (self->builder, _ ("clock sync events"), 1);
  else
    skip_named (self, _ ("events of phase"), phase);
}

static void
take_timed (PlbChromeImport *self, const Fields *fields, PlbChromeEvent event)
{
  const char *name = plb_json_text (fields->name);
  const char *scope = plb_json_text (fields->s);
  char phase = event.phase;

  if (strchr ("iIR", phase) != NULL)
    {
      event.phase = 'X';
      event.track = *scope == 'p' || *scope == 'g' ? get_instant_track (self, fields) : 0;
    }
  else if (phase == 'X' && !plb_json_read (fields->dur, 3, &event.duration_ns))
    event.duration_ns = -1;
  else if (strchr ("ben", phase) != NULL)
    event.id = hash_id (self, fields, FALSE);
  else if (strchr ("STpF", phase) != NULL)
    {
      event.phase = (char) (phase == 'S' ? 'b' : phase == 'F' ? 'e' : 'n');
      event.id = hash_id (self, fields, TRUE);
      if (event.phase == 'n' && *plb_json_find_text (fields->args, "step") != '\0')
        name = plb_json_find_text (fields->args, "step");
    }
  else if (strchr ("stf", phase) != NULL)
    {
      event.phase = 's';
      event.flow = hash_id (self, fields, TRUE);
      event.flow_role = (phase != 's' ? PLB_CHROME_FLOW_IN : 0) | (phase != 'f' ? PLB_CHROME_FLOW_OUT : 0);
      if (phase == 'f' && *plb_json_text (fields->bp) != 'e')
        event.flow_role |= PLB_CHROME_FLOW_TO_NEXT;
    }
  queue (self, fields, event, name);
}

void
plb_chrome_take_event (PlbChromeImport *self, const PlbJson *event, const GString *text)
{
  Fields fields = { 0 };
  gint64 time_ns = 0;

  find_fields (event, &fields);

  const char *phase = plb_json_text (fields.ph);
  if (*phase == '\0')
    {
      /* Writers that put a comma after each event close the array with an empty object. */
      plb_builder_skip (self->builder, _ ("events without a phase"), event->size > 1 || event->text != NULL);
      return;
    }

  self->n_events++;
  if (fields.own != NULL && plb_chrome_take_own (self, event, fields.own))
    return;
  if (*phase == 'M')
    take_metadata (self, &fields);
  else if (strchr ("BEXiIRbenSTpFstfCP", *phase) == NULL)
    skip_phase (self, phase);
  else if (!plb_json_read (fields.ts, 3, &time_ns))
    plb_builder_skip (self->builder, _ ("events without a time"), 1);
  else if (*phase == 'C')
    take_counter (self, &fields, time_ns);
  else if (*phase == 'P')
    plb_chrome_postpone (self, time_ns, text);
  else
    take_timed (self, &fields, (PlbChromeEvent){ *phase, time_ns });
}

/* Chrome gives a mark that it has no time for the time 0, hours before the rest. */
static gboolean
is_stray (const PlbChromeImport *self, const PlbChromeEvent *event)
{
  return event->phase == 'X' && event->time_ns == 0 && event->duration_ns == 0 && self->span.end_ns > 0
         && self->span.start_ns > MAX (self->span.end_ns - self->span.start_ns, (gint64) 60e9);
}

static void
take_sorted (PlbChromeImport *self, PlbChromeEvent event, PlbCursor in)
{
  event.duration_ns = (gint64) plb_cursor_varint (&in);
  event.pid = (int) plb_cursor_varint (&in);
  event.track = (guint32) plb_cursor_varint (&in);
  event.id = plb_cursor_varint (&in);
  event.flow_role = (PlbChromeFlow) plb_cursor_varint (&in);
  event.flow = plb_cursor_varint (&in);
  event.flow = event.flow_role != 0 ? plb_chrome_number_flow (self->threads, event.flow, event.flow_role) : 0;
  event.body = in;

  if (is_stray (self, &event))
    plb_builder_skip (self->builder, _ ("events without a time"), 1);
  else if (event.duration_ns >= PLB_BUILDER_MAX_NS)
    plb_builder_skip (self->builder, _ ("events with impossible times"), 1);
  else if (event.pid != 0)
    plb_chrome_async_take (self, &event);
  else
    plb_chrome_threads_take (self, &event);
}

static gboolean
take_record (gint64 key, PlbCursor in, gpointer user_data)
{
  PlbChromeImport *self = user_data;
  PlbChromeEvent event = { (char) plb_cursor_varint (&in), (key - (key & 1)) / 2 };

  if (event.phase == POSTPONED)
    plb_chrome_take_samples (self, plb_json_parse (self->parser, (const char *) in.at, in.left),
                             event.time_ns);
  else
    take_sorted (self, event, in);
  return ++self->n_drained % EVENTS_PER_CHECK != 0 || plb_builder_check (self->builder, NULL);
}

void
plb_chrome_drain (PlbChromeImport *self)
{
  if (self->error == NULL && plb_sorter_drain (self->sorter, G_MAXINT64, take_record, self, &self->error))
    plb_builder_check (self->builder, &self->error);
}
