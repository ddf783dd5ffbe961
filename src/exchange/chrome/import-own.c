/* The events of a file that export.c wrote. Each names its track, so none is guessed or paired. */
#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "capture/sample-block.h"
#include "catalog/decimal.h"
#include "exchange/chrome/import-private.h"
#include "exchange/walk/facts.h"

#define MAX_DEFINITIONS 1000000
#define MAX_ARGUMENTS 65536
#define MAX_WARNINGS 1000

typedef struct
{
  guint32 id; /* the builder's */
  gint64 end_ns;
} Owner;

struct PlbChromeOwn
{
  gint64 origin_ns;
  PlbRange span;
  guint64 n_events; /* since its header, with that */
  /* By the file's numbers, less 1. */
  GArray *owners;
  GArray *tracks;
  GHashTable *numbers; /* of the owners, by the builder's ids */
  GArray *flows;
  guint64 last_cookie;
  guint64 frames[PLB_MAX_STACK_DEPTH];
};

/* An event, and the parts of it that most have. */
typedef struct
{
  PlbChromeImport *import;
  PlbBuilder *builder;
  PlbChromeOwn *file;
  const PlbJson *own;
  const PlbJson *args;
  const char *name;
  gint64 time_ns;
  guint32 track;
} Event;

void
plb_chrome_own_free (PlbChromeOwn *self)
{
  g_array_unref (self->owners);
  g_array_unref (self->tracks);
  g_hash_table_unref (self->numbers);
  g_array_unref (self->flows);
  g_free (self);
}

static gint64
get_time (const Event *event, const char *key)
{
  return plb_wrapping_add (event->file->origin_ns, plb_json_find_integer (event->own, key, 0));
}

static guint32
find_track (const Event *event, const char *key)
{
  gint64 number = plb_json_find_integer (event->own, key, 0);
  const GArray *tracks = event->file->tracks;

  return number > 0 && number <= tracks->len ? g_array_index (tracks, guint32, number - 1) : 0;
}

static guint32
find_owner (const Event *event)
{
  gint64 number = plb_json_find_integer (event->own, "owner", 0);
  const GArray *owners = event->file->owners;

  return number > 0 && number <= owners->len ? g_array_index (owners, Owner, number - 1).id : 0;
}

static void
begin_file (PlbChromeImport *import, const PlbJson *own)
{
  PlbChromeOwn *self = g_new0 (PlbChromeOwn, 1);

  plb_chrome_own_finish (import);
  g_clear_pointer (&import->own, plb_chrome_own_free);
  import->own = self;
  self->origin_ns = plb_json_find_integer (own, "origin_ns", 0);
  self->owners = g_array_new (FALSE, FALSE, sizeof (Owner));
  self->tracks = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->numbers = g_hash_table_new (NULL, NULL);
  self->flows = g_array_new (FALSE, FALSE, sizeof (guint64));

  self->span = (PlbRange){ plb_wrapping_add (self->origin_ns, plb_json_find_integer (own, "start_ns", 0)),
                           plb_wrapping_add (self->origin_ns, plb_json_find_integer (own, "end_ns", 0)) };
  plb_builder_cover (import->builder, self->span.start_ns, self->span.end_ns);
  plb_builder_set_machine (import->builder, plb_json_find_text (own, "arch"), NULL, 0);
  if (plb_json_is_true (plb_json_find (own, "incomplete")))
    plb_builder_mark_cut (import->builder, _ ("The capture that this was exported from is incomplete."));
}

static guint32
get_owner (const Event *event)
{
  int pid = (int) plb_json_find_integer (event->own, "pid", 0);
  int tid = (int) plb_json_find_integer (event->own, "tid", 0);

  return plb_json_find (event->own, "tid") != NULL ? plb_builder_get_thread (event->builder, pid, tid)
                                                   : plb_builder_get_process (event->builder, pid);
}

/* Ends wait, since a thread must still find its process. One whose id is used again cannot. */
static void
take_owner (const Event *event)
{
  PlbChromeOwn *self = event->file;
  Owner owner = { get_owner (event),
                  plb_json_find (event->own, "end_ns") != NULL ? get_time (event, "end_ns") : G_MAXINT64 };
  guint earlier = GPOINTER_TO_UINT (g_hash_table_lookup (self->numbers, GUINT_TO_POINTER (owner.id)));

  if (self->owners->len >= MAX_DEFINITIONS)
    return;
  if (earlier != 0 && g_array_index (self->owners, Owner, earlier - 1).end_ns != G_MAXINT64)
    {
      plb_builder_end_owner (event->builder, owner.id,
                             g_array_index (self->owners, Owner, earlier - 1).end_ns);
      owner.id = get_owner (event);
    }
  plb_builder_name_owner (event->builder, owner.id, plb_json_find_text (event->own, "name"));
  g_array_append_val (self->owners, owner);
  g_hash_table_insert (self->numbers, GUINT_TO_POINTER (owner.id), GUINT_TO_POINTER (self->owners->len));
}

static void
take_track (const Event *event)
{
  static const char *const kinds[] = PLB_CHROME_KINDS;
  const PlbJson *own = event->own;
  PlbTrackRecord record = {
    .parent = find_track (event, "parent"),
    .owner = find_owner (event),
    .name = plb_json_find_text (own, "id"),
    .has_instance = plb_json_find (own, "instance") != NULL,
    .instance = plb_json_find_integer (own, "instance", 0),
    .label = plb_json_find_text (own, "label"),
    .title = plb_json_find_text (own, "title"),
    .description = plb_json_find_text (own, "description"),
    .group = plb_json_find_text (own, "group"),
    .unit = plb_json_find_text (own, "unit"),
    .period_ns = plb_json_find_integer (own, "period_ns", 0),
  };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (kinds[i], plb_json_find_text (own, "kind")))
      record.kind = i;

  guint32 track = plb_builder_add_track (event->builder, &record);
  plb_builder_keep_track (event->builder, track);
  if (track != 0)
    g_array_append_val (event->file->tracks, track);
}

static void
take_loss (const Event *event)
{
  plb_builder_add_loss (event->builder,
                        &(PlbLossRecord){ get_time (event, "start_ns"), get_time (event, "end_ns"),
                                          event->track,
                                          (gint32) plb_json_find_integer (event->own, "points", 0), 0,
                                          (gint32) plb_json_find_integer (event->own, "samples", 0),
                                          (gint32) plb_json_find_integer (event->own, "lines", 0) });
}

static void
take_point (const Event *event)
{
  const PlbJson *stored = plb_json_find (event->own, "value");
  double value = NAN;

  plb_parse_real (plb_json_text (stored != NULL ? stored : plb_json_first (event->args)), &value);
  plb_builder_add_point (event->builder, event->track, event->time_ns, value);
}

/* The file has the outermost first. */
static PlbStack
read_stack (const Event *event, const PlbJson *functions)
{
  const PlbJson *places = plb_json_find (event->own, "stack");
  const PlbJson *function = plb_json_first (functions);
  guint64 *end = event->file->frames + PLB_MAX_STACK_DEPTH;
  guint64 *frame = end;

  PLB_JSON_FOREACH (place, places)
    {
      const PlbJson *file = plb_json_first (place);
      const PlbJson *line = plb_json_next (place, file);
      PlbSourceFrame source
          = { plb_json_text (function), plb_json_text (file), (guint) plb_json_integer (line, 0) };

      if (frame == event->file->frames)
        {
          plb_builder_skip (event->builder, _ ("stacks of slices"), 1);
          return (PlbStack){ 0 };
        }
      *--frame = file == NULL ? PLB_FRAME_CUT_OFF
                              : plb_builder_get_named_frame (
                                  event->builder, plb_json_text (plb_json_next (place, line)), &source);
      function = plb_json_next (functions, function);
    }
  return (PlbStack){ frame, (gsize) (end - frame) };
}

static void
take_slice (const Event *event, const PlbJson *json)
{
  const PlbJson *duration = plb_json_find (json, "dur");
  const PlbJson *flows = plb_json_find (event->own, "flows");
  const PlbJson *non_finite = plb_json_find (event->own, "non_finite");
  PlbBuffer *record = &event->import->record;
  GArray *arguments = event->import->arguments;
  GArray *numbers = g_array_set_size (event->file->flows, 0);
  PlbSlice slice = { event->track, .time_ns = event->time_ns,
                     .stack = read_stack (event, plb_json_find (json, "stack")) };

  plb_json_read (duration != NULL ? duration : plb_json_find (event->own, "dur"), 3, &slice.duration_ns);
  if (plb_json_is_true (plb_json_find (event->own, "open")))
    {
      slice.phase = PLB_SLICE_BEGIN;
      slice.cookie = ++event->file->last_cookie;
    }
  plb_buffer_reset (record);
  plb_chrome_pack_body (event->import, event->name, "", event->args, MAX_ARGUMENTS);
  plb_chrome_unpack_body (event->import, plb_cursor_over (record->data, record->size), &slice);
  PLB_JSON_FOREACH (number, non_finite)
    {
      guint64 index = (guint64) plb_json_integer (number, -1);
      PlbArgument *argument = index < arguments->len ? &g_array_index (arguments, PlbArgument, index) : NULL;

      if (argument != NULL && argument->type == PLB_ARGUMENT_STRING)
        *argument = (PlbArgument){ argument->name, PLB_ARGUMENT_DOUBLE,
                                   .real = g_ascii_strtod (argument->string, NULL) };
    }
  PLB_JSON_FOREACH (flow, flows)
    {
      guint64 number = g_ascii_strtoull (plb_json_text (flow), NULL, 16);

      g_array_append_val (numbers, number);
    }

  slice.flows = (guint64 *) numbers->data;
  slice.n_flows = numbers->len;
  plb_builder_add_slice (event->builder, &slice);
}

static void
take_line (const Event *event)
{
  plb_builder_add_log (event->builder,
                       &(PlbLogLine){ event->track, event->time_ns,
                                      (PlbLogLevel) (guint8) plb_json_find_integer (event->own, "level", 0),
                                      (gint32) plb_json_find_integer (event->args, "pid", 0),
                                      (gint32) plb_json_find_integer (event->args, "tid", 0),
                                      plb_json_find_text (event->args, "tag"), event->name,
                                      plb_json_is_true (plb_json_find (event->own, "continues")) });
}

/* "samples" has an element for each of the chunk's: null for one that only tells viewers of a pause. */
static void
take_chunk (const Event *event, const char *id)
{
  const PlbJson *part = plb_json_find (plb_json_find (event->args, "data"), "cpuProfile");
  const PlbJson *nodes = plb_json_find (part, "samples");
  const PlbJson *node = plb_json_first (nodes);
  const PlbJson *rows = plb_json_find (event->own, "samples");
  guint64 profile = plb_chrome_hash (0, id);
  PlbSample sample = { event->track, find_owner (event), .event = plb_json_find_text (event->own, "event") };

  plb_chrome_take_nodes (event->import, profile, plb_json_find (part, "nodes"));
  PLB_JSON_FOREACH (row, rows)
    {
      const PlbJson *time = plb_json_first (row);
      const PlbJson *weight = plb_json_next (row, time);

      sample.time_ns = plb_wrapping_add (event->file->origin_ns, plb_json_integer (time, 0));
      sample.weight = g_ascii_strtoull (plb_json_text (weight), NULL, 10);
      sample.core = (gint32) plb_json_integer (plb_json_next (row, weight), -1);
      if (time != NULL)
        plb_chrome_add_sample (event->import, profile, node, sample);
      node = plb_json_next (nodes, node);
    }
}

static void
take_metadata (const Event *event)
{
  const PlbJson *own = event->own;

  if (g_str_equal (event->name, "plumbline_point"))
    take_point (event);
  else if (g_str_equal (event->name, "plumbline_owner"))
    take_owner (event);
  else if (g_str_equal (event->name, "plumbline_track"))
    take_track (event);
  else if (g_str_equal (event->name, "plumbline_loss"))
    take_loss (event);
  else if (g_str_equal (event->name, "plumbline_forget_nodes"))
    plb_chrome_forget_nodes (event->import);
  else if (g_str_equal (event->name, "plumbline_note")
           && g_strv_contains (plb_carried_notes, plb_json_find_text (own, "key")))
    plb_builder_note (event->builder, plb_json_find_text (own, "key"), plb_json_find_text (own, "value"));
  else if (g_str_equal (event->name, "plumbline_warning") && event->import->n_warnings++ < MAX_WARNINGS)
    plb_builder_warn (event->builder, plb_json_find_text (own, "code"), plb_json_find_text (own, "message"),
                      plb_json_find_text (own, "fix"));
}

gboolean
plb_chrome_take_own (PlbChromeImport *import, const PlbJson *json, const PlbJson *own)
{
  char phase = *plb_json_find_text (json, "ph");
  const char *name = plb_json_find_text (json, "name");

  if (phase == 'M' && g_str_equal (name, "plumbline")
      && plb_json_find_integer (own, "version", 0) == PLB_CHROME_VERSION)
    begin_file (import, own);
  if (import->own != NULL)
    import->own->n_events++;
  /* An event that adds nothing is there for viewers. */
  if (import->own == NULL || own->size == 1)
    return import->own != NULL;

  Event event = { import, import->builder, import->own, own, plb_json_find (json, "args"), name };

  plb_json_read (plb_json_find (json, "ts"), 3, &event.time_ns);
  event.time_ns = plb_wrapping_add (event.time_ns, event.file->origin_ns);
  event.track = find_track (&event, "track");
  if (phase == 'M')
    take_metadata (&event);
  else if (plb_json_find (own, "bookmark") != NULL)
    plb_builder_add_bookmark (event.builder, event.time_ns, name);
  else if (event.track == 0)
    return FALSE;
  else if (phase == 'C')
    take_point (&event);
  else if (phase == 'P')
    take_chunk (&event, plb_json_find_text (json, "id"));
  else if (plb_json_find (own, "level") != NULL)
    take_line (&event);
  else
    take_slice (&event, json);
  return TRUE;
}

void
plb_chrome_own_finish (PlbChromeImport *import)
{
  /* If the file holds nothing else, events from before the capture's start keep their negative times. */
  if (import->own != NULL && import->own->n_events == import->n_events)
    plb_builder_fix_span (import->builder, import->own->span);
  for (guint i = 0; import->own != NULL && i < import->own->owners->len; i++)
    {
      const Owner *owner = &g_array_index (import->own->owners, Owner, i);

      if (owner->end_ns != G_MAXINT64)
        plb_builder_end_owner (import->builder, owner->id, owner->end_ns);
    }
}
