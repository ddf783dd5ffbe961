#include "symbols/unwind-rule.h"

#include <dwarf.h>

#define MAX_OPERANDS 16

typedef struct
{
  const PlbStackCopy *copy;
  const PlbAbi *abi;
  PlbRegisters registers;
} Context;

const PlbAbi *
plb_abi_get (PlbMachine machine)
{
  static const PlbAbi abis[] = {
    [PLB_MACHINE_X86_64] = { 8, PLB_X86_SP, PLB_X86_PC, PLB_NO_REGISTER },
    [PLB_MACHINE_AARCH64] = { 8, PLB_A64_SP, PLB_A64_PC, PLB_A64_LR },
    [PLB_MACHINE_ARM] = { 4, PLB_ARM_SP, PLB_ARM_PC, PLB_ARM_LR },
  };

  return &abis[machine];
}

void
plb_rule_save (PlbRule *self, guint target, PlbPlace place)
{
  guint i = 0;

  while (i < self->n_saved && self->saved[i].target != target)
    i++;
  place.target = target;
  self->saved[i] = place;
  self->n_saved = MAX (self->n_saved, i + 1);
}

PlbRule *
plb_rule_dup (const PlbRule *self)
{
  return g_memdup2 (self, offsetof (PlbRule, saved) + self->n_saved * sizeof (PlbPlace));
}

static gboolean
read_register (const Context *context, guint64 number, guint64 addend, guint64 *out_value)
{
  if (number > PLB_CFA || (context->registers.known >> number & 1) == 0)
    return FALSE;
  *out_value = context->registers.values[number] + addend;
  return TRUE;
}

static gboolean
read_word (const Context *context, guint64 address, guint64 *out_value)
{
  const PlbStackCopy *copy = context->copy;
  guint64 offset = address - copy->registers[context->abi->sp];
  guint64 word = 0;

  if (offset >= copy->size || copy->size - offset < context->abi->word_size)
    return FALSE;
  if (context->abi->word_size == 8)
    memcpy (&word, copy->data + offset, 8);
  else
    memcpy (&word, copy->data + offset, 4);
  *out_value = GUINT64_FROM_LE (word);
  return TRUE;
}

/* An operation that takes no operand and gives one. */
static gboolean
produce (const Context *context, const Dwarf_Op *op, guint64 *out_value)
{
  if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
    return read_register (context, op->atom - DW_OP_breg0, op->number, out_value);
  if (op->atom == DW_OP_bregx)
    return read_register (context, op->number, op->number2, out_value);
  if (op->atom == DW_OP_call_frame_cfa)
    return read_register (context, PLB_CFA, 0, out_value);

  gboolean is_literal = op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31;

  *out_value = is_literal ? (guint64) op->atom - DW_OP_lit0 : op->number;
  return is_literal || (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts);
}

static gboolean
combine (guint atom, guint64 *left, guint64 right)
{
  switch (atom)
    {
    case DW_OP_plus:
      *left += right;
      return TRUE;
    case DW_OP_minus:
      *left -= right;
      return TRUE;
    case DW_OP_mul:
      *left *= right;
      return TRUE;
    case DW_OP_and:
      *left &= right;
      return TRUE;
    case DW_OP_shl:
      *left = right < 64 ? *left << right : 0;
      return TRUE;
    case DW_OP_ge:
      *left = (gint64) *left >= (gint64) right;
      return TRUE;
    case DW_OP_drop:
      return TRUE;
    default:
      return FALSE;
    }
}

/* libdw parses expressions, but runs them only inside its own unwinder, which looks up each frame's rules
 * afresh. These are the operations of linkers' stubs, signal frames and realigned stacks. */
static gboolean
evaluate (const Context *context, const PlbPlace *place, guint64 *out_value)
{
  guint64 operands[MAX_OPERANDS];
  guint n = 0;

  for (const Dwarf_Op *op = place->ops; op < place->ops + place->n_ops; op++)
    if (n > 0 && op->atom == DW_OP_plus_uconst)
      operands[n - 1] += op->number;
    else if (n > 0 && op->atom == DW_OP_deref)
      {
        if (!read_word (context, operands[n - 1], &operands[n - 1]))
          return FALSE;
      }
    else if (n > 1 && combine (op->atom, &operands[n - 2], operands[n - 1]))
      n--;
    else if (n == MAX_OPERANDS || !produce (context, op, &operands[n++]))
      return FALSE;

  *out_value = n > 0 ? operands[n - 1] : 0;
  return n > 0;
}

static inline gboolean
locate (const Context *context, const PlbPlace *place, guint64 *out_value)
{
  if (place->ops != NULL)
    return evaluate (context, place, out_value);
  return read_register (context, place->base, (gint64) place->offset, out_value);
}

static gboolean
fetch (const Context *context, const PlbPlace *place, guint64 *out_value)
{
  return locate (context, place, out_value)
         && (!place->is_in_memory || read_word (context, *out_value, out_value));
}

static void
set (PlbRegisters *registers, guint number, guint64 value, gboolean is_known)
{
  registers->values[number] = value;
  registers->known = (registers->known & ~(1ull << number)) | (guint64) (is_known != FALSE) << number;
}

/* An AArch64 frame record can be anywhere in its frame, so stepping by it loses the stack pointer. But the
 * frame pointer is where the next function saved its caller's, which gives that function's frame. */
static gboolean
find_cfa_by_record (const PlbRule *self, const Context *context, guint64 *out_cfa)
{
  if (context->copy->machine != PLB_MACHINE_AARCH64 || context->registers.known >> PLB_A64_SP & 1)
    return FALSE;
  for (const PlbPlace *place = self->saved; place < self->saved + self->n_saved; place++)
    if (place->target == PLB_A64_FP && place->base == PLB_CFA && place->is_in_memory)
      return read_register (context, PLB_A64_FP, -(gint64) place->offset, out_cfa);
  return FALSE;
}

gboolean
plb_rule_apply (const PlbRule *self, const PlbStackCopy *copy, const PlbRegisters *callee,
                PlbRegisters *out_caller)
{
  const PlbAbi *abi = plb_abi_get (copy->machine);
  Context context = { copy, abi, *callee };
  guint64 cfa;
  guint64 pc;

  if (!fetch (&context, &self->cfa, &cfa) && !find_cfa_by_record (self, &context, &cfa))
    return FALSE;
  set (&context.registers, PLB_CFA, cfa, TRUE);
  if (!fetch (&context, &self->return_address, &pc))
    return FALSE;

  *out_caller = *callee;
  set (out_caller, abi->sp, cfa, self->kind != PLB_RULE_GUESS || copy->machine != PLB_MACHINE_AARCH64);
  set (out_caller, abi->pc, pc, TRUE);
  if (abi->link != PLB_NO_REGISTER)
    set (out_caller, abi->link, 0, FALSE);

  for (const PlbPlace *place = self->saved; place < self->saved + self->n_saved; place++)
    {
      guint64 value = 0;
      gboolean is_known = locate (&context, place, &value);

      /* An epilogue's rules go on naming the slots that it has popped. */
      if (is_known && place->is_in_memory && value < copy->registers[abi->sp])
        continue;
      is_known = is_known && (!place->is_in_memory || read_word (&context, value, &value));
      set (out_caller, place->target, value, is_known);
    }
  return TRUE;
}
