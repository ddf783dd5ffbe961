/* Linkers lay stubs out in many ways. But each stub jumps through a slot, and the slot's relocation has the
 * name, so the jump is all that is decoded. */
#include "symbols/plt.h"

#include "format/bytes.h"
#include "symbols/elf-file.h"
#include "symbols/spans.h"

typedef struct
{
  PlbSpan span; /* of the slot */
  const char *symbol;
  guint64 chooser;
} Slot;

/* Returns: the length of a jump at @code, which has the address @address, or 0 if there is none */
typedef gsize (*DecodeFunc) (const guint8 *code, gsize size, guint64 address, guint64 *out_slot);

static guint32
load_word (const guint8 *code, gsize size, gsize index)
{
  return size / 4 > index ? (guint32) plb_load_le (code + index * 4, 4) : 0;
}

/* [endbr64;] [bnd] jmp *slot(%rip) */
static gsize
decode_x86_64 (const guint8 *code, gsize size, guint64 address, guint64 *out_slot)
{
  gsize at = load_word (code, size, 0) == 0xfa1e0ff3 ? 4 : 0;

  at += at < size && code[at] == 0xf2;
  if (address % 8 != 0 || size < at + 6 || code[at] != 0xff || code[at + 1] != 0x25)
    return 0;
  *out_slot = address + at + 6 + (guint64) (gint32) load_word (code + at + 2, 4, 0);
  /* One that is bound lazily goes on with a push and a jump. */
  return at >= 4 || (size > at + 6 && code[at + 6] == 0x68) ? 16 : 8;
}

/* [bti c;] adrp x16, page; ldr x17, [x16, #offset]; add; [autia1716;] br x17 */
static gsize
decode_aarch64 (const guint8 *code, gsize size, guint64 address, guint64 *out_slot)
{
  gsize at = load_word (code, size, 0) == 0xd503245f;
  guint32 adrp = load_word (code, size, at);
  guint32 load = load_word (code, size, at + 1);
  guint64 pages = (adrp >> 3 & 0x1ffffc) | (adrp >> 29 & 3);

  if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
    return 0;
  *out_slot = (((address + at * 4) >> 12) + (pages ^ 0x100000) - 0x100000) * 4096
              + (guint64) (load >> 10 & 0xfff) * 8;
  return (at + 4 + (load_word (code, size, at + 3) == 0xd503219f)) * 4;
}

/* add ip, pc, #a; add ip, ip, #b…; ldr pc, [ip, #c]!    or    ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip]
 */
static gsize
decode_arm (const guint8 *code, gsize size, guint64 address, guint64 *out_slot)
{
  guint32 slot = (guint32) address + 8;
  guint32 word = load_word (code, size, 0);
  gsize at = 0;

  if (word == 0xe59fc004 && load_word (code, size, 1) == 0xe08cc00f)
    {
      *out_slot = slot + 4 + load_word (code, size, 3);
      return 16;
    }
  for (; at < 3 && (word & 0xfffff000) == (at == 0 ? 0xe28fc000 : 0xe28cc000);
       word = load_word (code, size, ++at))
    {
      guint rotation = (word >> 8 & 15) * 2;

      slot += (word & 255) >> rotation | (word & 255) << ((32 - rotation) & 31);
    }
  *out_slot = slot + (word & 0xfff);
  return at > 0 && (word & 0xfffff000) == 0xe5bcf000 ? (at + 1) * 4 : 0;
}

static gboolean
read_relocation (Elf_Data *data, int index, GElf_Rela *out)
{
  GElf_Rel plain;

  if (data->d_type == ELF_T_RELA)
    return gelf_getrela (data, index, out) != NULL;
  if (gelf_getrel (data, index, &plain) == NULL)
    return FALSE;
  *out = (GElf_Rela){ plain.r_offset, plain.r_info };
  return TRUE;
}

static void
add_slots (Elf *elf, Elf_Scn *section, const GElf_Shdr *header, guint64 chosen_type, GArray *slots)
{
  Elf_Data *data = plb_elf_read_section (section);
  Elf_Scn *table = elf_getscn (elf, header->sh_link);
  Elf_Data *symbols = plb_elf_read_section (table);
  GElf_Shdr table_header = { 0 };
  GElf_Rela relocation;

  gelf_getshdr (table, &table_header);
  for (int i = 0; data != NULL && read_relocation (data, i, &relocation); i++)
    {
      Slot slot = { { relocation.r_offset, relocation.r_offset + 1 }, NULL, (guint64) relocation.r_addend };
      int index = (int) GELF_R_SYM (relocation.r_info);
      GElf_Sym symbol;

      if (index > 0 && gelf_getsym (symbols, index, &symbol) != NULL)
        slot.symbol = elf_strptr (elf, table_header.sh_link, symbol.st_name);
      if (slot.symbol != NULL || GELF_R_TYPE (relocation.r_info) == chosen_type)
        g_array_append_val (slots, slot);
    }
}

static void
walk_stubs (Elf_Scn *section, DecodeFunc decode, GArray *slots, PlbPltFunc func, gpointer user_data)
{
  Elf_Data *data = plb_elf_read_section (section);
  GElf_Shdr header;

  if (data == NULL || gelf_getshdr (section, &header) == NULL)
    return;
  for (gsize at = 0; at < data->d_size;)
    {
      guint64 start = header.sh_addr + at;
      guint64 address = 0;
      gsize length = decode ((const guint8 *) data->d_buf + at, data->d_size - at, start, &address);
      const Slot *slot = length > 0 ? plb_spans_find (slots, address) : NULL;

      if (slot != NULL)
        func (start, start + length, slot->symbol, slot->chooser, user_data);
      at += slot != NULL ? length : 4;
    }
}

void
plb_plt_foreach (Elf *elf, PlbPltFunc func, gpointer user_data)
{
  static const char *const stub_sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
  static const struct
  {
    guint machine;
    DecodeFunc decode;
    guint64 chosen_type;
  } machines[] = {
    { EM_X86_64, decode_x86_64, R_X86_64_IRELATIVE },
    { EM_AARCH64, decode_aarch64, R_AARCH64_IRELATIVE },
    { EM_ARM, decode_arm, R_ARM_IRELATIVE },
  };
  g_autoptr (GArray) slots = g_array_new (FALSE, FALSE, sizeof (Slot));
  GElf_Ehdr file = { 0 };
  GElf_Shdr header;
  guint kind = 0;

  gelf_getehdr (elf, &file);
  while (kind < G_N_ELEMENTS (machines) && machines[kind].machine != file.e_machine)
    kind++;
  if (kind == G_N_ELEMENTS (machines))
    return;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    if (gelf_getshdr (section, &header) != NULL && (header.sh_flags & SHF_ALLOC) != 0
        && (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
      add_slots (elf, section, &header, machines[kind].chosen_type, slots);
  plb_spans_sort (slots);
  for (guint i = 0; i < G_N_ELEMENTS (stub_sections); i++)
    walk_stubs (plb_elf_find_section (elf, stub_sections[i]), machines[kind].decode, slots, func, user_data);
}
