/* On Arm, the rules from following code and from .ARM.exidx are held against the compiler's own
 * DWARF, at every instruction of real code. */
#include "symbols/arm-decode.h"
#include "symbols/elf-file.h"

typedef struct
{
  PlbElfFile *file;
  Dwarf_CFI *cfi;
  PlbCode code;
  /* On AArch64, GCC's DWARF goes on naming a register's slot for a while after it is loaded. */
  gboolean is_restoring;
  guint n_instructions;
  guint n_followed;
  guint n_wrong;
  guint n_wrong_set;
  guint n_calls;
  guint n_from_prologue;
  guint n_in_table;
} Tally;

/* A place, with the frame's address filled in. */
static PlbPlace
settle (const PlbRule *rule, PlbPlace place)
{
  if (place.base == PLB_CFA)
    {
      place.base = rule->cfa.base;
      place.offset += rule->cfa.offset;
    }
  return place;
}

static PlbPlace
find_saved (const PlbRule *rule, guint number)
{
  for (guint i = 0; i < rule->n_saved; i++)
    if (rule->saved[i].target == number)
      return settle (rule, rule->saved[i]);
  return plb_place_sum (number, 0);
}

/* Where both the stack and frame pointers will do, the two may differ in their base. */
static gboolean
is_same_place (PlbPlace a, const PlbRule *of_a, PlbPlace b, const PlbRule *of_b)
{
  if (a.is_in_memory && b.is_in_memory)
    return a.offset - of_a->cfa.offset == b.offset - of_b->cfa.offset;
  return a.is_in_memory == b.is_in_memory && a.base == b.base;
}

static gboolean
agree (const PlbRule *a, const PlbRule *b, PlbMachine machine)
{
  guint fp = machine == PLB_MACHINE_ARM ? PLB_ARM_FP : PLB_A64_FP;

  return (a->cfa.base != b->cfa.base || a->cfa.offset == b->cfa.offset)
         && is_same_place (settle (a, a->return_address), a, settle (b, b->return_address), b)
         && is_same_place (find_saved (a, PLB_THUMB_FP), a, find_saved (b, PLB_THUMB_FP), b)
         && is_same_place (find_saved (a, fp), a, find_saved (b, fp), b);
}

/* Returns: the instruction's size */
static guint
check_instruction (Tally *tally, guint64 address, gboolean is_thumb)
{
  PlbMachine machine = tally->code.machine;
  guint64 offset = 0;
  PlbRule expected;
  PlbRule actual;

  g_assert_true (plb_elf_address_to_offset (tally->file->elf, address, &offset));

  PlbArmInstruction instruction = plb_arm_decode (&tally->code, offset, is_thumb);
  gboolean is_call = instruction.action == PLB_ARM_CALL;
  guint32 word = plb_code_read (&tally->code, offset);
  gboolean is_padding
      = is_thumb ? (word & 0xffff) == 0xbf00 || word == 0x8000f3af : word == 0xe320f000 || word == 0xd503201f;

  if (is_padding || !plb_rule_from_cfi (tally->cfi, machine, address, &expected))
    return instruction.size;

  tally->n_instructions++;
  tally->n_wrong_set
      += machine == PLB_MACHINE_ARM && plb_code_looks_like_thumb (&tally->code, offset) != is_thumb;
  if (plb_rule_from_arm_code (&tally->code, offset + (is_call ? instruction.size : 0), is_thumb, is_call,
                              &actual))
    {
      tally->n_followed++;
      if (tally->is_restoring ? actual.cfa.offset != expected.cfa.offset
                              : !agree (&actual, &expected, machine))
        {
          tally->n_wrong++;
          g_test_message ("at %#x", (guint) address);
        }
    }

  if (instruction.action == PLB_ARM_LOAD || instruction.action >= PLB_ARM_CALL)
    tally->is_restoring = machine == PLB_MACHINE_AARCH64 && instruction.action == PLB_ARM_LOAD;

  if (is_call && plb_rule_from_arm_prologue (&tally->code, offset + instruction.size, is_thumb, &actual))
    {
      tally->n_from_prologue++;
      g_assert_true (agree (&actual, &expected, machine));
    }

  tally->n_calls += is_call;
  if (is_call && plb_rule_from_exidx (tally->file->elf, address, &actual))
    {
      g_assert_true (plb_code_follows_call (&tally->code, offset + instruction.size, is_thumb));
      g_assert_true (agree (&actual, &expected, machine));
      tally->n_in_table++;
    }
  return instruction.size;
}

static int
compare_marks (gconstpointer a, gconstpointer b)
{
  return (int) (*(const guint64 *) a > *(const guint64 *) b) - (*(const guint64 *) a < *(const guint64 *) b);
}

/* Returns: (transfer full): where each kind of code starts, as address << 8 | 'a', 't' or 'x', or 'd' for
 * data */
static GArray *
dup_marks (Elf *elf)
{
  Elf_Scn *table = plb_elf_find_section (elf, ".symtab");
  size_t text = elf_ndxscn (plb_elf_find_section (elf, ".text"));
  GArray *marks = g_array_new (FALSE, FALSE, sizeof (guint64));
  GElf_Shdr header;
  GElf_Sym symbol;

  g_assert_nonnull (gelf_getshdr (table, &header));
  for (int i = 0; gelf_getsym (elf_getdata (table, NULL), i, &symbol) != NULL; i++)
    {
      const char *name = elf_strptr (elf, header.sh_link, symbol.st_name);

      if (name[0] == '$' && symbol.st_shndx == text)
        g_array_append_val (marks, (guint64){ symbol.st_value << 8 | (guchar) name[1] });
    }
  g_array_sort (marks, compare_marks);
  return marks;
}

static void
test_rules_agree_with_the_compilers (gconstpointer name)
{
  g_autoptr (PlbElfFile) file
      = plb_elf_file_open (g_test_get_filename (G_TEST_BUILT, "unit/unwind", name, NULL));
  Dwarf *dwarf = dwarf_begin_elf (file->elf, DWARF_C_READ, NULL);
  g_autoptr (GArray) marks = dup_marks (file->elf);
  gboolean is_32_bit = gelf_getclass (file->elf) == ELFCLASS32;
  Dwarf_CFI *eh_frame = dwarf_getcfi_elf (file->elf);
  Tally tally = { file,
                  is_32_bit ? dwarf_getcfi (dwarf) : eh_frame,
                  { is_32_bit ? PLB_MACHINE_ARM : PLB_MACHINE_AARCH64 } };

  tally.code.data = (const guint8 *) elf_rawfile (file->elf, &tally.code.size);
  for (guint i = 0; i + 1 < marks->len; i++)
    {
      const guint64 *mark = &g_array_index (marks, guint64, i);

      for (guint64 address = mark[0] >> 8; (mark[0] & 0xff) != 'd' && address < mark[1] >> 8;)
        address += check_instruction (&tally, address, (mark[0] & 0xff) == 't');
    }
  dwarf_cfi_end (eh_frame);
  dwarf_end (dwarf);

  g_test_message (
      "Of %u instructions, %u were followed to a return, %u wrongly; %u were taken for the other set",
      tally.n_instructions, tally.n_followed, tally.n_wrong, tally.n_wrong_set);
  g_assert_cmpuint (tally.n_instructions, >, 500);
  g_assert_cmpuint (tally.n_followed, >, tally.n_instructions * 0.97);
  /* It is GCC that is wrong there, between two instructions that free a large frame. */
  g_assert_cmpuint (tally.n_wrong, <, tally.n_instructions * 0.005);
  g_assert_cmpuint (tally.n_wrong_set, <, tally.n_instructions * 0.02);
  g_assert_cmpuint (tally.n_from_prologue, >, tally.n_calls * 0.9);
  g_assert_cmpuint (tally.n_in_table, ==, is_32_bit ? tally.n_calls : 0);
}

static void
test_any_bytes_can_be_followed (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  g_autofree guint32 *words = g_new (guint32, 256);
  PlbCode code = { PLB_MACHINE_ARM, (const guint8 *) words, 256 * 4 - 1 };
  guint n_found = 0;
  PlbRule rule;

  for (guint round = 0; round < 600; round++)
    {
      for (guint i = 0; i < 256; i++)
        words[i] = g_rand_int (random);
      code.machine = round % 3 == 2 ? PLB_MACHINE_AARCH64 : PLB_MACHINE_ARM;

      guint offset = g_rand_int_range (random, 0, 1100);
      gboolean is_thumb = round % 3 == 1;

      if (!plb_rule_from_arm_prologue (&code, offset, is_thumb, &rule)
          && !plb_rule_from_arm_code (&code, offset, is_thumb, TRUE, &rule))
        continue;
      /* A caller's link register is lost. */
      n_found++;
      g_assert_true (rule.return_address.is_in_memory);
    }
  g_assert_cmpuint (n_found, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/arm-rules/agree/thumb", "thumb.so", test_rules_agree_with_the_compilers);
  g_test_add_data_func ("/arm-rules/agree/arm", "arm.so", test_rules_agree_with_the_compilers);
  g_test_add_data_func ("/arm-rules/agree/unoptimized", "unoptimized.so",
                        test_rules_agree_with_the_compilers);
  g_test_add_data_func ("/arm-rules/agree/aarch64", "aarch64.so", test_rules_agree_with_the_compilers);
  g_test_add_func ("/arm-rules/any-bytes-can-be-followed", test_any_bytes_can_be_followed);
  return g_test_run ();
}
