/* How to get from one function's registers to its caller's. Every source of unwind information gives these.
 */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

#include "format/copies.h"

/* DWARF's numbers. */
enum
{
  PLB_X86_BP = 6,
  PLB_X86_SP = 7,
  PLB_X86_PC = 16,
  PLB_A64_FP = 29,
  PLB_A64_LR = 30,
  PLB_A64_SP = 31,
  PLB_A64_PC = 32,
  PLB_THUMB_FP = 7,
  PLB_ARM_FP = 11,
  PLB_ARM_IP = 12,
  PLB_ARM_SP = 13,
  PLB_ARM_LR = 14,
  PLB_ARM_PC = 15,
  PLB_CFA = PLB_MAX_REGISTERS, /* the caller's stack pointer, as the base of a place */
  PLB_NO_REGISTER,
};

typedef struct
{
  guint word_size;
  guint sp;
  guint pc;
  guint link; /* PLB_NO_REGISTER if calls push their return address */
} PlbAbi;

const PlbAbi *plb_abi_get (PlbMachine machine);

/* A value: @base + @offset or the result of @ops, or else the word at that address. */
typedef struct
{
  guint8 base;
  guint8 is_in_memory;
  guint8 target; /* among a rule's saved registers: the one that gets it */
  gint32 offset;
  guint32 n_ops;
  const Dwarf_Op *ops; /* nullable */
} PlbPlace;

typedef enum
{
  PLB_RULE_EXACT,     /* the compiler says so for this very instruction */
  PLB_RULE_LIKELY,    /* it holds unless the code is unusual, or is setting up or leaving its frame */
  PLB_RULE_GUESS,     /* it holds if the code keeps a frame pointer */
  PLB_RULE_SIGNAL,    /* exact, and the "caller" was interrupted, not calling */
  PLB_RULE_OUTERMOST, /* there is no caller */
} PlbRuleKind;

/* Registers that it does not name keep their values. */
typedef struct
{
  PlbRuleKind kind;
  guint n_saved;
  PlbPlace cfa;
  PlbPlace return_address;
  PlbPlace saved[PLB_MAX_REGISTERS];
} PlbRule;

static inline PlbPlace
plb_place_sum (guint base, gint32 offset)
{
  return (PlbPlace){ .base = base, .offset = offset };
}

static inline PlbPlace
plb_place_word (guint base, gint32 offset)
{
  return (PlbPlace){ .base = base, .offset = offset, .is_in_memory = TRUE };
}

/* Replaces what @self said of @target. */
void plb_rule_save (PlbRule *self, guint target, PlbPlace place);
/* Returns: (transfer full): a copy without the unused part, to be read only; for g_free() */
PlbRule *plb_rule_dup (const PlbRule *self);

typedef struct
{
  guint64 values[PLB_CFA + 1];
  guint64 known; /* a bit for each */
} PlbRegisters;

/* Makes the caller's registers, whose program counter is the return address as it was stored.
 * Returns: FALSE if that or the stack pointer is beyond @copy, or needs a register that is unknown */
gboolean plb_rule_apply (const PlbRule *self, const PlbStackCopy *copy, const PlbRegisters *callee,
                         PlbRegisters *out_caller);

/* The sources of rules. Each leaves @out_rule undefined when it has none. */

/* From .eh_frame or .debug_frame. The rule's expressions last as long as @cfi. */
gboolean plb_rule_from_cfi (Dwarf_CFI *cfi, PlbMachine machine, guint64 address, PlbRule *out_rule);
/* From .ARM.exidx and .ARM.extab. */
gboolean plb_rule_from_exidx (Elf *elf, guint64 address, PlbRule *out_rule);
