#include "symbols/unwind-code.h"

#include "symbols/arm-decode.h"

#define THUMB_WINDOW 16    /* words */
#define PROLOGUE_WINDOW 32 /* instructions */
#define THREAD_EXIT (-1)

#define BYTES(text) text, sizeof text - 1

/* Each loads a system call's number, and then makes the call. */
static const struct
{
  PlbMachine machine;
  int context; /* where the interrupted registers are, from the stack pointer */
  const char *bytes;
  guint size;
} system_calls[] = {
  /* rt_sigreturn. The stack has a ucontext, which on Arm follows 128 bytes of siginfo. */
  { PLB_MACHINE_X86_64, 40, BYTES ("\x48\xc7\xc0\x0f\0\0\0\x0f\x05") },
  { PLB_MACHINE_X86_64, 40, BYTES ("\xb8\x0f\0\0\0\x0f\x05") },
  { PLB_MACHINE_AARCH64, 128 + 184, BYTES ("\x68\x11\x80\xd2\x01\0\0\xd4") },
  { PLB_MACHINE_ARM, 128 + 32, BYTES ("\xad\x70\xa0\xe3\0\0\0\xef") },
  { PLB_MACHINE_ARM, 128 + 32, BYTES ("\x4f\xf0\xad\x07\0\xdf") },
  { PLB_MACHINE_ARM, 128 + 32, BYTES ("\xad\x27\0\xdf") },
  /* sigreturn */
  { PLB_MACHINE_ARM, 32, BYTES ("\x77\x70\xa0\xe3\0\0\0\xef") },
  { PLB_MACHINE_ARM, 32, BYTES ("\x4f\xf0\x77\x07\0\xdf") },
  { PLB_MACHINE_ARM, 32, BYTES ("\x77\x27\0\xdf") },
  /* exit, in the clone() of C libraries whose tables do not say that it is outermost */
  { PLB_MACHINE_X86_64, THREAD_EXIT, BYTES ("\x89\xc7\x31\xc0\xb0\x3c\x0f\x05") },
  { PLB_MACHINE_AARCH64, THREAD_EXIT, BYTES ("\xa8\x0b\x80\xd2\x01\0\0\xd4") },
  { PLB_MACHINE_ARM, THREAD_EXIT, BYTES ("\x01\x70\xa0\xe3\0\0\0\xef") },
  { PLB_MACHINE_ARM, THREAD_EXIT, BYTES ("\x4f\xf0\x01\x07\0\xdf") },
  { PLB_MACHINE_ARM, THREAD_EXIT, BYTES ("\x01\x27\0\xdf") },
};

guint32
plb_code_read (const PlbCode *self, guint64 offset)
{
  guint32 word = 0;

  if (offset < self->size)
    memcpy (&word, self->data + offset, MIN (sizeof word, self->size - offset));
  return GUINT32_FROM_LE (word);
}

static gboolean
follows_x86_call (const PlbCode *self, guint64 offset)
{
  /* An indirect call has 2 to 7 bytes from its opcode on. */
  for (guint size = 2; size <= 7; size++)
    if ((plb_code_read (self, offset - size) & 0x38ff) == 0x10ff)
      return TRUE;
  return (plb_code_read (self, offset - 5) & 0xff) == 0xe8;
}

gboolean
plb_code_follows_call (const PlbCode *self, guint64 offset, gboolean is_thumb)
{
  if (self->machine == PLB_MACHINE_X86_64)
    return follows_x86_call (self, offset);
  if (offset % (is_thumb ? 2 : 4) != 0)
    return FALSE;

  for (guint size = is_thumb ? 2 : 4; size <= 4; size += 2)
    {
      PlbArmInstruction instruction = plb_arm_decode (self, offset - size, is_thumb);

      if (instruction.action == PLB_ARM_CALL && instruction.size == size)
        return TRUE;
    }
  return FALSE;
}

gboolean
plb_code_looks_like_thumb (const PlbCode *self, guint64 offset)
{
  guint n_like_arm = 0;

  if (offset % 4 != 0)
    return TRUE;
  /* Most Arm instructions are unconditional, or are NEON's. About one word in ten of Thumb starts so. */
  for (int i = -THUMB_WINDOW / 2; i < THUMB_WINDOW / 2; i++)
    {
      guint top = plb_code_read (self, offset + (gint64) i * 4) >> 24;

      n_like_arm += top >> 4 == PLB_ARM_ALWAYS || (top >= 0xf2 && top <= 0xf5);
    }
  return n_like_arm < THUMB_WINDOW / 2;
}

gboolean
plb_code_is_at_return (const PlbCode *self, guint64 offset)
{
  guint32 word = plb_code_read (self, offset);

  /* ret; retaa and retab; autiasp and autibsp */
  return word == 0xd65f03c0 || (word & ~0x400u) == 0xd65f0bff || (word & ~0x40u) == 0xd50323bf;
}

gboolean
plb_code_is_before_frame_setup (const PlbCode *self, guint64 offset)
{
  for (guint i = 0; i < PROLOGUE_WINDOW; i++)
    {
      PlbArmInstruction next = plb_arm_decode (self, offset + i * 4, FALSE);

      if (next.action == PLB_ARM_ADD && next.destination == PLB_A64_FP && next.source == PLB_A64_SP)
        return TRUE;
      if (next.action >= PLB_ARM_CALL)
        break;
    }
  return FALSE;
}

static gboolean
has_bytes (const PlbCode *code, guint64 offset, const char *bytes, guint size)
{
  return offset < code->size && code->size - offset >= size && memcmp (code->data + offset, bytes, size) == 0;
}

static void
make_signal_rule (PlbMachine machine, int context, PlbRule *rule)
{
  /* Arm's sigcontext has its registers in DWARF's order. */
  static const guint8 x86_order[] = { 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16 };
  const PlbAbi *abi = plb_abi_get (machine);

  rule->kind = PLB_RULE_SIGNAL;
  for (guint i = 0; i <= abi->pc; i++)
    {
      guint number = machine == PLB_MACHINE_X86_64 ? x86_order[i] : i;
      PlbPlace place = plb_place_word (abi->sp, context + i * abi->word_size);

      if (number == abi->pc)
        rule->return_address = place;
      else if (number == abi->sp)
        rule->cfa = place;
      else
        plb_rule_save (rule, number, place);
    }
}

gboolean
plb_rule_from_system_call (const PlbCode *code, guint64 offset, gboolean is_caller, PlbRule *out_rule)
{
  for (guint i = 0; i < G_N_ELEMENTS (system_calls); i++)
    {
      guint size = system_calls[i].size;
      int context = system_calls[i].context;
      gboolean is_there = FALSE;

      if (system_calls[i].machine != code->machine)
        continue;
      /* A sample can be at either instruction. */
      for (guint back = 0; back < (is_caller ? 1 : size); back++)
        is_there = is_there || has_bytes (code, offset - back, system_calls[i].bytes, size);
      if (!is_there || (context == THREAD_EXIT && !is_caller))
        continue;

      *out_rule = (PlbRule){ PLB_RULE_OUTERMOST };
      if (context != THREAD_EXIT)
        make_signal_rule (code->machine, context, out_rule);
      return TRUE;
    }
  return FALSE;
}
