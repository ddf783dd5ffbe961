/* Rules from DWARF call frame information, which libdw reads. */
#include <dwarf.h>
#include <stdlib.h>

#include "symbols/unwind-rule.h"

/* libdw gives every rule as an expression. The common ones become plain sums. */
static gboolean
to_place (const Dwarf_Op *ops, size_t n_ops, gboolean is_value, PlbPlace *out_place)
{
  if (ops[n_ops - 1].atom == DW_OP_stack_value)
    {
      is_value = TRUE;
      n_ops--;
    }

  gboolean is_from_cfa = ops[0].atom == DW_OP_call_frame_cfa;
  guint64 base = PLB_CFA;
  gint64 offset = 0;

  if (n_ops == 1 && (ops[0].atom == DW_OP_bregx || ops[0].atom == DW_OP_regx))
    {
      base = ops[0].number < PLB_MAX_REGISTERS ? ops[0].number : PLB_NO_REGISTER;
      offset = ops[0].number2;
      is_value = is_value || ops[0].atom == DW_OP_regx;
    }
  else if (n_ops == 2 && is_from_cfa && ops[1].atom == DW_OP_plus_uconst)
    offset = ops[1].number;
  else if (n_ops != 1 || !is_from_cfa)
    {
      *out_place = (PlbPlace){ PLB_NO_REGISTER, !is_value, .ops = ops, .n_ops = n_ops };
      return TRUE;
    }

  *out_place = is_value ? plb_place_sum (base, offset) : plb_place_word (base, offset);
  return offset == (gint32) offset;
}

static gboolean
convert (Dwarf_Frame *frame, const PlbAbi *abi, PlbRule *rule)
{
  bool is_signal = false;
  int return_column = dwarf_frame_info (frame, NULL, NULL, &is_signal);
  Dwarf_Op simple[3];
  Dwarf_Op *ops;
  size_t n_ops;

  rule->kind = is_signal ? PLB_RULE_SIGNAL : PLB_RULE_EXACT;
  rule->n_saved = 0;
  if (return_column < 0 || return_column >= PLB_MAX_REGISTERS || dwarf_frame_cfa (frame, &ops, &n_ops) != 0
      || n_ops == 0 || !to_place (ops, n_ops, TRUE, &rule->cfa))
    return FALSE;

  for (guint number = 0; number < PLB_MAX_REGISTERS; number++)
    {
      PlbPlace place = plb_place_sum (number, 0);

      if (dwarf_frame_register (frame, number, simple, &ops, &n_ops) != 0
          || (n_ops > 0 && !to_place (ops, n_ops, FALSE, &place)))
        return FALSE;

      /* "Undefined" counts only for the return address: libdw also says it of rbx, which calls preserve. */
      if (number == (guint) return_column)
        {
          rule->return_address = place;
          if (n_ops == 0 && ops != NULL)
            rule->kind = PLB_RULE_OUTERMOST;
        }
      else if (n_ops > 0 && number < abi->pc)
        plb_rule_save (rule, number, place);
    }
  return TRUE;
}

gboolean
plb_rule_from_cfi (Dwarf_CFI *cfi, PlbMachine machine, guint64 address, PlbRule *out_rule)
{
  Dwarf_Frame *frame = NULL;

  if (cfi == NULL || dwarf_cfi_addrframe (cfi, address, &frame) != 0)
    return FALSE;

  gboolean is_converted = convert (frame, plb_abi_get (machine), out_rule);

  free (frame);
  return is_converted;
}
