/* What an Arm, Thumb or AArch64 instruction does to the stack and to the flow of control. */
#pragma once

#include "symbols/unwind-code.h"

#define PLB_ARM_ALWAYS 14
#define PLB_ARM_EITHER 16 /* a condition that has no bearing on the next instruction */

typedef enum
{
  PLB_ARM_OTHER,
  PLB_ARM_ADD,       /* destination = source + amount */
  PLB_ARM_OVERWRITE, /* destination = something else */
  PLB_ARM_LOAD,      /* registers, from sp + slot upwards; and then sp += amount */
  PLB_ARM_STORE,
  PLB_ARM_CALL,     /* this and the rest can change the flow */
  PLB_ARM_BRANCH,   /* by amount */
  PLB_ARM_JUMP,     /* to source's value */
  PLB_ARM_STUB,     /* a linker's jump to another image */
  PLB_ARM_IF_THEN,  /* amount holds its condition and mask */
  PLB_ARM_DEAD_END, /* a trap, a computed jump, or the end of the file */
} PlbArmAction;

typedef struct
{
  PlbArmAction action;
  guint size;
  guint condition;
  guint destination;
  guint source;
  gint32 amount;
  gint32 slot;
  guint n_registers;
  guint8 registers[16];
} PlbArmInstruction;

PlbArmInstruction plb_arm_decode (const PlbCode *code, guint64 offset, gboolean is_thumb);

/* For the decoders. */

void plb_a64_decode (PlbArmInstruction *self, guint32 word);

static inline guint32
plb_arm_bits (guint32 word, guint high, guint low)
{
  return word >> low & ((2u << (high - low)) - 1);
}

static inline gint32
plb_arm_extend (guint32 value, guint width)
{
  guint32 sign = 1u << (width - 1);

  return (gint32) ((value ^ sign) - sign);
}
