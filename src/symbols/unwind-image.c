#include "symbols/unwind-image.h"

#include "symbols/elf-file.h"

/* The calls of a program's, or a dynamic linker's, entry code lie within this many bytes of its start. */
#define ENTRY_CODE_SIZE 96

/* Where .debug_frame may be. */
enum
{
  IN_CODE_FILE,
  IN_DEBUG_FILE,
  IN_EMBEDDED_FILE,
  N_FILES,
};

typedef struct
{
  guint64 key;
  PlbSite site;
} Entry;

struct PlbUnwindImage
{
  PlbCode code;
  guint64 entry_point;
  char *debug_path;
  PlbElfFile *files[N_FILES];
  Dwarf_CFI *eh_frame;
  /* Opening these unpacks all of a file's DWARF, so it waits until .eh_frame has failed. */
  gboolean has_opened_dwarf;
  Dwarf *dwarf[N_FILES];
  GHashTable *sites; /* Entry */
};

static void
free_entry (gpointer data)
{
  Entry *entry = data;

  for (guint i = 0; i < entry->site.n_rules; i++)
    g_free (entry->site.rules[i]);
  g_free (entry);
}

static gboolean
find_machine (const GElf_Ehdr *header, PlbMachine *out_machine)
{
  *out_machine = header->e_machine == EM_X86_64    ? PLB_MACHINE_X86_64
                 : header->e_machine == EM_AARCH64 ? PLB_MACHINE_AARCH64
                                                   : PLB_MACHINE_ARM;
  return (*out_machine != PLB_MACHINE_ARM || header->e_machine == EM_ARM)
         && header->e_ident[EI_DATA] == ELFDATA2LSB;
}

PlbUnwindImage *
plb_unwind_image_new (const PlbImageFiles *files)
{
  g_autoptr (PlbElfFile) file = plb_elf_file_open (files->code);
  GElf_Ehdr header;
  PlbCode code;

  if (file == NULL || gelf_getehdr (file->elf, &header) == NULL || !find_machine (&header, &code.machine))
    return NULL;
  plb_elf_file_close_fd (file);
  code.data = (const guint8 *) elf_rawfile (file->elf, &code.size);
  if (code.data == NULL)
    return NULL;

  PlbUnwindImage *self = g_new0 (PlbUnwindImage, 1);

  self->code = code;
  self->entry_point = code.machine == PLB_MACHINE_ARM ? header.e_entry & ~1u : header.e_entry;
  self->debug_path = g_strcmp0 (files->debug, files->code) != 0 ? g_strdup (files->debug) : NULL;
  self->eh_frame = dwarf_getcfi_elf (file->elf);
  self->files[IN_CODE_FILE] = g_steal_pointer (&file);
  self->sites = g_hash_table_new_full (g_int64_hash, g_int64_equal, free_entry, NULL);
  return self;
}

void
plb_unwind_image_free (PlbUnwindImage *self)
{
  g_hash_table_unref (self->sites);
  dwarf_cfi_end (self->eh_frame);
  for (int i = N_FILES - 1; i >= 0; i--)
    {
      dwarf_end (self->dwarf[i]);
      g_clear_pointer (&self->files[i], plb_elf_file_free);
    }
  g_free (self->debug_path);
  g_free (self);
}

const PlbCode *
plb_unwind_image_get_code (PlbUnwindImage *self)
{
  return &self->code;
}

static void
open_dwarf (PlbUnwindImage *self)
{
  self->has_opened_dwarf = TRUE;
  self->files[IN_DEBUG_FILE] = plb_elf_file_open (self->debug_path);
  plb_elf_file_close_fd (self->files[IN_DEBUG_FILE]);
  self->files[IN_EMBEDDED_FILE] = plb_elf_file_open_embedded (self->files[IN_CODE_FILE]->elf);

  for (guint i = 0; i < N_FILES; i++)
    if (self->files[i] != NULL
        && (plb_elf_find_section (self->files[i]->elf, ".debug_frame") != NULL
            || plb_elf_find_section (self->files[i]->elf, ".zdebug_frame") != NULL))
      self->dwarf[i] = dwarf_begin_elf (self->files[i]->elf, DWARF_C_READ, NULL);
}

static gboolean
find_in_cfi (PlbUnwindImage *self, guint64 address, PlbRule *out_rule)
{
  if (plb_rule_from_cfi (self->eh_frame, self->code.machine, address, out_rule))
    return TRUE;
  if (!self->has_opened_dwarf)
    open_dwarf (self);
  for (guint i = 0; i < N_FILES; i++)
    if (self->dwarf[i] != NULL
        && plb_rule_from_cfi (dwarf_getcfi (self->dwarf[i]), self->code.machine, address, out_rule))
      return TRUE;
  return FALSE;
}

static gboolean
is_in_stubs (Elf *elf, guint64 address)
{
  static const char *const names[] = { ".plt", ".iplt", ".plt.sec", ".plt.got" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      GElf_Shdr header;

      if (gelf_getshdr (plb_elf_find_section (elf, names[i]), &header) != NULL
          && address - header.sh_addr < header.sh_size)
        return TRUE;
    }
  return FALSE;
}

static void
add_rule (PlbSite *site, const PlbRule *rule)
{
  site->rules[site->n_rules++] = plb_rule_dup (rule);
}

/* A function that has not touched the stack. */
static void
add_stub_rule (PlbSite *site, const PlbAbi *abi)
{
  gboolean has_link = abi->link != PLB_NO_REGISTER;
  PlbRule rule = {
    .kind = PLB_RULE_LIKELY,
    .cfa = plb_place_sum (abi->sp, has_link ? 0 : abi->word_size),
    .return_address = has_link ? plb_place_sum (abi->link, 0) : plb_place_word (abi->sp, 0),
  };

  add_rule (site, &rule);
}

static void
add_code_rules (PlbUnwindImage *self, guint64 next, gboolean is_thumb, gboolean is_caller, PlbSite *site)
{
  PlbRule rule;

  if (!is_thumb && next % 4 != 0)
    return;

  gboolean returns = plb_rule_from_arm_code (&self->code, next, is_thumb, is_caller, &rule);

  if (returns)
    add_rule (site, &rule);
  /* What follows a call may belong to another function. */
  if ((is_caller || !returns) && plb_rule_from_arm_prologue (&self->code, next, is_thumb, &rule))
    add_rule (site, &rule);
}

/* Tables are right at every call. In between, .ARM.exidx is wrong in prologues and epilogues, and compilers'
 * DWARF in some epilogues. */
static void
add_arm_rules (PlbUnwindImage *self, guint64 next, guint64 address, PlbSiteKind kind, PlbSite *site)
{
  gboolean has_cfi = site->n_rules > 0;
  PlbRule from_table;
  gboolean has_table = !has_cfi && plb_rule_from_exidx (self->files[IN_CODE_FILE]->elf, address, &from_table);

  if (kind != PLB_SITE_INTERRUPTED)
    {
      if (has_table)
        add_rule (site, &from_table);
      else if (!has_cfi)
        add_code_rules (self, next, kind == PLB_SITE_THUMB_CALLER, TRUE, site);
      return;
    }

  gboolean is_thumb = plb_code_looks_like_thumb (&self->code, next);

  add_code_rules (self, next, is_thumb, FALSE, site);
  if (has_table)
    add_rule (site, &from_table);
  add_code_rules (self, next, !is_thumb, FALSE, site);
}

static void
fill_site (PlbUnwindImage *self, guint64 offset, PlbSiteKind kind, PlbSite *site)
{
  Elf *elf = self->files[IN_CODE_FILE]->elf;
  PlbMachine machine = self->code.machine;
  gboolean is_caller = kind != PLB_SITE_INTERRUPTED;
  guint64 next = offset + is_caller;
  guint64 address;
  PlbRule rule;

  site->follows_call = is_caller && plb_code_follows_call (&self->code, next, kind == PLB_SITE_THUMB_CALLER);
  if (!plb_elf_offset_to_address (elf, offset, &address))
    return;

  /* These two come before the tables. The AArch64 kernel's leave out the function that a signal interrupted,
   * and Clang 14's leave out epilogues. */
  if (plb_rule_from_system_call (&self->code, next, is_caller, &rule))
    {
      add_rule (site, &rule);
      return;
    }
  if (machine == PLB_MACHINE_AARCH64 && !is_caller && plb_code_is_at_return (&self->code, next))
    add_stub_rule (site, plb_abi_get (machine));

  if (find_in_cfi (self, address, &rule))
    add_rule (site, &rule);
  if (machine == PLB_MACHINE_ARM)
    add_arm_rules (self, next, address, kind, site);
  else if (machine == PLB_MACHINE_AARCH64 && site->n_rules == 0)
    add_code_rules (self, next, FALSE, is_caller, site);
  else if (site->n_rules == 0 && !is_caller && is_in_stubs (elf, address))
    add_stub_rule (site, plb_abi_get (machine));

  /* Entry code seldom has tables. Another function may lie this close to it, so other rules come first. */
  if (self->entry_point != 0 && address - self->entry_point < ENTRY_CODE_SIZE
      && (site->n_rules == 0 || site->rules[0]->kind == PLB_RULE_LIKELY))
    add_rule (site, &(PlbRule){ PLB_RULE_OUTERMOST });
}

const PlbSite *
plb_unwind_image_find_site (PlbUnwindImage *self, guint64 offset, PlbSiteKind kind)
{
  guint64 key = MIN (offset, self->code.size) << 2 | kind;
  Entry *entry = g_hash_table_lookup (self->sites, &key);

  if (entry == NULL)
    {
      entry = g_new0 (Entry, 1);
      entry->key = key;
      if (offset < self->code.size)
        fill_site (self, offset, kind, &entry->site);
      g_hash_table_add (self->sites, entry);
    }
  return &entry->site;
}
