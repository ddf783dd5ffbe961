/* AArch64's part of arm-decode.h. Only the frame pointer and the link register are followed to the stack. */
#include "symbols/arm-decode.h"

#define bits plb_arm_bits

static gboolean
is_followed (guint number)
{
  return number == PLB_A64_FP || number == PLB_A64_LR;
}

static void
branch (PlbArmInstruction *self, guint condition, guint32 words, guint width)
{
  self->action = PLB_ARM_BRANCH;
  self->condition = condition;
  self->amount = plb_arm_extend (words, width) * 4;
}

static void
add (PlbArmInstruction *self, guint destination, guint source, gint32 amount)
{
  self->action = PLB_ARM_ADD;
  self->destination = destination;
  self->source = source;
  self->amount = amount;
}

/* A load or store at sp, of one register or a pair. The mode is 1 for post-index and 3 for pre-index. */
static void
transfer (PlbArmInstruction *self, guint32 word, guint n_registers, gboolean is_general, guint mode,
          gint32 distance)
{
  guint first = bits (word, 4, 0);
  guint last = n_registers == 2 ? bits (word, 14, 10) : first;
  gint32 amount = mode % 2 == 1 ? distance : 0;

  add (self, PLB_A64_SP, PLB_A64_SP, amount);
  /* Here, 31 is the zero register. */
  if (!is_general || (!is_followed (first) && !is_followed (last)) || first == 31 || last == 31)
    return;
  self->action = bits (word, 22, 22) ? PLB_ARM_LOAD : PLB_ARM_STORE;
  self->slot = mode == 1 ? 0 : distance;
  self->n_registers = n_registers;
  self->registers[0] = first;
  self->registers[1] = last;
}

static void
decode_jump (PlbArmInstruction *self, guint32 word)
{
  guint kind = bits (word, 23, 21);
  guint target = bits (word, 9, 5);

  self->action = kind == 1 ? PLB_ARM_CALL : PLB_ARM_JUMP;
  self->source = kind == 2 && target == 31 ? PLB_A64_LR : target; /* retaa, retab */
  if (kind == 0 && (target == 16 || target == 17))
    self->action = PLB_ARM_STUB;
}

void
plb_a64_decode (PlbArmInstruction *self, guint32 word)
{
  guint rd = bits (word, 4, 0);
  guint size = bits (word, 31, 30);
  gboolean is_vector = bits (word, 26, 26);

  if ((word & 0xbf800000) == 0x91000000) /* add, sub */
    add (self, rd, bits (word, 9, 5),
         (gint32) (bits (word, 21, 10) << 12 * bits (word, 22, 22)) * (bits (word, 30, 30) ? -1 : 1));
  else if ((word & 0xbfe00000) == 0x8b200000 || (word & 0xff800000) == 0x92000000
           || (word & 0xffe0f800) == 0x04205000) /* the same with a register; and; addvl */
    {
      self->action = PLB_ARM_OVERWRITE;
      self->destination = rd;
    }
  else if ((word & 0x3a0003e0) == 0x280003e0) /* ldp, stp */
    transfer (self, word, 2, size == 2 && !is_vector, bits (word, 24, 23),
              plb_arm_extend (bits (word, 21, 15), 7) * (4 << (is_vector ? size : size / 2)));
  else if ((word & 0x3b2007e0) == 0x380007e0) /* ldr and str that move sp */
    transfer (self, word, 1, size == 3 && !is_vector, bits (word, 11, 10),
              plb_arm_extend (bits (word, 20, 12), 9));
  else if ((word & 0xff8003e0) == 0xf90003e0) /* and those that do not */
    transfer (self, word, 1, TRUE, 2, (gint32) bits (word, 21, 10) * 8);
  else if (bits (word, 31, 26) == 0x05) /* b */
    branch (self, PLB_ARM_ALWAYS, bits (word, 25, 0), 26);
  else if (bits (word, 31, 26) == 0x25) /* bl */
    self->action = PLB_ARM_CALL;
  else if (bits (word, 31, 24) == 0x54 || bits (word, 30, 25) == 0x1a) /* b.cond, cbz, cbnz */
    branch (self, PLB_ARM_EITHER, bits (word, 23, 5), 19);
  else if (bits (word, 30, 25) == 0x1b) /* tbz, tbnz */
    branch (self, PLB_ARM_EITHER, bits (word, 18, 5), 14);
  else if (bits (word, 31, 25) == 0x6b) /* br, blr, ret */
    decode_jump (self, word);
  else if (bits (word, 31, 21) == 0x6a1 || bits (word, 31, 16) == 0) /* brk, udf */
    self->action = PLB_ARM_DEAD_END;
}
