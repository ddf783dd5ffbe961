/* Deals packets out to their readers. */
#include "config.h"

#include <glib/gi18n.h>

#include "capture/keys.h"
#include "exchange/system/ftrace-fields.h"
#include "exchange/system/reader-private.h"

typedef struct
{
  guint field;
  const ProtobufCMessageDescriptor *type;
  PlbSystemFunc *take;
} Reader;

static const Reader payloads[] = {
  { PLB_PACKET_PROCESS_TREE, &plb_sys__process_tree__descriptor, plb_system_take_tree },
  { 7, &plb_sys__sys_stats__descriptor, plb_system_take_stats },
  { 9, &plb_sys__process_stats__descriptor, plb_system_take_process_stats },
  { 34, &plb_sys__ftrace_stats__descriptor, plb_system_take_ftrace_stats },
  { 38, &plb_sys__battery__descriptor, plb_system_take_battery },
  { 40, &plb_sys__power_rails__descriptor, plb_system_take_rails },
  { 52, &plb_sys__gpu_counters__descriptor, plb_system_take_gpu_counters },
  { 53, &plb_sys__render_stage__descriptor, plb_system_take_render_stage },
  { 71, &plb_sys__gpu_memory__descriptor, plb_system_take_gpu_memory },
  { 76, &plb_sys__frame_event__descriptor, plb_system_take_frame },
  { 0 },
};

static const Reader interned[] = {
  { 23, &plb_sys__gpu_context__descriptor, plb_system_take_gpu_context },
  { 24, &plb_sys__gpu_name__descriptor, plb_system_take_gpu_name },
  { 47, &plb_sys__interned_gpu_counter_list__descriptor, plb_system_take_gpu_counter_list },
  { 0 },
};

PlbSystemReader *
plb_system_reader_new (PlbBuilder *builder, PlbClockFunc convert, gpointer user_data)
{
  PlbSystemReader *self = g_new (PlbSystemReader, 1);
  PlbKernel *kernel = plb_kernel_new (builder);

  *self = (PlbSystemReader){
    builder,
    kernel,
    convert,
    user_data,
    .bundles = plb_bundle_reader_new (kernel, convert, user_data),
    .gpu_names = plb_gpu_names_new (builder),
    .gpu_counters = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .frames = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL),
    .rails = g_hash_table_new (NULL, NULL),
    .vmstat_names = plb_vmstat_dup_names (),
  };
  self->n_vmstat_names = g_strv_length (self->vmstat_names);
  return self;
}

void
plb_system_reader_free (PlbSystemReader *self)
{
  plb_pf_arena_clear (&self->arena);
  plb_bundle_reader_free (self->bundles);
  plb_gpu_names_free (self->gpu_names);
  g_hash_table_unref (self->gpu_counters);
  g_hash_table_unref (self->frames);
  g_hash_table_unref (self->rails);
  g_strfreev (self->vmstat_names);
  plb_kernel_free (self->kernel);
  g_free (self);
}

/* Returns: (nullable) */
static const Reader *
find_reader (const Reader *readers, guint field)
{
  while (readers->field != 0 && readers->field < field)
    readers++;
  return readers->field == field && field != 0 ? readers : NULL;
}

gboolean
plb_system_reader_wants (guint field)
{
  return field == PLB_PACKET_FTRACE || find_reader (payloads, field) != NULL;
}

static gboolean
take_message (PlbSystemReader *self, const PlbSystemPacket *packet, const Reader *reader, PlbCursor bytes)
{
  if (reader == NULL)
    return TRUE;
  plb_pf_arena_reset (&self->arena);

  gconstpointer message = plb_pf_arena_unpack (&self->arena, reader->type, bytes);
  if (message != NULL)
    reader->take (self, packet, message);
  return message != NULL;
}

gboolean
plb_system_reader_take (PlbSystemReader *self, const PlbSystemPacket *packet)
{
  PlbCursor payload = plb_cursor_over (packet->payload, packet->payload_size);
  PlbCursor in = plb_cursor_over (packet->interned, packet->interned_size);
  gboolean is_sound = TRUE;
  PfField field;

  if (packet->clears_state)
    plb_gpu_names_clear (self->gpu_names, packet->sequence);
  while (plb_pf_next_field (&in, &field))
    is_sound &= take_message (self, packet, find_reader (interned, field.number), field.bytes);
  if (packet->field == PLB_PACKET_FTRACE)
    return plb_bundle_reader_take (self->bundles, payload) && is_sound;
  return take_message (self, packet, find_reader (payloads, packet->field), payload) && is_sound;
}

gboolean
plb_system_check_time (PlbSystemReader *self, const PlbSystemPacket *packet, gsize count)
{
  if (!packet->has_time)
    plb_builder_skip (self->builder, _ ("events without a time"), count);
  return packet->has_time;
}

void
plb_system_reader_expect_thread (PlbSystemReader *self, int tid, guint32 thread)
{
  plb_tasks_expect (self->kernel->tasks, tid, thread);
}

void
plb_system_reader_finish (PlbSystemReader *self)
{
  plb_bundle_reader_finish (self->bundles);
  plb_kernel_finish (self->kernel);
}
