/* The kernel's frames, and which list of names fits them. */
#include "exchange/perf/perf-private.h"
#include "symbols/demangle.h"
#include "symbols/local-files.h"

/* Enough of the list to hold the start of the kernel's code. */
#define HEAD_SIZE (64u << 10)

void
plb_perf_map_kernel (PlbPerf *self, PlbPerfCode code, PlbPerfMapping mapping)
{
  if (code.kind == PLB_CODE_KERNEL)
    {
      self->kernel.anchor = plb_perf_keep (self, code.path + strlen (PLB_PERF_KERNEL_PATH));
      self->kernel.anchor_address = mapping.offset;
      self->kernel.text_end = mapping.end;
      if (*code.build_id != '\0')
        g_hash_table_insert (self->build_ids, (char *) PLB_PERF_KERNEL_PATH, (char *) code.build_id);
    }
  if ((mapping.code = plb_perf_get_code (self, &code)) != NULL)
    plb_perf_map (self, &self->kernel.space, mapping);
}

void
plb_perf_take_kallsyms (PlbPerf *self, PlbCursor text)
{
  if (text.left == 0 || self->kernel.names != NULL)
    return;
  self->kernel.names = plb_names_new_for_kallsyms (g_strndup ((const char *) text.at, text.left));
  self->kernel.is_list_whole = TRUE;
}

/* Returns: 0 if @list lacks it, or hides its address */
static guint64
find_address (const char *list, const char *symbol)
{
  g_autofree char *ending = g_strconcat (" ", symbol, "\n", NULL);
  const char *at = strstr (list, ending);

  if (at == NULL)
    return 0;
  while (at > list && at[-1] != '\n')
    at--;
  return g_ascii_strtoull (at, NULL, 16);
}

/* The kernel takes a while to print its list. Where the start is proof enough, the rest is left to
 * plb_symbolize(), which has other images to read meanwhile. */
static gboolean
try_vouching (PlbPerf *self)
{
  g_autofree char *head = plb_read_head (PLB_KALLSYMS, HEAD_SIZE);
  g_autofree char *stamp = plb_dup_kernel_stamp ();

  if (head == NULL || stamp == NULL
      || find_address (head, self->kernel.anchor) != self->kernel.anchor_address)
    return FALSE;
  plb_builder_note (self->builder, PLB_NOTE_STAMP_PREFIX PLB_IMAGE_KERNEL, stamp);
  self->kernel.is_running = self->kernel.is_named_later = TRUE;
  return TRUE;
}

static gboolean
try_running_kernel (PlbPerf *self, gboolean has_build_id)
{
  PlbPerfKernel *kernel = &self->kernel;

  if (!plb_perf_has_same_kernel (self))
    return FALSE;
  if (has_build_id && try_vouching (self))
    return TRUE;

  g_autofree char *list = plb_read_list (PLB_KALLSYMS);
  if (list == NULL || find_address (list, kernel->anchor) != kernel->anchor_address
      || (!has_build_id && find_address (list, "_etext") != kernel->text_end
          && find_address (list, "_edata") != kernel->text_end))
    return FALSE;
  kernel->is_running = TRUE;
  kernel->names = plb_names_new_for_kallsyms (g_steal_pointer (&list));
  plb_builder_set_origin (self->builder, kernel->image, PLB_KALLSYMS);
  return TRUE;
}

/* perf's copy may be of another boot. The kernel itself moves as a whole, but its modules do not. */
static void
try_perf_cache (PlbPerf *self, const char *build_id)
{
  PlbPerfKernel *kernel = &self->kernel;
  g_autofree char *path = plb_perf_cache_dup_path (build_id, "kallsyms");
  g_autofree char *list = path != NULL ? plb_read_list (path) : NULL;
  guint64 address = list != NULL ? find_address (list, kernel->anchor) : 0;

  if (address == 0)
    return;
  kernel->slide = address - kernel->anchor_address;
  kernel->names = plb_names_new_for_kallsyms (g_steal_pointer (&list));
  plb_builder_set_origin (self->builder, kernel->image, path);
}

static void
open_kernel (PlbPerf *self)
{
  PlbPerfKernel *kernel = &self->kernel;
  const char *build_id = g_hash_table_lookup (self->build_ids, PLB_PERF_KERNEL_PATH);

  kernel->is_open = TRUE;
  kernel->image = plb_builder_get_image (self->builder, PLB_IMAGE_KERNEL, "");
  kernel->listing = g_hash_table_lookup (self->listings, PLB_PERF_KERNEL_PATH);
  if (kernel->names != NULL || self->is_simpleperf || kernel->anchor == NULL || kernel->anchor_address == 0)
    return;
  if (!try_running_kernel (self, build_id != NULL && *build_id != '\0') && build_id != NULL)
    try_perf_cache (self, build_id);
}

/* @path is "/lib/modules/…/snd-pcm.ko.xz" or "[snd_pcm]". */
static gboolean
is_still_loaded (PlbPerf *self, const char *path, guint64 address)
{
  const char *base = strrchr (path, '/') != NULL ? strrchr (path, '/') + 1 : path + (*path == '[');
  g_autofree char *name = g_strdelimit (g_strndup (base, strcspn (base, ".]")), "-", '_');
  g_autofree char *start = g_strconcat (name, " ", NULL);

  if (self->kernel.modules == NULL)
    {
      g_autofree char *list = plb_read_list ("/proc/modules");

      self->kernel.modules = g_strsplit (list != NULL ? list : "", "\n", -1);
    }
  for (char **line = self->kernel.modules; *line != NULL; line++)
    if (g_str_has_prefix (*line, start) && strstr (*line, " 0x") != NULL)
      return g_ascii_strtoull (strstr (*line, " 0x") + 1, NULL, 16) == address;
  return FALSE;
}

static void
open_module (PlbPerf *self, const PlbPerfMapping *mapping)
{
  mapping->code->is_open = TRUE;
  mapping->code->listing = g_hash_table_lookup (self->listings, mapping->code->path);
  mapping->code->is_still_loaded
      = self->kernel.is_running && is_still_loaded (self, mapping->code->path, mapping->start);
}

/* Whether a list of this kernel holds for @mapping, which is nullable. */
static gboolean
is_unmoved (const PlbPerfMapping *mapping)
{
  return mapping != NULL && (mapping->code->kind == PLB_CODE_KERNEL || mapping->code->is_still_loaded);
}

static void
name_frame (PlbPerf *self, guint64 frame, const char *name, guint64 start, guint64 size)
{
  plb_builder_name_frame (
      self->builder, frame,
      &(PlbSymbol){ .start = start, .size = size, .frames = &(PlbSourceFrame){ name }, .n_frames = 1 });
}

/* @place: where @listing has @address */
static gboolean
name_from_listing (PlbPerf *self, guint64 frame, PlbPerfListing *listing, guint64 address, guint64 place)
{
  const PlbPerfSymbol *symbol = plb_perf_find_symbol (self, listing, place);

  if (symbol != NULL)
    name_frame (self, frame, symbol->title, symbol->span.start + (address - place),
                symbol->span.end - symbol->span.start);
  return symbol != NULL;
}

static void
find_name (PlbPerf *self, guint64 frame, guint64 address, const PlbPerfMapping *mapping)
{
  PlbPerfKernel *kernel = &self->kernel;
  PlbPerfCode *code = mapping != NULL ? mapping->code : NULL;

  if (code != NULL && code->listing != NULL)
    {
      guint64 first_offset
          = code->listing->first_offset != PLB_PERF_NO_OFFSET ? code->listing->first_offset : 0;

      if (name_from_listing (self, frame, code->listing, address,
                             address - mapping->start - first_offset + code->listing->first_address))
        return;
    }
  if (name_from_listing (self, frame, kernel->listing, address, address) || kernel->names == NULL
      || !(kernel->is_list_whole || is_unmoved (mapping)))
    return;

  const PlbName *name = plb_names_find (kernel->names, address + kernel->slide);
  if (name != NULL)
    {
      g_autofree char *title = plb_demangle (name->symbol);

      name_frame (self, frame, title, name->span.start - kernel->slide, name->span.end - name->span.start);
    }
}

guint64
plb_perf_get_kernel_frame (PlbPerf *self, guint64 address)
{
  const PlbPerfMapping *mapping = plb_perf_find_mapping (self->kernel.space, address);

  if (!self->kernel.is_open)
    open_kernel (self);
  /* Another may get its address later. */
  if (mapping != NULL && mapping->code->kind == PLB_CODE_KERNEL_FUNCTION)
    return plb_builder_get_named_frame (self->builder, PLB_IMAGE_KERNEL,
                                        &(PlbSourceFrame){ mapping->code->path });

  if (mapping != NULL && mapping->code->kind == PLB_CODE_MODULE && !mapping->code->is_open)
    open_module (self, mapping);
  if (self->kernel.is_named_later && !is_unmoved (mapping))
    return plb_builder_get_frame (
        self->builder, plb_builder_get_image (self->builder, PLB_IMAGE_KERNEL, PLB_BUILD_ID_NAMES_ONLY), 0);

  guint64 frame = plb_builder_get_frame (self->builder, self->kernel.image, address);

  if (!self->kernel.is_named_later && !plb_builder_is_named (self->builder, frame))
    find_name (self, frame, address, mapping);
  return frame;
}
