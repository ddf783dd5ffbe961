/* From an address in a process to a frame, with the name that the file brought for it. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perf/perf-private.h"

#define MAX_CODES (1u << 20)

static guint
hash_code (gconstpointer key)
{
  const PlbPerfCode *code = key;

  return g_str_hash (code->path) + g_str_hash (code->build_id) * 31 + (guint) code->inode.inode;
}

static gboolean
codes_equal (gconstpointer a, gconstpointer b)
{
  const PlbPerfCode *first = a;
  const PlbPerfCode *second = b;

  return first->kind == second->kind && g_str_equal (first->path, second->path)
         && g_str_equal (first->build_id, second->build_id)
         && memcmp (&first->inode, &second->inode, sizeof first->inode) == 0;
}

void
plb_perf_init_codes (PlbPerf *self)
{
  self->codes = g_hash_table_new_full (hash_code, codes_equal, g_free, NULL);
}

PlbPerfCode *
plb_perf_get_code (PlbPerf *self, const PlbPerfCode *wanted)
{
  PlbPerfCode *code = g_hash_table_lookup (self->codes, wanted);

  if (code != NULL)
    return code;

  const char *path = g_hash_table_size (self->codes) < MAX_CODES ? plb_perf_keep (self, wanted->path) : "";
  if (*path == '\0' && *wanted->path != '\0')
    {
      plb_builder_skip (self->builder, _ ("mappings of code past the limit"), 1);
      return NULL;
    }
  code = g_memdup2 (wanted, sizeof *wanted);
  code->path = path;
  g_hash_table_add (self->codes, code);
  return code;
}

gboolean
plb_perf_is_anonymous (const char *path)
{
  static const char *const prefixes[]
      = { "//anon", "[anon:", "[heap]", "[stack", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (path, prefixes[i]))
      return TRUE;
  return *path == '\0';
}

const char *
plb_perf_get_shown_path (const char *path)
{
  if (g_str_has_prefix (path, PLB_PERF_KERNEL_PATH))
    return PLB_IMAGE_KERNEL;
  if (strstr (path, "_jit_zygote_cache:") != NULL)
    return "[JIT zygote cache]";
  return strstr (path, "_jit_app_cache:") != NULL ? "[JIT app cache]" : path;
}

/* Older versions of simpleperf wrote a temporary file for each piece of generated code. */
static const char *
get_path (const PlbPerfCode *code)
{
  const char *path = plb_perf_get_shown_path (code->path);

  return code->kind == PLB_CODE_JIT && path == code->path ? "[JIT app cache]" : path;
}

static void
open_code (PlbPerf *self, PlbPerfCode *code)
{
  const char *listed = g_hash_table_lookup (self->build_ids, code->path);

  code->is_open = TRUE;
  code->listing = g_hash_table_lookup (self->listings, code->path);
  code->has_only_names
      = code->kind == PLB_CODE_JIT || (code->listing != NULL && code->listing->type == PLB_LISTING_DEX);
  if (code->has_only_names)
    code->known_id = PLB_BUILD_ID_NAMES_ONLY;
  else if (*code->build_id != '\0')
    code->known_id = code->build_id;
  else
    code->known_id = listed != NULL && *listed != '\0' ? listed : plb_perf_identify_code (self, code);
  code->image = plb_builder_get_image (self->builder, get_path (code), code->known_id);
}

static guint64
get_named_frame (PlbPerf *self, const char *path, PlbPerfSymbol *symbol)
{
  if (symbol->frame == 0)
    symbol->frame = plb_builder_get_named_frame (self->builder, path, &(PlbSourceFrame){ symbol->title });
  return symbol->frame;
}

static char *
dup_map_path (const PlbPerfProcess *process)
{
  return g_strdup_printf (PLB_IMAGE_JIT_PREFIX "%d.map", process->pid);
}

/* simpleperf brings a runtime's perf map along, and maps nothing for it. */
static gboolean
find_in_brought_map (PlbPerf *self, PlbPerfProcess *process, guint64 address, guint64 *out_frame)
{
  char name[32];

  if (!self->is_simpleperf || process == NULL)
    return FALSE;
  g_snprintf (name, sizeof name, "perf-%d.map", process->pid);

  PlbPerfSymbol *symbol = plb_perf_find_symbol (self, g_hash_table_lookup (self->listings, name), address);
  if (symbol != NULL)
    *out_frame = get_named_frame (self, name, symbol);
  return symbol != NULL;
}

static gboolean
has_perf_map (PlbPerf *self, PlbPerfCode *code)
{
  return code->kind == PLB_CODE_ANONYMOUS && !self->is_simpleperf;
}

static guint32
get_jit_image (PlbPerf *self, PlbPerfProcess *process)
{
  if (process->jit_image == 0)
    {
      g_autofree char *path = dup_map_path (process);

      process->jit_image = plb_builder_get_image (self->builder, path, "");
    }
  return process->jit_image;
}

static void
name_frame (PlbPerf *self, const PlbPerfMapping *mapping, guint64 offset, guint64 frame)
{
  PlbPerfListing *listing = mapping->code->listing;
  guint64 first_offset
      = listing->first_offset != PLB_PERF_NO_OFFSET ? listing->first_offset : mapping->offset;
  guint64 address = offset - first_offset + listing->first_address;
  const PlbPerfSymbol *symbol = plb_perf_find_symbol (self, listing, address);

  if (symbol == NULL)
    return;

  PlbSymbol named = { .frames = &(PlbSourceFrame){ symbol->title }, .n_frames = 1 };
  if (address - symbol->span.start <= offset)
    {
      named.start = offset - (address - symbol->span.start);
      named.size = symbol->span.end - symbol->span.start;
    }
  plb_builder_name_frame (self->builder, frame, &named);
}

gboolean
plb_perf_find_frame (PlbPerf *self, PlbPerfProcess *process, guint64 address, guint64 *out_frame)
{
  const PlbPerfMapping *mapping = process != NULL ? plb_perf_find_mapping (process->space, address) : NULL;

  if ((mapping == NULL || mapping->code->kind == PLB_CODE_ANONYMOUS)
      && find_in_brought_map (self, process, address, out_frame))
    return TRUE;
  if (mapping == NULL)
    {
      *out_frame = plb_builder_get_frame (self->builder, 0, address);
      return FALSE;
    }

  PlbPerfCode *code = mapping->code;
  guint64 offset = address - mapping->start + mapping->offset;

  if (has_perf_map (self, code))
    {
      *out_frame = plb_builder_get_frame (self->builder, get_jit_image (self, process), address);
      return TRUE;
    }
  if (!code->is_open)
    open_code (self, code);
  if (code->has_only_names)
    {
      PlbPerfSymbol *symbol
          = plb_perf_find_symbol (self, code->listing, code->kind == PLB_CODE_JIT ? address : offset);

      *out_frame = symbol == NULL       ? plb_builder_get_frame (self->builder, code->image, 0)
                   : symbol->frame != 0 ? symbol->frame
                                        : get_named_frame (self, get_path (code), symbol);
      return TRUE;
    }
  *out_frame = plb_builder_get_frame (self->builder, code->image, offset);
  if (code->listing != NULL && !plb_builder_is_named (self->builder, *out_frame))
    name_frame (self, mapping, offset, *out_frame);
  return TRUE;
}

static void
tell_mapping (PlbPerf *self, PlbPerfProcess *process, const PlbPerfMapping *mapping, gint64 time_ns)
{
  PlbPerfCode *code = mapping->code;
  g_autofree char *map_path = has_perf_map (self, code) ? dup_map_path (process) : NULL;

  if (map_path != NULL)
    get_jit_image (self, process);
  else if (!code->is_open)
    open_code (self, code);
  /* There, an offset is only the number of a name. */
  if (code->has_only_names)
    return;
  plb_builder_map_code (
      self->builder,
      &(PlbMappingRecord){ process->owner, time_ns, .address = (gint64) mapping->start,
                           .length = (gint64) (mapping->end - mapping->start),
                           .file_offset = (gint64) (map_path != NULL ? mapping->start : mapping->offset),
                           .path = map_path != NULL ? map_path : get_path (code),
                           .build_id = map_path != NULL ? "" : code->known_id });
}

void
plb_perf_tell_mappings (PlbPerf *self, PlbPerfProcess *process, gint64 time_ns)
{
  PlbPerfSpace *space = process->space;

  if (space == NULL || process->owner == 0 || space->serial <= process->told_serial)
    return;
  for (guint i = 0; i < space->mappings->len; i++)
    if (g_array_index (space->mappings, PlbPerfMapping, i).serial > process->told_serial)
      tell_mapping (self, process, &g_array_index (space->mappings, PlbPerfMapping, i), time_ns);
  process->told_serial = space->serial;
}
