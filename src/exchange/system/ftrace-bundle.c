/* Perfetto's FtraceEventBundle: a run of one core's events. It is read in place, as there are too many kinds
 * of event to declare, and too many events to unpack. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/system/ftrace-fields.h"
#include "exchange/system/reader-private.h"

#define N_EVENT_NUMBERS 1024
#define N_FIELD_NUMBERS 16
#define MAX_NAMES 65536
#define MAX_DESCRIBED 4096
#define FTRACE_CLOCK_RAW 4

typedef struct
{
  const PlbKernelEventType *type; /* (nullable) */
  guint8 slots[N_FIELD_NUMBERS];  /* by a field's number: its place among the type's, plus 1 */
  guint n_fields;
  guint64 n_skipped;
} Kind;

struct PlbBundleReader
{
  PlbKernel *kernel;
  PlbClockFunc convert;
  gpointer user_data;
  Kind kinds[N_EVENT_NUMBERS];
  GHashTable *described; /* the number of an event that the trace itself describes → its name */
  GArray *names;         /* PlbText: the bundle's threads */
  gint64 boot_offset_ns; /* from a clock of the kernel's own; only some bundles tell it */
  /* Of the bundle at hand. */
  guint core;
  guint clock;
  gint64 offset_ns;
};

static void
add_kinds (PlbBundleReader *self, const PlbKernelEventType *types)
{
  for (const PlbKernelEventType *type = types; type->name != NULL; type++)
    if (type->number != 0)
      {
        Kind *kind = &self->kinds[type->number];

        kind->type = type;
        for (; type->fields[kind->n_fields].key != NULL; kind->n_fields++)
          kind->slots[type->fields[kind->n_fields].number] = (guint8) (kind->n_fields + 1);
      }
}

PlbBundleReader *
plb_bundle_reader_new (PlbKernel *kernel, PlbClockFunc convert, gpointer user_data)
{
  PlbBundleReader *self = g_new0 (PlbBundleReader, 1);

  self->kernel = kernel;
  self->convert = convert;
  self->user_data = user_data;
  self->described = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->names = g_array_new (FALSE, FALSE, sizeof (PlbText));
  add_kinds (self, plb_task_events);
  add_kinds (self, plb_marker_events);
  add_kinds (self, plb_counter_events);
  return self;
}

void
plb_bundle_reader_free (PlbBundleReader *self)
{
  g_hash_table_unref (self->described);
  g_array_unref (self->names);
  g_free (self);
}

static gboolean
is_block (const PfField *field)
{
  return field->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
}

static PlbText
get_text (const PfField *field)
{
  return field->bytes.left > 0 ? (PlbText){ (const char *) field->bytes.at, field->bytes.left }
                               : plb_text_of (NULL);
}

static PlbKernelValue
get_value (const PfField *field)
{
  return (PlbKernelValue){ TRUE, !is_block (field), is_block (field) ? 0 : (gint64) field->value,
                           get_text (field) };
}

static PfField
find_field (PlbCursor in, guint number)
{
  PfField field;

  while (plb_pf_next_field (&in, &field))
    if (field.number == number)
      return field;
  return (PfField){ 0 };
}

static gint64
convert (PlbBundleReader *self, guint64 time)
{
  return self->convert (self->clock, plb_wrapping_add ((gint64) time, self->offset_ns), self->user_data);
}

static gint64
advance (PlbBundleReader *self, guint64 time)
{
  gint64 time_ns = convert (self, time);

  plb_kernel_advance (self->kernel, self->core, time_ns);
  return time_ns;
}

/* An event that the tracer did not know, with the kernel's names for it and its fields. */
static gboolean
take_generic (PlbBundleReader *self, gint64 time_ns, int tid, PlbCursor in)
{
  PfField field = find_field (in, PLB_GENERIC_NAME);
  const PlbKernelEventType *type = plb_kernel_find_type (self->kernel, get_text (&field));

  if (type == NULL)
    {
      plb_kernel_skip (self->kernel, get_text (&field), 1);
      return TRUE;
    }

  PlbKernelEvent event = { type, time_ns, self->core, tid };
  while (plb_pf_next_field (&in, &field))
    {
      PfField key = find_field (field.bytes, PLB_GENERIC_KEY);
      PlbKernelValue *value
          = field.number == PLB_GENERIC_FIELD ? plb_kernel_find_value (&event, get_text (&key)) : NULL;

      for (PfField part; value != NULL && plb_pf_next_field (&field.bytes, &part);)
        if (part.number != PLB_GENERIC_KEY)
          *value = get_value (&part);
    }
  if (!in.failed)
    plb_kernel_take (self->kernel, &event);
  return !in.failed;
}

static gboolean
take_known (PlbBundleReader *self, const Kind *kind, gint64 time_ns, int tid, PlbCursor in)
{
  PlbKernelEvent event;
  PfField field;

  event.type = kind->type;
  event.time_ns = time_ns;
  event.core = self->core;
  event.tid = tid;
  for (guint i = 0; i < kind->n_fields; i++)
    event.values[i] = (PlbKernelValue){ .text = { "", 0 } };
  while (plb_pf_next_field (&in, &field))
    if (field.number < N_FIELD_NUMBERS && kind->slots[field.number] != 0)
      event.values[kind->slots[field.number] - 1] = get_value (&field);
  if (!in.failed)
    plb_kernel_take (self->kernel, &event);
  return !in.failed;
}

static gboolean
take_event (PlbBundleReader *self, PlbCursor in)
{
  PfField field;
  PfField body = { 0 };
  gboolean has_time = FALSE;
  guint64 time = 0;
  int tid = 0;

  while (plb_pf_next_field (&in, &field))
    if (is_block (&field))
      body = field;
    else if (field.number == PLB_FTRACE_TIME)
      {
        has_time = TRUE;
        time = field.value;
      }
    else if (field.number == PLB_FTRACE_TID)
      tid = (int) field.value;
  if (in.failed || !has_time)
    return FALSE;

  gint64 time_ns = advance (self, time);
  if (body.number == PLB_FTRACE_GENERIC)
    return take_generic (self, time_ns, tid, body.bytes);
  if (body.number >= N_EVENT_NUMBERS)
    plb_kernel_skip (self->kernel,
                     plb_text_of (g_hash_table_lookup (self->described, GUINT_TO_POINTER (body.number))), 1);
  else if (self->kinds[body.number].type != NULL)
    return take_known (self, &self->kinds[body.number], time_ns, tid, body.bytes);
  else
    self->kinds[body.number].n_skipped++;
  return TRUE;
}

/* The values of one repeated field, packed or not. */
typedef struct
{
  guint number;
  PlbCursor rest;
  PlbCursor packed;
} Column;

static inline gboolean
next_value (Column *column, guint64 *out_value)
{
  PfField field;

  while (column->packed.left == 0)
    {
      if (column->packed.failed || !plb_pf_next_field (&column->rest, &field))
        return FALSE;
      if (field.number == column->number && !is_block (&field))
        {
          *out_value = field.value;
          return TRUE;
        }
      if (field.number == column->number)
        column->packed = field.bytes;
    }
  *out_value = plb_cursor_varint (&column->packed);
  return !column->packed.failed;
}

static PlbText
next_name (PlbBundleReader *self, Column *column)
{
  guint64 index = 0;

  return next_value (column, &index) && index < self->names->len ? g_array_index (self->names, PlbText, index)
                                                                 : plb_text_of (NULL);
}

static gboolean
take_switches (PlbBundleReader *self, PlbCursor in)
{
  Column times = { PLB_COMPACT_SWITCH_TIME, in };
  Column states = { PLB_COMPACT_SWITCH_STATE, in };
  Column tids = { PLB_COMPACT_SWITCH_TID, in };
  Column names = { PLB_COMPACT_SWITCH_NAME, in };

  for (guint64 time = 0, step = 0, state = 0, tid = 0; next_value (&times, &step);)
    {
      if (!next_value (&states, &state) || !next_value (&tids, &tid))
        return FALSE;
      time += step;
      plb_kernel_switch (self->kernel, self->core, advance (self, time), plb_kernel_get_leaving (state),
                         (int) tid, next_name (self, &names));
    }
  return !times.packed.failed;
}

static gboolean
take_wakings (PlbBundleReader *self, PlbCursor in)
{
  Column times = { PLB_COMPACT_WAKING_TIME, in };
  Column tids = { PLB_COMPACT_WAKING_TID, in };
  Column names = { PLB_COMPACT_WAKING_NAME, in };

  for (guint64 time = 0, step = 0, tid = 0; next_value (&times, &step);)
    {
      if (!next_value (&tids, &tid))
        return FALSE;
      time += step;
      plb_kernel_wake (self->kernel, advance (self, time), (int) tid, next_name (self, &names));
    }
  return !times.packed.failed;
}

static gboolean
take_compact (PlbBundleReader *self, PlbCursor compact)
{
  PlbCursor in = compact;
  PfField field;

  g_array_set_size (self->names, 0);
  while (plb_pf_next_field (&in, &field))
    if (field.number == PLB_COMPACT_NAMES && self->names->len < MAX_NAMES)
      {
        PlbText name = get_text (&field);

        g_array_append_val (self->names, name);
      }
  return !in.failed && take_switches (self, compact) && take_wakings (self, compact);
}

/* Its first field is the event's number, and its second a DescriptorProto, whose first is the name. */
static void
take_descriptor (PlbBundleReader *self, PlbCursor in)
{
  PfField name = find_field (find_field (in, 2).bytes, 1);

  if (name.bytes.left > 0 && g_hash_table_size (self->described) < MAX_DESCRIBED)
    g_hash_table_insert (self->described, GUINT_TO_POINTER ((guint32) find_field (in, 1).value),
                         g_strndup (get_text (&name).at, MIN (name.bytes.left, PLB_NAME_SIZE)));
}

/* The loss lasted until the bundle's first event, which may be in any of its three lists. */
static void
take_loss (PlbBundleReader *self, PlbCursor bundle, PlbCursor compact)
{
  Column columns[] = {
    { PLB_FTRACE_TIME, find_field (bundle, PLB_BUNDLE_EVENT).bytes },
    { PLB_COMPACT_SWITCH_TIME, compact },
    { PLB_COMPACT_WAKING_TIME, compact },
  };
  guint64 first = G_MAXUINT64;
  guint64 time = 0;

  plb_kernel_lose (self->kernel, self->core, 0);
  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    if (next_value (&columns[i], &time))
      first = MIN (first, time);
  if (first != G_MAXUINT64)
    advance (self, first);
}

static void
choose_clock (PlbBundleReader *self, const guint64 *numbers)
{
  gboolean has_pair = numbers[PLB_BUNDLE_OWN_TIME] != 0 && numbers[PLB_BUNDLE_BOOT_TIME] != 0;

  if (has_pair)
    self->boot_offset_ns = (gint64) (numbers[PLB_BUNDLE_BOOT_TIME] - numbers[PLB_BUNDLE_OWN_TIME]);
  self->clock = numbers[PLB_BUNDLE_CLOCK] == FTRACE_CLOCK_RAW ? PLB_SYSTEM_CLOCK_RAW : PLB_SYSTEM_CLOCK_BOOT;
  self->offset_ns
      = numbers[PLB_BUNDLE_CLOCK] != 0 && self->clock == PLB_SYSTEM_CLOCK_BOOT ? self->boot_offset_ns : 0;
}

gboolean
plb_bundle_reader_take (PlbBundleReader *self, PlbCursor bundle)
{
  guint64 numbers[PLB_BUNDLE_BOOT_TIME + 1] = { 0 };
  PlbCursor compact = { 0 };
  PlbCursor in = bundle;
  PfField field;

  while (plb_pf_next_field (&in, &field))
    if (field.number == PLB_BUNDLE_COMPACT)
      compact = field.bytes;
    else if (field.number == PLB_BUNDLE_DESCRIPTOR)
      take_descriptor (self, field.bytes);
    else if (field.number == PLB_BUNDLE_ERROR)
      plb_builder_skip (self->kernel->builder, _ ("pages of kernel events that the tracer could not read"),
                        1);
    else if (field.number < G_N_ELEMENTS (numbers))
      numbers[field.number] = field.value;
  if (in.failed || numbers[PLB_BUNDLE_CORE] >= PLB_KERNEL_MAX_CORES)
    return FALSE;

  self->core = (guint) numbers[PLB_BUNDLE_CORE];
  choose_clock (self, numbers);
  if (numbers[PLB_BUNDLE_LOST] != 0)
    take_loss (self, bundle, compact);

  gboolean is_sound = take_compact (self, compact);
  for (in = bundle; plb_pf_next_field (&in, &field);)
    if (field.number == PLB_BUNDLE_EVENT)
      is_sound &= take_event (self, field.bytes);
  return is_sound;
}

void
plb_bundle_reader_finish (PlbBundleReader *self)
{
  for (guint number = 0; number < N_EVENT_NUMBERS; number++)
    if (self->kinds[number].n_skipped > 0)
      {
        g_autofree char *name = plb_ftrace_dup_event_name (number);

        plb_kernel_skip (self->kernel, plb_text_of (name), self->kinds[number].n_skipped);
        self->kinds[number].n_skipped = 0;
      }
}
