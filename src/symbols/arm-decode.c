#include "symbols/arm-decode.h"

#define bits plb_arm_bits

static guint32
rotate (guint32 value, guint right)
{
  return value >> right | value << (-right & 31);
}

static void
add (PlbArmInstruction *self, guint destination, guint source, guint32 amount, gboolean is_subtraction)
{
  self->action = PLB_ARM_ADD;
  if (destination == PLB_ARM_PC)
    self->action = amount == 0 ? PLB_ARM_JUMP : PLB_ARM_DEAD_END;
  self->destination = destination;
  self->source = source;
  self->amount = (gint32) (is_subtraction ? -amount : amount);
}

static void
overwrite (PlbArmInstruction *self, guint destination)
{
  self->action = destination == PLB_ARM_PC ? PLB_ARM_DEAD_END : PLB_ARM_OVERWRITE;
  self->destination = destination;
}

static void
branch (PlbArmInstruction *self, guint condition, gint32 amount)
{
  self->action = PLB_ARM_BRANCH;
  self->condition = condition;
  self->amount = amount;
}

static void
push_or_pop (PlbArmInstruction *self, gboolean is_pop, guint mask)
{
  self->action = is_pop ? PLB_ARM_LOAD : PLB_ARM_STORE;
  for (guint number = 0; number <= PLB_ARM_PC; number++)
    if (mask >> number & 1)
      self->registers[self->n_registers++] = number;
  self->amount = (gint32) self->n_registers * (is_pop ? 4 : -4);
  self->slot = MIN (self->amount, 0);
}

/* One register or a pair, at sp. @second is PLB_NO_REGISTER for none. */
static void
transfer (PlbArmInstruction *self, gboolean is_load, guint first, guint second, gint32 distance,
          gboolean is_indexed_first, gboolean is_upwards, gboolean writes_back)
{
  self->action = is_load ? PLB_ARM_LOAD : PLB_ARM_STORE;
  self->registers[self->n_registers++] = first;
  if (second <= PLB_ARM_PC)
    self->registers[self->n_registers++] = second;
  distance = is_upwards ? distance : -distance;
  self->slot = is_indexed_first ? distance : 0;
  self->amount = writes_back || !is_indexed_first ? distance : 0;
}

/* The encodings that Arm and Thumb-2 share, but for the condition. */
static gboolean
decode_shared (PlbArmInstruction *self, guint32 word)
{
  if ((word & 0x0fff0000) == 0x092d0000 || (word & 0x0fff0000) == 0x08bd0000) /* push, pop */
    push_or_pop (self, bits (word, 20, 20), bits (word, 15, 0));
  else if ((word & 0x0fbf0e00) == 0x0d2d0a00 || (word & 0x0fbf0e00) == 0x0cbd0a00) /* vpush, vpop */
    add (self, PLB_ARM_SP, PLB_ARM_SP, bits (word, 7, 0) * 4, !bits (word, 20, 20));
  return self->action != PLB_ARM_OTHER;
}

static void
decode_arm (PlbArmInstruction *self, guint32 word)
{
  guint rd = bits (word, 15, 12);
  guint rn = bits (word, 19, 16);
  gboolean p = bits (word, 24, 24);
  gboolean u = bits (word, 23, 23);
  gboolean w = bits (word, 21, 21);

  if (bits (word, 31, 28) == 15)
    {
      self->action = bits (word, 27, 25) == 5 ? PLB_ARM_CALL : PLB_ARM_OTHER; /* blx */
      return;
    }
  self->condition = bits (word, 31, 28);

  if (decode_shared (self, word))
    return;
  if (bits (word, 27, 24) == 0xa) /* b */
    branch (self, self->condition, 8 + plb_arm_extend (bits (word, 23, 0), 24) * 4);
  else if (bits (word, 27, 24) == 0xb || bits (word, 27, 4) == 0x12fff3) /* bl, blx */
    self->action = PLB_ARM_CALL;
  else if (bits (word, 27, 4) == 0x12fff1) /* bx */
    add (self, PLB_ARM_PC, bits (word, 3, 0), 0, FALSE);
  else if ((word & 0x0e4f0000) == 0x040d0000 && (!p || w)) /* ldr and str that move sp */
    transfer (self, bits (word, 20, 20), rd, PLB_NO_REGISTER, bits (word, 11, 0), p, u, w);
  else if ((word & 0x0e5f00d0) == 0x004d00d0) /* ldrd, strd */
    transfer (self, !bits (word, 5, 5), rd, rd + 1, bits (word, 11, 8) << 4 | bits (word, 3, 0), p, u, w);
  else if ((word & 0x0e5ff000) == 0x041cf000) /* ldr pc, [ip, ...] */
    self->action = PLB_ARM_STUB;
  else if ((word & 0x0c50f000) == 0x0410f000 || (word & 0x0e108000) == 0x08108000
           || (word & 0x0ff000f0) == 0x07f000f0) /* ldr pc, ldm with pc, udf */
    self->action
        = (word & 0x02000010) == 0x02000010 && bits (word, 27, 20) != 0x7f ? PLB_ARM_OTHER : PLB_ARM_DEAD_END;
  else if (bits (word, 27, 21) == 0x14 || bits (word, 27, 21) == 0x12) /* add, sub */
    add (self, rd, rn, rotate (bits (word, 7, 0), bits (word, 11, 8) * 2), !u);
  else if ((word & 0x0fef0ff0) == 0x01a00000) /* mov */
    add (self, rd, bits (word, 3, 0), 0, FALSE);
  else if (bits (word, 27, 26) == 0 && bits (word, 24, 23) != 2 && (word & 0x02000090) != 0x90)
    overwrite (self, rd); /* other arithmetic */
}

static guint32
expand_thumb_constant (guint32 code)
{
  static const guint32 patterns[] = { 1, 0x00010001, 0x01000100, 0x01010101 };

  if (code >> 10 == 0)
    return bits (code, 7, 0) * patterns[code >> 8];
  return rotate (0x80 | bits (code, 6, 0), code >> 7);
}

static void
decode_wide_branch (PlbArmInstruction *self, guint32 word)
{
  guint32 s = bits (word, 26, 26);
  guint32 j1 = bits (word, 13, 13);
  guint32 j2 = bits (word, 11, 11);
  guint32 low = bits (word, 10, 0);

  if (bits (word, 14, 14)) /* bl, blx */
    self->action = PLB_ARM_CALL;
  else if (bits (word, 12, 12))
    {
      guint32 high = s << 12 | !(j1 ^ s) << 11 | !(j2 ^ s) << 10 | bits (word, 25, 16);

      branch (self, PLB_ARM_ALWAYS, 4 + plb_arm_extend (high << 11 | low, 24) * 2);
    }
  else if (bits (word, 25, 22) < PLB_ARM_ALWAYS)
    {
      guint32 high = s << 8 | j2 << 7 | j1 << 6 | bits (word, 21, 16);

      branch (self, bits (word, 25, 22), 4 + plb_arm_extend (high << 11 | low, 20) * 2);
    }
  else if (bits (word, 26, 20) == 0x7f) /* udf */
    self->action = PLB_ARM_DEAD_END;
}

/* @word has the first halfword above the second. @next is the halfword after them. */
static void
decode_wide_thumb (PlbArmInstruction *self, guint32 word, guint32 next)
{
  guint rd = bits (word, 11, 8);
  guint rt = bits (word, 15, 12);
  guint rn = bits (word, 19, 16);
  guint32 constant = bits (word, 26, 26) << 11 | bits (word, 14, 12) << 8 | bits (word, 7, 0);

  if (bits (word, 31, 28) == 0xe && decode_shared (self, word))
    return;
  if ((word & 0xf8008000) == 0xf0008000)
    decode_wide_branch (self, word);
  else if ((word & 0xffffffe0) == 0xe8dff000) /* tbb, tbh: any case will do, so take the first */
    branch (self, PLB_ARM_ALWAYS, 4 + (bits (word, 4, 4) ? next : bits (next, 7, 0)) * 2);
  else if ((word & 0xfe4f0000) == 0xe84d0000 && (word & 0x01200000) != 0) /* ldrd, strd */
    transfer (self, bits (word, 20, 20), rt, rd, bits (word, 7, 0) * 4, bits (word, 24, 24),
              bits (word, 23, 23), bits (word, 21, 21));
  else if ((word & 0xffef0900) == 0xf84d0900) /* ldr and str that move sp */
    transfer (self, bits (word, 20, 20), rt, PLB_NO_REGISTER, bits (word, 7, 0), bits (word, 10, 10),
              bits (word, 9, 9), TRUE);
  else if ((word & 0xff70f000) == 0xf850f000) /* ldr pc */
    self->action = rn == PLB_ARM_IP ? PLB_ARM_STUB : PLB_ARM_DEAD_END;
  else if (rd == PLB_ARM_PC) /* the rest are comparisons then */
    return;
  else if ((word & 0xfbe08000) == 0xf1000000 || (word & 0xfbe08000) == 0xf1a00000) /* add, sub */
    add (self, rd, rn, expand_thumb_constant (constant), bits (word, 23, 23));
  else if ((word & 0xfbf08000) == 0xf2000000 || (word & 0xfbf08000) == 0xf2a00000) /* addw, subw */
    add (self, rd, rn, constant, bits (word, 23, 23));
  else if ((word & 0xfffff0f0) == 0xea4f0000) /* mov */
    add (self, rd, bits (word, 3, 0), 0, FALSE);
  else if (bits (word, 31, 27) == 0x1e || bits (word, 31, 25) == 0x75) /* other arithmetic */
    overwrite (self, rd);
}

static void
decode_narrow_thumb (PlbArmInstruction *self, guint32 half)
{
  guint any_rd = bits (half, 7, 7) << 3 | bits (half, 2, 0);
  guint low_rd = bits (half, 10, 8);
  guint byte = bits (half, 7, 0);

  if ((half & 0xf600) == 0xb400) /* push, pop */
    push_or_pop (self, bits (half, 11, 11),
                 byte | bits (half, 8, 8) << (bits (half, 11, 11) ? PLB_ARM_PC : PLB_ARM_LR));
  else if (half >> 8 == 0xb0) /* add sp, sub sp */
    add (self, PLB_ARM_SP, PLB_ARM_SP, bits (half, 6, 0) * 4, bits (half, 7, 7));
  else if (half >> 11 == 0x15) /* add rd, sp */
    add (self, low_rd, PLB_ARM_SP, byte * 4, FALSE);
  else if (half >> 12 == 0x3) /* adds, subs */
    add (self, low_rd, low_rd, byte, bits (half, 11, 11));
  else if (half >> 10 == 0x7) /* the same, from another register */
    add (self, bits (half, 2, 0), bits (half, 5, 3), bits (half, 8, 6), bits (half, 9, 9));
  else if (half >> 8 == 0x46) /* mov */
    add (self, any_rd, bits (half, 6, 3), 0, FALSE);
  else if (half >> 8 == 0x44) /* add a register */
    overwrite (self, any_rd);
  else if ((half & 0xff87) == 0x4700) /* bx */
    add (self, PLB_ARM_PC, bits (half, 6, 3), 0, FALSE);
  else if ((half & 0xff87) == 0x4780) /* blx */
    self->action = PLB_ARM_CALL;
  else if (half >> 8 == 0xde || half >> 8 == 0xbe) /* udf, bkpt */
    self->action = PLB_ARM_DEAD_END;
  else if (half >> 12 == 0xd && half >> 8 != 0xdf)
    branch (self, bits (half, 11, 8), 4 + plb_arm_extend (byte, 8) * 2);
  else if (half >> 11 == 0x1c)
    branch (self, PLB_ARM_ALWAYS, 4 + plb_arm_extend (bits (half, 10, 0), 11) * 2);
  else if ((half & 0xf500) == 0xb100) /* cbz, cbnz */
    branch (self, PLB_ARM_EITHER, 4 + (bits (half, 9, 9) << 6 | bits (half, 7, 3) << 1));
  else if (half >> 8 == 0xbf && bits (half, 3, 0) != 0)
    {
      self->action = PLB_ARM_IF_THEN;
      self->amount = byte;
    }
}

PlbArmInstruction
plb_arm_decode (const PlbCode *code, guint64 offset, gboolean is_thumb)
{
  guint32 word = plb_code_read (code, offset);
  guint32 half = bits (word, 15, 0);
  PlbArmInstruction self = { .size = is_thumb && half < 0xe800 ? 2 : 4, .condition = PLB_ARM_ALWAYS };

  if (offset >= code->size)
    self.action = PLB_ARM_DEAD_END;
  else if (code->machine == PLB_MACHINE_AARCH64)
    plb_a64_decode (&self, word);
  else if (!is_thumb)
    decode_arm (&self, word);
  else if (self.size == 4)
    decode_wide_thumb (&self, rotate (word, 16), bits (plb_code_read (code, offset + 4), 15, 0));
  else
    decode_narrow_thumb (&self, half);
  return self;
}
