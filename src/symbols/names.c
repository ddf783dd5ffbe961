#include "symbols/names.h"

#include "symbols/elf-file.h"
#include "symbols/name-lists.h"
#include "symbols/plt.h"

struct PlbNames
{
  GArray *names; /* PlbName */
  gboolean is_full;
  /* What the symbols' text is in. */
  char *text;
  GStringChunk *made;
  PlbElfFile *embedded;
};

static PlbNames *
names_new (char *text)
{
  PlbNames *self = g_new0 (PlbNames, 1);

  self->names = g_array_new (FALSE, FALSE, sizeof (PlbName));
  self->text = text;
  self->made = g_string_chunk_new (4096);
  return self;
}

void
plb_names_free (PlbNames *self)
{
  g_clear_pointer (&self->embedded, plb_elf_file_free);
  g_array_unref (self->names);
  g_string_chunk_free (self->made);
  g_free (self->text);
  g_free (self);
}

/* Returns: where a symbol without a size ends at the latest; 0 unless it is in code */
static guint64
find_code_end (Elf *elf, const GElf_Sym *symbol)
{
  GElf_Shdr header;

  return gelf_getshdr (elf_getscn (elf, symbol->st_shndx), &header) != NULL
                 && (header.sh_flags & SHF_EXECINSTR) != 0
             ? header.sh_addr + header.sh_size
             : 0;
}

static void
add_table (PlbNames *self, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
  Elf_Data *data = plb_elf_read_section (section);
  GElf_Ehdr file;
  GElf_Sym symbol;

  if (data == NULL || gelf_getehdr (elf, &file) == NULL)
    return;
  for (int i = 1; gelf_getsym (data, i, &symbol) != NULL; i++)
    {
      int type = GELF_ST_TYPE (symbol.st_info);
      gboolean is_function = type == STT_FUNC || type == STT_GNU_IFUNC;

      if ((!is_function && type != STT_NOTYPE) || symbol.st_shndx == SHN_UNDEF)
        continue;

      const char *text = elf_strptr (elf, header->sh_link, symbol.st_name);
      /* Assemblers mark places with "$x" and ".L1". */
      if (text == NULL || *text == '\0' || (!is_function && (*text == '$' || *text == '.')))
        continue;

      gboolean is_thumb = file.e_machine == EM_ARM && is_function && (symbol.st_value & 1) != 0;
      guint64 start = symbol.st_value - is_thumb;
      PlbName name = {
        { start, start + symbol.st_size }, text, GELF_ST_BIND (symbol.st_info), is_thumb, symbol.st_size == 0
      };

      /* Among exports, the next name may be many functions away. */
      if (name.is_label)
        name.span.end = header->sh_type == SHT_SYMTAB ? find_code_end (elf, &symbol) : 0;
      if (name.span.end > start && (is_function || find_code_end (elf, &symbol) != 0))
        {
          g_array_append_val (self->names, name);
          self->is_full |= header->sh_type == SHT_SYMTAB;
        }
    }
}

static void
add_tables (PlbNames *self, Elf *elf, guint type)
{
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; elf != NULL && (section = elf_nextscn (elf, section)) != NULL;)
    if (gelf_getshdr (section, &header) != NULL && header.sh_type == type)
      add_table (self, elf, section, &header);
}

/* Of several names for one function, the one that its callers would write: malloc, not __GI___libc_malloc. */
static gboolean
is_better_alias (const PlbName *name, const PlbName *other)
{
  if (name->is_label != other->is_label)
    return other->is_label;
  if ((name->binding == STB_LOCAL) != (other->binding == STB_LOCAL))
    return other->binding == STB_LOCAL;

  gsize n_underscores = strspn (name->symbol, "_");
  gsize n_others = strspn (other->symbol, "_");
  if (n_underscores != n_others)
    return n_underscores < n_others;
  if (name->binding != other->binding)
    return other->binding == STB_WEAK;

  gsize length = strcspn (name->symbol, "@");
  gsize other_length = strcspn (other->symbol, "@");
  return length != other_length ? length < other_length : strcmp (name->symbol, other->symbol) < 0;
}

/* Keeps one name for an address, drops labels inside functions, and ends the others at the next name. */
static PlbNames *
settle (PlbNames *self)
{
  guint n_kept = 0;
  guint64 covered = 0;

  plb_spans_sort (self->names);

  PlbName *names = (PlbName *) self->names->data;
  for (guint i = 0; i < self->names->len; i++)
    {
      PlbName name = names[i];
      PlbName *last = n_kept > 0 ? &names[n_kept - 1] : NULL;

      if (last != NULL && last->span.start == name.span.start)
        *last = is_better_alias (&name, last) ? name : *last;
      else if (!name.is_label || name.span.start >= covered)
        {
          if (last != NULL && last->is_label)
            last->span.end = MIN (last->span.end, name.span.start);
          names[n_kept++] = name;
        }
      if (!name.is_label)
        covered = MAX (covered, name.span.end);
    }
  g_array_set_size (self->names, n_kept);
  plb_spans_sort (self->names);
  return self;
}

static void
add_plt_entry (guint64 start, guint64 end, const char *symbol, guint64 chooser, gpointer user_data)
{
  gpointer *context = user_data;
  PlbNames *self = context[0];
  const PlbName *target = symbol == NULL ? plb_names_find (self, chooser) : NULL;

  if (symbol == NULL && target == NULL)
    return;
  symbol = symbol != NULL ? symbol : target->symbol;

  g_autofree char *text = g_strdup_printf ("%.*s@plt", (int) strcspn (symbol, "@"), symbol);
  PlbName name = { { start, end }, g_string_chunk_insert (self->made, text), STB_GLOBAL };
  g_array_append_val ((GArray *) context[1], name);
}

PlbNames *
plb_names_new_for_elf (Elf *code, Elf *debug)
{
  PlbNames *self = names_new (NULL);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (PlbName));

  add_tables (self, debug, SHT_SYMTAB);
  if (!self->is_full && code != debug)
    add_tables (self, code, SHT_SYMTAB);
  if (!self->is_full
      && ((self->embedded = plb_elf_file_open_embedded (debug)) != NULL
          || (self->embedded = plb_elf_file_open_embedded (code)) != NULL))
    add_tables (self, self->embedded->elf, SHT_SYMTAB);
  add_tables (self, code, SHT_DYNSYM);
  settle (self);

  if (code != NULL)
    plb_plt_foreach (code, add_plt_entry, (gpointer[]){ self, entries });
  g_array_append_vals (self->names, entries->data, entries->len);
  return settle (self);
}

PlbNames *
plb_names_new_for_kallsyms (char *text)
{
  PlbNames *self = names_new (text);

  plb_kallsyms_parse (text, self->names);
  self->is_full = self->names->len > 0;
  return settle (self);
}

PlbNames *
plb_names_new_for_perf_map (char *text)
{
  PlbNames *self = names_new (text);

  plb_perf_map_parse (text, self->names);
  self->is_full = self->names->len > 0;
  return self;
}

const PlbName *
plb_names_find (PlbNames *self, guint64 address)
{
  return plb_spans_find (self->names, address);
}

gboolean
plb_names_are_full (PlbNames *self)
{
  return self->is_full;
}
