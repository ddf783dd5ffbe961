/* Made-up perf records, as kernels and processors that the tests cannot run would write them. */
#include "core/stacks.h"
#include "fixture.h"

#include <elf.h>

#define PID 70
#define KERNEL 0xffff800008001000
#define SIGNED(address) ((address) | UINT64_C (0x005a000000000000))
#define WORDS(...) (const uint64_t[]){ __VA_ARGS__ }, sizeof ((uint64_t[]){ __VA_ARGS__ }) / 8

static PlbSpaces spaces;
static PlbStacks stacks;
static PlbStackCopy copy;

static void
begin (Fixture *self, PlbCallStacks method, const char *arch)
{
  plb_stacks_clear (&stacks);
  plb_spaces_clear (&spaces);
  fixture_write (self, "proc/sys/kernel/perf_event_max_stack", "6\n");
  fixture_write (self, "proc/70/task/70/maps",
                 "1000-2000 r-xp 00005000 fe:01 12     /no such/pro\\012gram\n"
                 "2000-3000 rw-p 00000000 00:00 0      [heap]\n"
                 "4000-5000 rwxp 00000000 00:00 0 \n");
  plb_spaces_init (&spaces, &self->context);
  plb_stacks_init (&stacks, method, arch, &spaces);
}

static const char *
read_stack (const uint64_t *words, size_t count)
{
  static const char *const marks[] = { "cut", "copy", "link" };
  static char text[512];
  g_autofree void *body = g_memdup2 (words, count * 8);
  PlbTapRecord record = { .pid = PID, .tid = PID, .time_ns = T0, .body = body, .size = count * 8 };
  int length = 0;

  if (plb_stacks_read (&stacks, &record, &copy) == PLB_READ_NOTHING)
    return NULL;
  for (size_t i = 0; i < copy.sample.stack.depth && length < 400; i++)
    {
      uint64_t frame = copy.sample.stack.frames[i];

      length += frame >= PLB_FRAME_LINK ? g_snprintf (text + length, 32, " %s", marks[UINT64_MAX - frame])
                                        : g_snprintf (text + length, 32, " %" G_GINT64_MODIFIER "x", frame);
    }
  return text + 1;
}

static void
test_chains_are_cut_where_they_go_wrong (Fixture *self, gconstpointer unused)
{
  begin (self, PLB_STACKS_FP, "x86_64");

  g_assert_cmpstr (
      read_stack (WORDS (9, 6, PERF_CONTEXT_KERNEL, KERNEL, KERNEL + 8, PERF_CONTEXT_USER, 0x1010, 0x4021)),
      ==, "ffff800008001000 ffff800008001007 1010 4020");
  g_assert_cmpuint (copy.sample.weight, ==, 9);
  g_assert_cmpstr (read_stack (WORDS (1, 4, PERF_CONTEXT_USER, 0x1010, 0x2000, 0)), ==, "1010 1fff");
  g_assert_cmpstr (read_stack (WORDS (1, 5, PERF_CONTEXT_USER, 0x1010, 0x1021, 0x2800, 0x1031)), ==,
                   "1010 1020 cut");
  g_assert_cmpstr (read_stack (WORDS (1, 2, PERF_CONTEXT_USER, 0x1010)), ==, "1010 cut");
  g_assert_cmpstr (
      read_stack (WORDS (1, 7, PERF_CONTEXT_USER, 0x1010, 0x1021, 0x1021, 0x1021, 0x1021, 0x1021)), ==,
      "1010 1020 1020 1020 1020 1020 cut");
  g_assert_cmpuint (stacks.n_broken, ==, 1);
  g_assert_cmpuint (stacks.n_too_deep, ==, 1);
}

static void
test_authentication_and_thumb_bits_are_masked (Fixture *self, gconstpointer unused)
{
  begin (self, PLB_STACKS_FP, "aarch64");
  g_assert_cmpstr (read_stack (WORDS (1, 3, PERF_CONTEXT_USER, 0x1010, SIGNED (0x1034),
                                      PERF_SAMPLE_REGS_ABI_64, SIGNED (0x1024))),
                   ==, "1010 link 1023 1033");
  g_assert_cmpstr (read_stack (WORDS (1, 3, PERF_CONTEXT_USER, 0x1010, 0x1034, PERF_SAMPLE_REGS_ABI_64, 42)),
                   ==, "1010 1033");

  begin (self, PLB_STACKS_FP, "armv7");
  g_assert_cmpstr (
      read_stack (WORDS (1, 3, PERF_CONTEXT_USER, 0x1010, 0x1035, PERF_SAMPLE_REGS_ABI_32, 0x1025)), ==,
      "1010 link 1023 1033");
}

static void
test_registers_get_their_dwarf_numbers (Fixture *self, gconstpointer unused)
{
  static const struct
  {
    const char *arch;
    uint64_t abi;
    size_t n_given;
    PlbMachine machine;
    size_t pc, given_pc, sp, given_sp;
  } cases[] = {
    { "x86_64", PERF_SAMPLE_REGS_ABI_64, 17, PLB_MACHINE_X86_64, 16, 8, 7, 7 },
    { "aarch64", PERF_SAMPLE_REGS_ABI_64, 33, PLB_MACHINE_AARCH64, 32, 32, 31, 31 },
    { "aarch64", PERF_SAMPLE_REGS_ABI_32, 33, PLB_MACHINE_ARM, 15, 32, 13, 13 },
    { "armv7", PERF_SAMPLE_REGS_ABI_32, 16, PLB_MACHINE_ARM, 15, 15, 13, 13 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      uint64_t words[48] = { 1, 0, cases[i].abi };
      size_t count = 3;

      while (count < 3 + cases[i].n_given)
        words[count] = 0x1000 + count - 3, count++;
      words[count] = 16;
      words[count + 3] = 8;
      begin (self, PLB_STACKS_DWARF, cases[i].arch);

      g_autofree char *expected = g_strdup_printf ("%zx copy", 0x1000 + cases[i].given_pc);
      g_assert_cmpstr (read_stack (words, count + 4), ==, expected);
      g_assert_cmpint (copy.machine, ==, cases[i].machine);
      g_assert_cmpuint (copy.registers[cases[i].pc], ==, 0x1000 + cases[i].given_pc);
      g_assert_cmpuint (copy.registers[cases[i].sp], ==, 0x1000 + cases[i].given_sp);
      g_assert_cmpuint (copy.size, ==, 8);
      g_assert_null (read_stack (words, count - 1));
    }
}

static void
test_only_the_mappings_that_samples_need_are_told (Fixture *self, gconstpointer unused)
{
  begin (self, PLB_STACKS_NONE, "x86_64");

  g_assert_cmpstr (read_stack (WORDS (1, 2, PERF_CONTEXT_USER, 0x1010)), ==, "1010");
  read_stack (WORDS (1, 2, PERF_CONTEXT_USER, 0x1020));
  g_assert_cmpstr (fixture_mappings (self), ==, "1000+1000 5000 /no such/pro\ngram;");
  read_stack (WORDS (1, 2, PERF_CONTEXT_USER, 0x4000));
  g_assert_cmpstr (fixture_mappings (self), ==, "4000+1000 4000 /tmp/perf-70.map;");
}

/* The model has each page's offset in its file, or 0. */
static void
test_new_mappings_replace_what_they_cover (Fixture *self, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  uint64_t model[32];

  begin (self, PLB_STACKS_FP, "x86_64");
  for (int round = 0; round < 1000; round++)
    {
      uint64_t start = g_rand_int_range (rand, 0, 31);
      uint64_t length = g_rand_int_range (rand, 1, (int) MIN (32 - start, 8) + 1);
      uint64_t offset = start + g_rand_int_range (rand, 1, 4);
      uint64_t body[9] = { PID, start, length, offset, [8] = '/' };
      PlbTapRecord record = { PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, .pid = PID, .time_ns = T0,
                              .body = (const uint8_t *) body };

      if (round % 20 == 0)
        {
          plb_spaces_update (&spaces, &record);
          memset (model, 0, sizeof model);
        }
      record.type = PERF_RECORD_MMAP2;
      plb_spaces_update (&spaces, &record);
      for (uint64_t i = 0; i < length; i++)
        model[start + i] = offset + i;

      for (uint64_t page = 0; page < G_N_ELEMENTS (model); page++)
        {
          const PlbCodeRange *range = plb_spaces_use (&spaces, plb_spaces_get (&spaces, PID, T0), page);

          g_assert_cmpuint (range != NULL ? range->offset + page - range->start : 0, ==, model[page]);
        }
    }
}

typedef struct
{
  Elf32_Ehdr header;
  Elf32_Phdr segment;
  uint32_t notes[10];
} SmallElf;

static bool
read_elf (uint64_t offset, void *out, size_t size, void *elf)
{
  if (offset > sizeof (SmallElf) || size > sizeof (SmallElf) - offset)
    return false;
  memcpy (out, (uint8_t *) elf + offset, size);
  return true;
}

static void
test_build_id_is_found_and_damage_survived (void)
{
  const SmallElf whole = {
    .header = { .e_ident = ELFMAG "\1", .e_phoff = offsetof (SmallElf, segment), .e_phnum = 1 },
    .segment = { .p_type = PT_NOTE, .p_offset = offsetof (SmallElf, notes), .p_filesz = sizeof whole.notes },
    .notes = { 3, 1, NT_GNU_BUILD_ID, 0x6f47, 7, 4, 4, NT_GNU_BUILD_ID, 0x554e47, 0x0df0adba },
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  char id[PLB_BUILD_ID_SIZE];
  SmallElf elf = whole;

  g_assert_true (plb_build_id_read (read_elf, &elf, 0, id));
  g_assert_cmpstr (id, ==, "baadf00d");
  g_assert_false (plb_build_id_read (read_elf, &elf, 4, id));
  for (int round = 0; round < 5000; round++)
    {
      elf = round % 4 == 0 ? whole : elf;
      ((uint8_t *) &elf)[g_rand_int_range (rand, 0, sizeof elf)] = (uint8_t) g_rand_int (rand);
      plb_build_id_read (read_elf, &elf, 0, id);
      g_assert_cmpuint (strspn (id, "0123456789abcdef"), ==, strlen (id));
    }
}

static void
test_a_reused_number_is_another_owner (Fixture *self, gconstpointer unused)
{
  PlbOwners *owners = self->context.owners;

  fixture_write (self, "proc/5/task/5/comm", "shell\n");
  plb_owners_meet (owners, 5, 5, T0, T0);
  plb_owners_begin (owners, 6, 6, 5, T0 + 10);
  g_assert_cmpstr (plb_owners_get_name (owners, 6, 6, T0 + 10), ==, "shell");
  plb_owners_rename (owners, 6, 6, "make", T0 + 20);
  plb_owners_rename (owners, 6, 6, "shell", T0 + 15);

  uint32_t thread = plb_owners_get_thread (owners, 6, 6, T0 + 20);
  uint32_t process = plb_owners_get_process (owners, 6, T0 + 20);
  plb_owners_end (owners, 6, 6, T0 + 30);
  g_assert_cmpuint (plb_owners_get_thread (owners, 6, 6, T0 + 31), ==, thread);
  plb_owners_begin (owners, 6, 6, 5, T0 + 40);

  /* Another source, which lags, tells the first story again. */
  plb_owners_begin (owners, 6, 6, 5, T0 + 10);
  plb_owners_end (owners, 6, 6, T0 + 30);
  g_assert_cmpuint (plb_owners_get_thread (owners, 6, 6, T0 + 20), ==, thread);
  g_assert_cmpstr (plb_owners_get_name (owners, 6, 6, T0 + 20), ==, "make");
  g_assert_cmpuint (plb_owners_get_thread (owners, 6, 6, T0 + 40), !=, thread);
  g_assert_cmpuint (plb_owners_get_process (owners, 6, T0 + 40), !=, process);

  /* Forgetting the dead leaves the living as they were. */
  thread = plb_owners_get_thread (owners, 6, 6, T0 + 40);
  plb_owners_end (owners, 5, 5, T0 + 60 * PLB_SECOND);
  g_assert_cmpuint (plb_owners_get_thread (owners, 6, 6, T0 + 60 * PLB_SECOND), ==, thread);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/agent/stacks/chains-are-cut-where-they-go-wrong", test_chains_are_cut_where_they_go_wrong);
  fixture_add ("/agent/stacks/authentication-and-thumb-bits-are-masked",
               test_authentication_and_thumb_bits_are_masked);
  fixture_add ("/agent/stacks/registers-get-their-dwarf-numbers", test_registers_get_their_dwarf_numbers);
  fixture_add ("/agent/spaces/only-the-mappings-that-samples-need-are-told",
               test_only_the_mappings_that_samples_need_are_told);
  fixture_add ("/agent/spaces/new-mappings-replace-what-they-cover",
               test_new_mappings_replace_what_they_cover);
  g_test_add_func ("/agent/build-id/is-found-and-damage-survived",
                   test_build_id_is_found_and_damage_survived);
  fixture_add ("/agent/owners/a-reused-number-is-another-owner", test_a_reused_number_is_another_owner);
  return g_test_run ();
}
