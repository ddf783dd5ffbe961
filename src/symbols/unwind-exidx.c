/* Rules from the tables of Arm's exception handling ABI (EHABI), which libdw does not read. They describe a
 * function's body only, not its prologue and epilogues. */
#include "symbols/elf-file.h"
#include "symbols/unwind-rule.h"

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define IS_COMPACT 0x80000000u
#define FINISH 0xb0
#define MAX_FRAME_SIZE (1 << 28)

/* Unwinding instructions are packed into words, the most significant byte first. */
typedef struct
{
  Elf *elf;
  guint32 address;
  guint32 word;
  guint bytes_left;
  guint words_left;
  gboolean is_broken;
} Reader;

static gboolean
read_word (Elf *elf, guint32 address, guint32 *out_word)
{
  size_t size = 0;
  const char *file = elf_rawfile (elf, &size);
  guint64 offset;

  if (file == NULL || !plb_elf_address_to_offset (elf, address, &offset) || offset > size
      || size - offset < 4)
    return FALSE;
  memcpy (out_word, file + offset, 4);
  *out_word = GUINT32_FROM_LE (*out_word);
  return TRUE;
}

/* Where the signed 31-bit offset in @word leads from @address. */
static guint32
follow (guint32 address, guint32 word)
{
  return address + ((word & ~IS_COMPACT) | (word << 1 & IS_COMPACT));
}

static gboolean
find_entry (Elf *elf, guint32 address, guint32 *out_entry)
{
  GElf_Phdr table;
  int index = 0;

  do
    if (gelf_getphdr (elf, index++, &table) == NULL)
      return FALSE;
  while (table.p_type != PT_ARM_EXIDX);

  guint32 low = 0;
  guint32 high = table.p_memsz / ENTRY_SIZE;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;
      guint32 entry = table.p_vaddr + middle * ENTRY_SIZE;
      guint32 word;

      if (!read_word (elf, entry, &word))
        return FALSE;
      if (follow (entry, word) <= address)
        low = middle + 1;
      else
        high = middle;
    }
  *out_entry = table.p_vaddr + (low - 1) * ENTRY_SIZE;
  return low > 0;
}

static gboolean
start_reading (Reader *reader, guint32 entry)
{
  reader->address = entry + 4;
  if (!read_word (reader->elf, reader->address, &reader->word) || reader->word == CANNOT_UNWIND)
    return FALSE;
  if ((reader->word & IS_COMPACT) == 0)
    {
      reader->address = follow (reader->address, reader->word);
      if (!read_word (reader->elf, reader->address, &reader->word))
        return FALSE;
    }

  if ((reader->word & IS_COMPACT) == 0)
    {
      /* A personality routine's address. Those of GCC and LLVM are followed by the usual instructions. */
      reader->address += 4;
      if (!read_word (reader->elf, reader->address, &reader->word))
        return FALSE;
      reader->words_left = reader->word >> 24;
      reader->bytes_left = 3;
      return TRUE;
    }

  guint model = reader->word >> 24 & 0x7f;

  reader->words_left = model == 0 ? 0 : reader->word >> 16 & 0xff;
  reader->bytes_left = model == 0 ? 3 : 2;
  return model <= 2;
}

static guint
next_byte (Reader *reader)
{
  if (reader->bytes_left == 0)
    {
      if (reader->words_left == 0)
        return FINISH;
      reader->words_left--;
      reader->bytes_left = 4;
      reader->address += 4;
      reader->is_broken |= !read_word (reader->elf, reader->address, &reader->word);
    }
  return reader->word >> 8 * --reader->bytes_left & 0xff;
}

/* Returns: the bytes that an instruction which restores no core register takes off the stack; 0 for any other
 */
static gint32
read_skip (Reader *reader, guint op)
{
  if (op < 0x80)
    return ((gint32) (op & 0x3f) * 4 + 4) * (op & 0x40 ? -1 : 1);
  if (op == 0xb2)
    {
      guint32 words = 0;

      for (guint shift = 0; shift <= 14; shift += 7)
        {
          guint byte = next_byte (reader);

          words |= (byte & 0x7f) << shift;
          if (byte < 0x80)
            return 0x204 + words * 4;
        }
    }
  /* Floating-point registers, which FSTMFDX saves with one word more than VPUSH. */
  if (op == 0xb3 || op == 0xc8 || op == 0xc9)
    return ((next_byte (reader) & 0xf) + 1) * 8 + (op == 0xb3 ? 4 : 0);
  if ((op & 0xf8) == 0xb8 || (op & 0xf8) == 0xd0)
    return ((op & 7) + 1) * 8 + (op < 0xc0 ? 4 : 0);
  return 0;
}

/* Returns: a bit for each core register that the instruction pops; 0 if it is unknown, or refuses to unwind
 */
static guint
read_pop (Reader *reader, guint op)
{
  if ((op & 0xf0) == 0x80)
    return (op & 0xf) << 12 | next_byte (reader) << 4;
  if ((op & 0xf0) == 0xa0)
    return ((2u << (op & 7)) - 1) << 4 | (op & 8 ? 1u << PLB_ARM_LR : 0);
  if (op == 0xb1)
    {
      guint mask = next_byte (reader);

      return mask < 0x10 ? mask : 0;
    }
  return 0;
}

static gboolean
interpret (Reader *reader, PlbPlace *registers)
{
  PlbPlace *sp = &registers[PLB_ARM_SP];

  for (guint op; (op = next_byte (reader)) != FINISH;)
    {
      if (sp->is_in_memory || ABS (sp->offset) > MAX_FRAME_SIZE)
        return FALSE;
      if ((op & 0xf0) == 0x90 && (op & 0xf) != PLB_ARM_SP && (op & 0xf) != PLB_ARM_PC)
        {
          *sp = registers[op & 0xf];
          continue;
        }

      gint32 skip = read_skip (reader, op);
      guint popped = skip == 0 ? read_pop (reader, op) : 0;
      PlbPlace slot = plb_place_word (sp->base, sp->offset);

      if (skip == 0 && popped == 0)
        return FALSE;
      sp->offset += skip + 4 * __builtin_popcount (popped);
      for (guint number = 0; number <= PLB_ARM_PC; number++)
        if (popped >> number & 1)
          {
            registers[number] = slot;
            slot.offset += 4;
          }
    }
  return !reader->is_broken;
}

gboolean
plb_rule_from_exidx (Elf *elf, guint64 address, PlbRule *out_rule)
{
  Reader reader = { elf };
  PlbPlace registers[PLB_ARM_PC + 1];
  guint32 entry;

  for (guint number = 0; number <= PLB_ARM_PC; number++)
    registers[number] = plb_place_sum (number, 0);
  if (!find_entry (elf, address, &entry) || !start_reading (&reader, entry)
      || !interpret (&reader, registers))
    return FALSE;

  /* Only a signal's frame holds both the link register and the program counter. */
  gboolean has_pc = registers[PLB_ARM_PC].is_in_memory;
  gboolean is_signal = has_pc && registers[PLB_ARM_LR].is_in_memory;

  out_rule->kind = is_signal ? PLB_RULE_SIGNAL : PLB_RULE_LIKELY;
  out_rule->n_saved = 0;
  out_rule->cfa = registers[PLB_ARM_SP];
  out_rule->return_address = registers[has_pc ? PLB_ARM_PC : PLB_ARM_LR];
  for (guint number = 0; number < (is_signal ? PLB_ARM_PC : PLB_ARM_SP); number++)
    if (registers[number].is_in_memory)
      plb_rule_save (out_rule, number, registers[number]);
  return TRUE;
}
