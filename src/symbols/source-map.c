#include "symbols/source-map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "symbols/elf-file.h"
#include "symbols/line-table.h"

#define MAX_DEPTH 256

typedef struct
{
  Dwarf_Die die;
  /* The rest is read once it is needed. */
  GArray *functions; /* Place */
  GArray *rows;      /* PlbLineRow */
  Dwarf_Files *files;
  size_t n_files;
  const char **paths; /* of the files, each once it is needed */
  gboolean has_plain_names;
} Unit;

typedef struct
{
  PlbSpan span;
  Unit *unit;
} UnitPlace;

/* Some of the code of a function, or of an inlined call. */
typedef struct
{
  PlbSpan span;
  Dwarf_Die die;
} Place;

struct PlbSourceMap
{
  Dwarf *dwarf;
  Dwarf *alt;
  Elf_Data *lines; /* nullable */
  GPtrArray *units;
  GArray *places;    /* UnitPlace */
  GHashTable *calls; /* from a DIE's address to the calls inlined straight into it, as Place */
  GStringChunk *texts;
};

static void
unit_free (gpointer data)
{
  Unit *unit = data;

  g_clear_pointer (&unit->functions, g_array_unref);
  g_clear_pointer (&unit->rows, g_array_unref);
  g_free (unit->paths);
  g_free (unit);
}

/* Appends @item, which begins with a PlbSpan, once for each of @die's ranges. */
static void
add_ranges (GArray *spans, Dwarf_Die *die, PlbSpan *item)
{
  Dwarf_Addr base;

  for (ptrdiff_t next = 0; (next = dwarf_ranges (die, next, &base, &item->start, &item->end)) > 0;)
    /* Linkers put what they drop at 0 or 1. */
    if (item->start > 1 && item->start < item->end)
      g_array_append_vals (spans, item, 1);
}

PlbSourceMap *
plb_source_map_new (Elf *elf, Elf *alt)
{
  Dwarf *dwarf = dwarf_begin_elf (elf, DWARF_C_READ, NULL);
  Dwarf_Die die;
  guint8 type;

  if (dwarf == NULL)
    return NULL;

  PlbSourceMap *self = g_new0 (PlbSourceMap, 1);
  Elf_Scn *lines = plb_elf_find_section (elf, ".debug_line");

  self->dwarf = dwarf;
  if (alt != NULL && (self->alt = dwarf_begin_elf (alt, DWARF_C_READ, NULL)) != NULL)
    dwarf_setalt (dwarf, self->alt);
  /* libdw has decompressed it. */
  self->lines = plb_elf_read_section (lines != NULL ? lines : plb_elf_find_section (elf, ".zdebug_line"));
  self->units = g_ptr_array_new_with_free_func (unit_free);
  self->places = g_array_new (FALSE, FALSE, sizeof (UnitPlace));
  self->calls = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  self->texts = g_string_chunk_new (4096);

  /* Each unit is asked, since clang writes no .debug_aranges. */
  for (Dwarf_CU *cu = NULL; dwarf_get_units (dwarf, cu, &cu, NULL, &type, &die, NULL) == 0;)
    if (type == DW_UT_compile || type == DW_UT_skeleton)
      {
        UnitPlace place = { .unit = g_new0 (Unit, 1) };

        place.unit->die = die;
        g_ptr_array_add (self->units, place.unit);
        add_ranges (self->places, &die, &place.span);
      }
  plb_spans_sort (self->places);
  if (self->places->len == 0)
    g_clear_pointer (&self, plb_source_map_free);
  return self;
}

void
plb_source_map_free (PlbSourceMap *self)
{
  g_ptr_array_unref (self->units);
  g_array_unref (self->places);
  g_hash_table_unref (self->calls);
  g_string_chunk_free (self->texts);
  dwarf_end (self->dwarf);
  dwarf_end (self->alt);
  g_free (self);
}

static gboolean
is_type_or_namespace (int tag)
{
  return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type
         || tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

/* A function may be inside another, as a lambda is, and its code elsewhere. */
static void
add_functions (GArray *places, Dwarf_Die *parent, guint depth)
{
  Place place;

  for (int end = dwarf_child (parent, &place.die); end == 0 && depth < MAX_DEPTH;
       end = dwarf_siblingof (&place.die, &place.die))
    {
      int tag = dwarf_tag (&place.die);

      if (tag == DW_TAG_subprogram && dwarf_hasattr (&place.die, DW_AT_declaration))
        continue;
      if (tag == DW_TAG_subprogram)
        add_ranges (places, &place.die, &place.span);
      if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || is_type_or_namespace (tag))
        add_functions (places, &place.die, depth + 1);
    }
}

static void
add_calls (GArray *places, Dwarf_Die *parent, guint depth)
{
  Place place;

  for (int end = dwarf_child (parent, &place.die); end == 0 && depth < MAX_DEPTH;
       end = dwarf_siblingof (&place.die, &place.die))
    {
      int tag = dwarf_tag (&place.die);

      if (tag == DW_TAG_inlined_subroutine)
        add_ranges (places, &place.die, &place.span);
      else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
        add_calls (places, &place.die, depth + 1);
    }
}

static Place *
find_call (PlbSourceMap *self, Dwarf_Die *function, guint64 address)
{
  GArray *calls = g_hash_table_lookup (self->calls, function->addr);

  if (calls == NULL)
    {
      calls = g_array_new (FALSE, FALSE, sizeof (Place));
      add_calls (calls, function, 0);
      plb_spans_sort (calls);
      g_hash_table_insert (self->calls, function->addr, calls);
    }
  return plb_spans_find (calls, address);
}

static guint64
get_number (Dwarf_Die *die, guint name, guint64 fallback)
{
  Dwarf_Attribute attribute;
  Dwarf_Word value;

  return dwarf_formudata (dwarf_attr (die, name, &attribute), &value) == 0 ? value : fallback;
}

static const char *
get_text (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;

  return dwarf_formstring (dwarf_attr_integrate (die, name, &attribute));
}

static void
load_unit (PlbSourceMap *self, Unit *unit)
{
  Dwarf_Die root = { 0 };

  /* With split DWARF the functions are in a .dwo file, and the lines stay here. */
  if (dwarf_cu_info (unit->die.cu, NULL, NULL, NULL, &root, NULL, NULL, NULL) != 0 || root.addr == NULL)
    root = unit->die;

  int language = dwarf_srclang (&root);
  unit->has_plain_names = language != DW_LANG_C_plus_plus && language != DW_LANG_C_plus_plus_03
                          && language != DW_LANG_C_plus_plus_11 && language != DW_LANG_C_plus_plus_14
                          && language != DW_LANG_Rust;
  unit->functions = g_array_new (FALSE, FALSE, sizeof (Place));
  add_functions (unit->functions, &root, 0);
  plb_spans_sort (unit->functions);

  unit->rows = plb_line_table_read (self->lines != NULL ? self->lines->d_buf : NULL,
                                    self->lines != NULL ? self->lines->d_size : 0,
                                    get_number (&unit->die, DW_AT_stmt_list, G_MAXUINT64));
  if (dwarf_getsrcfiles (&unit->die, &unit->files, &unit->n_files) != 0)
    unit->n_files = 0;
  unit->paths = g_new0 (const char *, unit->n_files);
}

static const char *
get_path (PlbSourceMap *self, Unit *unit, guint64 index)
{
  if (index >= unit->n_files)
    return "";
  if (unit->paths[index] != NULL)
    return unit->paths[index];

  const char *name = dwarf_filesrc (unit->files, index, NULL, NULL);
  const char *folder = get_text (&unit->die, DW_AT_comp_dir);
  if (name == NULL || g_str_equal (name, "???"))
    return unit->paths[index] = "";
  /* libdw has put the folder in front of some. */
  if (folder == NULL || *folder == '\0' || name[0] == '/' || (name[0] != '\0' && name[1] == ':')
      || (g_str_has_prefix (name, folder) && name[strlen (folder)] == '/'))
    return unit->paths[index] = name;

  g_autofree char *path = g_build_filename (folder, name, NULL);
  return unit->paths[index] = g_string_chunk_insert_const (self->texts, path);
}

static void
name_scope (PlbScope *scope, const Unit *unit, Dwarf_Die *die)
{
  scope->symbol = get_text (die, DW_AT_linkage_name);
  if (scope->symbol == NULL)
    scope->symbol = get_text (die, DW_AT_MIPS_linkage_name);
  if (scope->symbol != NULL)
    return;
  scope->symbol = get_text (die, DW_AT_name);
  scope->is_bare = !unit->has_plain_names;
}

void
plb_source_map_find (PlbSourceMap *self, guint64 address, GArray *scopes, guint64 *out_start,
                     guint64 *out_end)
{
  const UnitPlace *found = plb_spans_find (self->places, address);

  g_array_set_size (scopes, 0);
  if (found == NULL)
    return;

  Unit *unit = found->unit;
  if (unit->functions == NULL)
    load_unit (self, unit);

  Place *place = plb_spans_find (unit->functions, address);
  const PlbLineRow *row = plb_spans_find (unit->rows, address);
  PlbScope scope = { .file = "" };
  if (place != NULL)
    {
      *out_start = place->span.start;
      *out_end = place->span.end;
      name_scope (&scope, unit, &place->die);
    }

  /* From the outside in. Where a call was inlined is the line of the function around it. */
  while (place != NULL && scopes->len < MAX_DEPTH && (place = find_call (self, &place->die, address)) != NULL)
    {
      scope.file = get_path (self, unit, get_number (&place->die, DW_AT_call_file, G_MAXUINT64));
      scope.line = (guint) get_number (&place->die, DW_AT_call_line, 0);
      g_array_prepend_val (scopes, scope);
      scope = (PlbScope){ .file = "" };
      name_scope (&scope, unit, &place->die);
    }
  if (row != NULL)
    {
      scope.file = get_path (self, unit, row->file);
      scope.line = row->line;
    }
  if (row != NULL || scope.symbol != NULL || scopes->len > 0)
    g_array_prepend_val (scopes, scope);
}
