/* Interned stacks, as the builder's frames. A frame's own name waits for the end of the trace, where a
 * symbolizer may have put a better one. */
#include "config.h"

#include <glib/gi18n.h>

#include "capture/keys.h"
#include "exchange/perfetto/reader-private.h"
#include "symbols/demangle.h"

#define MAX_MODULES 65536
#define MAX_NAMES_SIZE (128u << 20)
#define MAX_PATH 4096
#define MAX_BUILD_ID 64
#define MAX_MESSAGE 65536

typedef struct
{
  char *path;
  guint32 image; /* 0 for memory that belongs to no file */
  guint64 load_bias;
  gboolean has_only_names;
} Module;

typedef struct
{
  guint64 frame;
  PlbSourceFrame source;
  guint64 start;
  guint64 size;
} Name;

struct PfFrames
{
  GHashTable *modules; /* by path and build id, as Perfetto spells them */
  GHashTable *names;
  GHashTable *errors; /* frames that only name an error of the unwinder */
  GStringChunk *strings;
  gsize names_size;
};

static void
module_free (gpointer module)
{
  g_free (((Module *) module)->path);
  g_free (module);
}

PfFrames *
plb_pf_frames_new (void)
{
  PfFrames *frames = g_new (PfFrames, 1);

  *frames = (PfFrames){ g_hash_table_new_full (g_str_hash, g_str_equal, g_free, module_free),
                        g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL),
                        g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL),
                        g_string_chunk_new (4096) };
  return frames;
}

void
plb_pf_frames_free (PfFrames *frames)
{
  g_hash_table_unref (frames->modules);
  g_hash_table_unref (frames->names);
  g_hash_table_unref (frames->errors);
  g_string_chunk_free (frames->strings);
  g_free (frames);
}

static char *
print_hex (const void *data, gsize size)
{
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < MIN (size, MAX_BUILD_ID); i++)
    g_string_append_printf (text, "%02x", ((const guint8 *) data)[i]);
  return g_string_free (text, FALSE);
}

static char *
make_key (const char *path, const char *build_id)
{
  return g_strdup_printf ("%s %s", build_id, path + (*path == '/'));
}

/* The parts of a path lack their slashes, unless one part is all of it. */
static char *
join_path (const PfSequence *sequence, const Pf__Mapping *mapping)
{
  GString *path = g_string_new (NULL);

  for (gsize i = 0; i < mapping->n_path_iids && path->len < MAX_PATH; i++)
    {
      const char *part = plb_pf_text (plb_pf_find_text (sequence, PF_MAPPING_PATHS, mapping->path_iids[i]));

      if (mapping->n_path_iids > 1 && *part != '/' && (i > 0 || *part != '['))
        g_string_append_c (path, '/');
      g_string_append_len (path, part, (gssize) strnlen (part, MAX_PATH));
    }
  return g_string_free (path, FALSE);
}

static Module *
make_module (PlbPerfettoReader *self, const PfSequence *sequence, const Pf__Mapping *mapping)
{
  const PfInterned *bytes = plb_pf_find_interned (sequence, PF_BUILD_IDS, mapping->build_id_iid);
  g_autofree char *build_id
      = mapping->own_build_id != NULL
            ? g_strndup (mapping->own_build_id, 2 * MAX_BUILD_ID)
            : print_hex (bytes != NULL ? bytes->data : NULL, bytes != NULL ? bytes->size : 0);
  g_autofree char *path = join_path (sequence, mapping);
  g_autofree char *key = make_key (path, build_id);
  Module *module = g_hash_table_lookup (self->frames->modules, key);

  if (module != NULL || g_hash_table_size (self->frames->modules) >= MAX_MODULES)
    return module;

  module = g_new0 (Module, 1);
  module->path
      = g_strdup (g_str_equal (path, "kernel") || g_str_equal (path, "/kernel") ? PLB_IMAGE_KERNEL : path);
  module->image = *path != '\0' ? plb_builder_get_image (self->builder, module->path, build_id) : 0;
  module->load_bias = mapping->load_bias;
  module->has_only_names = g_str_equal (build_id, PLB_BUILD_ID_NAMES_ONLY);
  g_hash_table_insert (self->frames->modules, g_steal_pointer (&key), module);
  return module;
}

/* Returns: (nullable): the message, the first time that it is asked for */
static gpointer
unpack_once (PlbPerfettoReader *self, PfInterned *entry, const ProtobufCMessageDescriptor *type)
{
  if (entry == NULL || entry->is_resolved)
    return NULL;
  entry->is_resolved = TRUE;
  return entry->size <= MAX_MESSAGE
             ? plb_pf_arena_unpack (&self->arena, type, plb_cursor_over (entry->data, entry->size))
             : NULL;
}

static const Module *
find_module (PlbPerfettoReader *self, const PfSequence *sequence, guint64 iid)
{
  PfInterned *entry = plb_pf_find_interned (sequence, PF_MAPPINGS, iid);
  const Pf__Mapping *mapping = unpack_once (self, entry, &pf__mapping__descriptor);

  if (mapping != NULL)
    entry->module = make_module (self, sequence, mapping);
  return entry != NULL ? entry->module : NULL;
}

/* Returns: FALSE if the place has another name, as happens in generated code */
static gboolean
keep_name (PlbPerfettoReader *self, Name name)
{
  PfFrames *frames = self->frames;
  const Name *known = g_hash_table_lookup (frames->names, &name.frame);

  if (known != NULL || frames->names_size > MAX_NAMES_SIZE)
    return known != NULL && g_str_equal (known->source.function, name.source.function);
  frames->names_size += sizeof name + strlen (name.source.function) + strlen (name.source.file);
  name.source.function = g_string_chunk_insert_const (frames->strings, name.source.function);
  name.source.file = g_string_chunk_insert_const (frames->strings, name.source.file);
  g_hash_table_add (frames->names, g_memdup2 (&name, sizeof name));
  return TRUE;
}

static guint64
make_frame (PlbPerfettoReader *self, const PfSequence *sequence, const Pf__Frame *given)
{
  const Module *module = find_module (self, sequence, given->mapping_iid);
  g_autofree char *function
      = plb_demangle (plb_pf_text (plb_pf_find_text (sequence, PF_FUNCTIONS, given->function_iid)));
  PlbSourceFrame source
      = { function, plb_pf_text (plb_pf_find_text (sequence, PF_SOURCE_PATHS, given->file_iid)),
          given->line };
  gboolean has_image = module != NULL && module->image != 0;

  if (!has_image && given->address >= PLB_FRAME_NOT_UNWOUND)
    return given->address;
  if (*function == '\0')
    return plb_builder_get_frame (self->builder, has_image ? module->image : 0,
                                  given->address - (has_image ? module->load_bias : 0));

  /* Frames of the kernel come with a name and no address. */
  if (has_image && !module->has_only_names && (given->address != 0 || given->own != NULL))
    {
      Name name
          = { plb_builder_get_frame (self->builder, module->image, given->address - module->load_bias),
              source, given->own != NULL ? given->own->start : 0, given->own != NULL ? given->own->size : 0 };

      if (keep_name (self, name))
        return name.frame;
    }

  guint64 frame = plb_builder_get_named_frame (self->builder, module != NULL ? module->path : NULL, &source);
  if (g_str_has_prefix (function, "ERROR ") && (!has_image || g_str_has_suffix (module->path, "ERROR")))
    g_hash_table_add (self->frames->errors, g_memdup2 (&frame, sizeof frame));
  return frame;
}

static guint64
find_frame (PlbPerfettoReader *self, const PfSequence *sequence, guint64 iid)
{
  PfInterned *entry = plb_pf_find_interned (sequence, PF_FRAMES, iid);
  const Pf__Frame *frame = unpack_once (self, entry, &pf__frame__descriptor);

  if (frame != NULL)
    entry->frame = make_frame (self, sequence, frame);
  if (entry == NULL)
    plb_builder_skip (self->builder, _ ("frames that the trace does not define"), 1);
  return entry != NULL ? entry->frame : 0;
}

PlbStack
plb_pf_find_stack (PlbPerfettoReader *self, PfSequence *sequence, guint64 iid)
{
  PfInterned *entry = plb_pf_find_interned (sequence, PF_CALLSTACKS, iid);
  const Pf__Callstack *stack = unpack_once (self, entry, &pf__callstack__descriptor);

  if (entry == NULL)
    {
      plb_builder_skip (self->builder, _ ("stacks that the trace does not define"), 1);
      return (PlbStack){ 0 };
    }
  if (stack != NULL && plb_pf_charge (self, sequence, stack->n_frame_iids * sizeof (guint64)))
    {
      entry->stack = g_new (guint64, stack->n_frame_iids);
      /* A mark is always the outermost. */
      for (gsize i = stack->n_frame_iids;
           i > 0 && (entry->depth == 0 || entry->stack[entry->depth - 1] < PLB_FRAME_FIRST_MARK); i--)
        entry->stack[entry->depth++] = find_frame (self, sequence, stack->frame_iids[i - 1]);
    }
  return (PlbStack){ entry->stack, entry->depth };
}

gboolean
plb_pf_is_error_frame (PlbPerfettoReader *self, guint64 frame)
{
  return frame == 0 || g_hash_table_contains (self->frames->errors, &frame);
}

static void
name_frame (PlbPerfettoReader *self, guint64 frame, const PlbSourceFrame *sources, guint count)
{
  const Name *name = g_hash_table_lookup (self->frames->names, &frame);

  plb_builder_name_frame (self->builder, frame,
                          &(PlbSymbol){ .start = name != NULL ? name->start : 0,
                                        .size = name != NULL ? name->size : 0,
                                        .frames = sources,
                                        .n_frames = count });
}

void
plb_pf_take_symbols (PlbPerfettoReader *self, const Pf__ModuleSymbols *symbols)
{
  g_autofree char *build_id = print_hex (symbols->build_id.data, symbols->build_id.len);
  g_autofree char *key = make_key (plb_pf_text (symbols->path), build_id);
  const Module *module = g_hash_table_lookup (self->frames->modules, key);

  for (gsize i = 0; i < symbols->n_symbols && module != NULL && module->image != 0; i++)
    {
      const Pf__AddressSymbols *symbol = symbols->symbols[i];
      PlbSourceFrame *sources = plb_pf_arena_alloc (&self->arena, symbol->n_lines * sizeof *sources);

      for (gsize k = 0; k < symbol->n_lines; k++)
        {
          g_autofree char *function = plb_demangle (plb_pf_text (symbol->lines[k]->function));

          sources[k] = (PlbSourceFrame){ plb_pf_arena_printf (&self->arena, "%s", function),
                                         symbol->lines[k]->file, symbol->lines[k]->line };
        }
      if (symbol->n_lines > 0)
        name_frame (self,
                    plb_builder_get_frame (self->builder, module->image, symbol->address - module->load_bias),
                    sources, (guint) symbol->n_lines);
    }
}

void
plb_pf_finish_frames (PlbPerfettoReader *self)
{
  GHashTableIter iter;
  const Name *name;

  g_hash_table_iter_init (&iter, self->frames->names);
  while (g_hash_table_iter_next (&iter, (gpointer *) &name, NULL))
    name_frame (self, name->frame, &name->source, 1);
}
