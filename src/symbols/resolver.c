#include "symbols/resolver.h"

#include "symbols/demangle.h"
#include "symbols/elf-file.h"
#include "symbols/image-kind.h"
#include "symbols/local-files.h"
#include "symbols/names.h"
#include "symbols/source-map.h"

struct PlbResolver
{
  /* All four are nullable. */
  PlbElfFile *code;
  PlbElfFile *debug;
  PlbElfFile *alt;
  PlbSourceMap *map;
  PlbNames *names;
  gboolean is_list;
  GHashTable *titles[2]; /* from a symbol's address in memory to its name: whole, and less a clone's suffix */
  GArray *scopes;        /* PlbScope */
  GArray *frames;        /* PlbSourceFrame */
};

static Elf *
get_elf (PlbElfFile *file)
{
  return file != NULL ? file->elf : NULL;
}

static PlbNames *
read_list (const PlbImage *image, const char *path)
{
  char *text = plb_read_list (path);

  if (text == NULL)
    text = g_strdup ("");
  return plb_image_get_kind (image) == PLB_IMAGE_KIND_KERNEL ? plb_names_new_for_kallsyms (text)
                                                             : plb_names_new_for_perf_map (text);
}

/* Without its other half, libdw would take any file of that name. */
static gboolean
has_whole_dwarf (PlbResolver *self)
{
  g_autofree char *alt_id = NULL;

  return self->debug != NULL && plb_elf_has_dwarf (self->debug->elf)
         && (self->alt != NULL || plb_elf_get_alt_link (self->debug->elf, &alt_id) == NULL);
}

PlbResolver *
plb_resolver_new (const PlbImage *image, const PlbImageFiles *files)
{
  PlbResolver *self = g_new0 (PlbResolver, 1);

  self->code = plb_elf_file_open (files->code);
  self->debug = plb_elf_file_open (files->debug);
  self->alt = plb_elf_file_open (files->alt);
  self->is_list = files->list != NULL;
  self->names = self->is_list ? read_list (image, files->list)
                              : plb_names_new_for_elf (get_elf (self->code), get_elf (self->debug));
  if (has_whole_dwarf (self))
    self->map = plb_source_map_new (self->debug->elf, get_elf (self->alt));
  for (guint i = 0; i < G_N_ELEMENTS (self->titles); i++)
    self->titles[i] = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->scopes = g_array_new (FALSE, FALSE, sizeof (PlbScope));
  self->frames = g_array_new (FALSE, FALSE, sizeof (PlbSourceFrame));
  return self;
}

void
plb_resolver_free (PlbResolver *self)
{
  g_clear_pointer (&self->map, plb_source_map_free);
  plb_names_free (self->names);
  g_clear_pointer (&self->code, plb_elf_file_free);
  g_clear_pointer (&self->debug, plb_elf_file_free);
  g_clear_pointer (&self->alt, plb_elf_file_free);
  for (guint i = 0; i < G_N_ELEMENTS (self->titles); i++)
    g_hash_table_unref (self->titles[i]);
  g_array_unref (self->scopes);
  g_array_unref (self->frames);
  g_free (self);
}

PlbDetail
plb_resolver_get_detail (PlbResolver *self)
{
  if (self->map != NULL)
    return PLB_DETAIL_LINES;
  if (plb_names_are_full (self->names))
    return PLB_DETAIL_NAMES;
  return self->code != NULL ? PLB_DETAIL_EXPORTS : PLB_DETAIL_NONE;
}

gboolean
plb_resolver_has_bad_dwarf (PlbResolver *self)
{
  return self->map == NULL && has_whole_dwarf (self);
}

gboolean
plb_resolver_get_address (PlbResolver *self, guint64 offset, guint64 *out_address)
{
  Elf *elf = get_elf (self->code != NULL ? self->code : self->debug);

  *out_address = offset;
  return self->is_list || (elf != NULL && plb_elf_offset_to_address (elf, offset, out_address));
}

gboolean
plb_resolver_is_thumb (PlbResolver *self, guint64 offset)
{
  guint64 address;
  const PlbName *name
      = plb_resolver_get_address (self, offset, &address) ? plb_names_find (self->names, address) : NULL;

  return name != NULL && name->is_thumb;
}

static const char *
get_title (PlbResolver *self, const char *symbol, gboolean drops_clone)
{
  char *title = g_hash_table_lookup (self->titles[drops_clone], symbol);

  if (title != NULL)
    return title;

  /* A list's names are free text. A symbol may end in its version, and in ".cold" or ".isra.0". */
  gsize length = self->is_list || g_str_has_suffix (symbol, "@plt")
                     ? strlen (symbol)
                     : strcspn (symbol, drops_clone ? "@." : "@");
  g_autofree char *plain = g_strndup (symbol, length > 0 ? length : strlen (symbol));
  title = plb_demangle (plain);
  g_hash_table_insert (self->titles[drops_clone], (gpointer) symbol, title);
  return title;
}

/* DWARF gives one name to all the pieces and copies of a function. But the symbol table knows the name that
 * it is exported under, and the class of a C++ function that is not. */
static const char *
choose_outer_title (PlbResolver *self, const PlbScope *scope, const PlbName *name)
{
  if (name == NULL || (name->is_label && scope->symbol != NULL))
    return scope->symbol != NULL ? get_title (self, scope->symbol, FALSE) : NULL;
  if (scope->symbol == NULL)
    return get_title (self, name->symbol, FALSE);
  if (scope->is_bare)
    return get_title (self, name->symbol, TRUE);

  gboolean is_exported = name->binding != STB_LOCAL && name->symbol[strcspn (name->symbol, "@.")] != '.';
  gboolean is_internal = scope->symbol[0] == '_' && scope->symbol[1] != 'Z' && scope->symbol[1] != 'R';
  return get_title (self, is_exported && is_internal ? name->symbol : scope->symbol, FALSE);
}

gboolean
plb_resolver_find (PlbResolver *self, guint64 offset, PlbSymbol *out_symbol)
{
  guint64 address;
  PlbSpan span = { 0 };

  *out_symbol = (PlbSymbol){ offset };
  if (!plb_resolver_get_address (self, offset, &address))
    return FALSE;

  const PlbName *name = plb_names_find (self->names, address);
  g_array_set_size (self->scopes, 0);
  if (self->map != NULL)
    plb_source_map_find (self->map, address, self->scopes, &span.start, &span.end);
  if (self->scopes->len == 0)
    g_array_append_vals (self->scopes, &(PlbScope){ .file = "" }, 1);
  if (name != NULL && (!name->is_label || span.end == 0))
    span = name->span;

  const PlbScope *outer = &g_array_index (self->scopes, PlbScope, self->scopes->len - 1);
  const char *outer_title = choose_outer_title (self, outer, name);
  if (outer_title == NULL)
    return FALSE;

  g_array_set_size (self->frames, 0);
  for (const PlbScope *scope = (PlbScope *) self->scopes->data; scope <= outer; scope++)
    if (scope == outer || scope->symbol != NULL)
      {
        PlbSourceFrame frame = { scope == outer ? outer_title : get_title (self, scope->symbol, FALSE),
                                 scope->file, scope->line };

        g_array_append_val (self->frames, frame);
      }
  out_symbol->frames = (const PlbSourceFrame *) self->frames->data;
  out_symbol->n_frames = self->frames->len;
  if (address - span.start <= offset)
    {
      out_symbol->start = offset - (address - span.start);
      out_symbol->size = span.end - span.start;
    }
  return TRUE;
}
