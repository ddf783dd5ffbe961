/* Gives names, frames and stacks their ids in one sequence. When it holds too many it starts again, which
 * bounds the memory of the reader too. */
#include "analysis/profile.h"
#include "capture/keys.h"
#include "exchange/perfetto/writer-private.h"

#define MAX_SIZE (24u << 20)
#define ENTRY_SIZE 128
#define N_KINDS (PF_MAPPINGS + 1)

struct PfInterner
{
  PfWriter *writer;
  guint32 sequence;
  Pf__Defaults *defaults;
  gboolean has_begun;
  gsize size;
  gboolean has_news;
  GHashTable *ids[N_KINDS]; /* (nullable) */
  GPtrArray *news[N_KINDS]; /* (nullable): messages in the writer's arena */
};

PfInterner *
plb_pf_interner_new (PfWriter *writer, Pf__Defaults *defaults)
{
  PfInterner *self = g_new (PfInterner, 1);

  *self = (PfInterner){ writer, ++writer->last_sequence, defaults };
  return self;
}

static void
forget (PfInterner *self)
{
  for (guint kind = 0; kind < N_KINDS; kind++)
    {
      g_clear_pointer (&self->ids[kind], g_hash_table_unref);
      g_clear_pointer (&self->news[kind], g_ptr_array_unref);
    }
  self->size = 0;
}

void
plb_pf_interner_free (PfInterner *self)
{
  forget (self);
  g_free (self);
}

void
plb_pf_interner_begin (PfInterner *self)
{
  if (self->has_begun && self->size < MAX_SIZE)
    return;

  Pf__Packet packet = PF__PACKET__INIT;
  forget (self);
  self->has_begun = TRUE;
  PF_SET (packet, sequence, self->sequence);
  PF_SET (packet, sequence_flags, PF_CLEARS_STATE);
  packet.defaults = self->defaults;
  plb_pf_send (self->writer, &packet);
}

static GHashTable *
make_table (PfInternedKind kind)
{
  if (kind == PF_FRAMES)
    return g_hash_table_new_full (plb_frame_hash, plb_frame_equal, g_free, NULL);
  if (kind == PF_CALLSTACKS)
    return g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  return kind == PF_MAPPINGS ? g_hash_table_new (NULL, NULL)
                             : g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

/* Returns: 0 if it is new */
static guint64
find (PfInterner *self, PfInternedKind kind, gconstpointer key)
{
  if (self->ids[kind] == NULL)
    {
      self->ids[kind] = make_table (kind);
      self->news[kind] = g_ptr_array_new ();
    }
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->ids[kind], key));
}

/* Takes @key. Returns: an empty message, to fill before the packet is sent */
static gpointer
add (PfInterner *self, PfInternedKind kind, gpointer key, const ProtobufCMessageDescriptor *type,
     guint64 *out_iid)
{
  ProtobufCMessage *message = plb_pf_arena_alloc (&self->writer->arena, type->sizeof_message);

  protobuf_c_message_init (type, message);
  *out_iid = g_hash_table_size (self->ids[kind]) + 1;
  g_hash_table_insert (self->ids[kind], key, GUINT_TO_POINTER (*out_iid));
  g_ptr_array_add (self->news[kind], message);
  self->size += ENTRY_SIZE;
  self->has_news = TRUE;
  return message;
}

/* @bytes: (nullable): what stands for @text in the trace */
static guint64
intern_as (PfInterner *self, PfInternedKind kind, const char *text, const ProtobufCBinaryData *bytes)
{
  guint64 iid = find (self, kind, text);

  if (iid != 0)
    return iid;

  char *copy = g_strdup (text);
  Pf__Interned *message = add (self, kind, copy, &pf__interned__descriptor, &iid);
  PF_SET (*message, iid, iid);
  message->has_text = TRUE;
  message->text = bytes != NULL ? *bytes : (ProtobufCBinaryData){ strlen (copy), (guint8 *) copy };
  self->size += message->text.len;
  return iid;
}

guint64
plb_pf_intern_text (PfInterner *self, PfInternedKind kind, const char *text)
{
  return intern_as (self, kind, text, NULL);
}

/* @image: (nullable): addresses in no image have a mapping without a path */
static guint64
intern_mapping (PfInterner *self, const PlbImage *image)
{
  guint64 iid = find (self, PF_MAPPINGS, image);
  ProtobufCBinaryData build_id;

  if (iid != 0)
    return iid;

  Pf__Mapping *mapping = add (self, PF_MAPPINGS, (PlbImage *) image, &pf__mapping__descriptor, &iid);
  PF_SET (*mapping, iid, iid);
  if (image == NULL)
    return iid;
  mapping->path_iids = plb_pf_arena_alloc (&self->writer->arena, sizeof (guint64));
  mapping->path_iids[mapping->n_path_iids++] = plb_pf_intern_text (self, PF_MAPPING_PATHS, image->path);
  if (!plb_pf_parse_build_id (&self->writer->arena, image->build_id, &build_id))
    mapping->own_build_id = (char *) image->build_id;
  else if (build_id.len > 0)
    PF_SET (*mapping, build_id_iid, intern_as (self, PF_BUILD_IDS, image->build_id, &build_id));
  return iid;
}

static void
name_frame (PfInterner *self, Pf__Frame *frame, const PlbSymbol *symbol)
{
  const PlbSourceFrame *source = &symbol->frames[symbol->n_frames - 1];

  PF_SET (*frame, function_iid, plb_pf_intern_text (self, PF_FUNCTIONS, source->function));
  if (*source->file != '\0')
    PF_SET (*frame, file_iid, plb_pf_intern_text (self, PF_SOURCE_PATHS, source->file));
  if (source->line != 0)
    PF_SET (*frame, line, source->line);
  pf__own_function__init (frame->own = plb_pf_arena_alloc (&self->writer->arena, sizeof *frame->own));
  PF_SET (*frame->own, start, symbol->start);
  PF_SET (*frame->own, size, symbol->size);
}

static guint64
intern_frame (PfInterner *self, PlbFrame place)
{
  guint64 iid = find (self, PF_FRAMES, &place);
  PlbSymbol symbol;

  if (iid != 0)
    return iid;

  Pf__Frame *frame = add (self, PF_FRAMES, g_memdup2 (&place, sizeof place), &pf__frame__descriptor, &iid);
  PF_SET (*frame, iid, iid);
  PF_SET (*frame, mapping_iid, intern_mapping (self, place.image));
  PF_SET (*frame, address, place.offset);
  if (plb_pf_symbols_find (self->writer->symbols, place, &symbol))
    name_frame (self, frame, &symbol);
  else if (place.image == NULL && place.offset >= PLB_FRAME_NOT_UNWOUND)
    PF_SET (*frame, function_iid,
            plb_pf_intern_text (self, PF_FUNCTIONS,
                                place.offset == PLB_FRAME_CUT_OFF ? PLB_CUT_OFF_FUNCTION
                                                                  : PLB_NOT_UNWOUND_FUNCTION));
  return iid;
}

guint64
plb_pf_intern_stack (PfInterner *self, const PlbFrame *frames, gsize depth)
{
  guint64 *iids = plb_pf_arena_alloc (&self->writer->arena, depth * sizeof *iids);

  for (gsize i = 0; i < depth; i++)
    iids[i] = intern_frame (self, frames[i]);

  g_autoptr (GBytes) key = g_bytes_new (iids, depth * sizeof *iids);
  guint64 iid = find (self, PF_CALLSTACKS, key);
  if (iid != 0)
    return iid;

  Pf__Callstack *stack = add (self, PF_CALLSTACKS, g_bytes_ref (key), &pf__callstack__descriptor, &iid);
  PF_SET (*stack, iid, iid);
  stack->frame_iids = iids;
  stack->n_frame_iids = depth;
  self->size += depth * sizeof *iids;
  return iid;
}

static gpointer
list_news (const PfInterner *self, PfInternedKind kind, size_t *out_count)
{
  *out_count = self->news[kind] != NULL ? self->news[kind]->len : 0;
  return *out_count > 0 ? self->news[kind]->pdata : NULL;
}

gboolean
plb_pf_interner_send (PfInterner *self, Pf__Packet *packet, gint64 time_ns)
{
  Pf__InternedData data = PF__INTERNED_DATA__INIT;

  if (self->has_news)
    {
      data.event_names = list_news (self, PF_EVENT_NAMES, &data.n_event_names);
      data.annotation_names = list_news (self, PF_ANNOTATION_NAMES, &data.n_annotation_names);
      data.functions = list_news (self, PF_FUNCTIONS, &data.n_functions);
      data.frames = list_news (self, PF_FRAMES, &data.n_frames);
      data.callstacks = list_news (self, PF_CALLSTACKS, &data.n_callstacks);
      data.build_ids = list_news (self, PF_BUILD_IDS, &data.n_build_ids);
      data.mapping_paths = list_news (self, PF_MAPPING_PATHS, &data.n_mapping_paths);
      data.source_paths = list_news (self, PF_SOURCE_PATHS, &data.n_source_paths);
      data.mappings = list_news (self, PF_MAPPINGS, &data.n_mappings);
      packet->interned_data = &data;
    }
  PF_SET (*packet, sequence, self->sequence);
  PF_SET (*packet, sequence_flags, PF_NEEDS_STATE);

  gboolean goes_on = plb_pf_send_at (self->writer, packet, time_ns);
  packet->interned_data = NULL;
  for (guint kind = 0; kind < N_KINDS && self->has_news; kind++)
    if (self->news[kind] != NULL)
      g_ptr_array_set_size (self->news[kind], 0);
  self->has_news = FALSE;
  return goes_on;
}
