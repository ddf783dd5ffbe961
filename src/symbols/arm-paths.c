/* A rule for Arm code, 32-bit or 64-bit, from the code itself: follow it to a return, noting what it does to
 * the stack. 32-bit C, musl and the vdso have no unwind tables, and .ARM.exidx is wrong in prologues and
 * epilogues.
 *
 * Every path through a function returns with the same stack pointer, so any will do. A call may never come
 * back, and what follows is then data or another function; so paths with fewer calls are tried first, and
 * one that returns to a link register which a call has overwritten is dropped.
 *
 * A function that never returns is followed the other way: from its prologue to the place in question. */
#include "symbols/arm-decode.h"

#define MAX_STEPS 4096
#define MAX_STORES 24
#define MAX_FUNCTION_SIZE 16384
#define MAX_PROLOGUES 4
#define NO_GOAL (G_GUINT64_CONSTANT (1) << 62)
#define MAX_FRAME_SIZE (1 << 24)

/* In terms of the registers at the start: a sum, the word there, or with PLB_NO_REGISTER anything. */
typedef struct
{
  guint8 base;
  guint8 is_in_memory;
  gint32 offset;
} Value;

typedef struct
{
  const PlbAbi *abi;
  guint64 offset;
  gboolean is_thumb;
  guint if_then; /* the processor's ITSTATE */
  guint assumed; /* the condition that holds for this run of conditional instructions */
  Value registers[PLB_MAX_REGISTERS];
  guint n_stores;
  struct
  {
    Value address;
    Value value;
  } stores[MAX_STORES];
} Path;

typedef enum
{
  GOES_ON,
  HAS_CALLED,
  HAS_RETURNED,
  IS_LOST,
} Outcome;

static const Value unknown = { PLB_NO_REGISTER };

static Value
shift (Value value, gint32 amount)
{
  gint64 offset = (gint64) value.offset + amount;

  if (value.is_in_memory || value.base == PLB_NO_REGISTER || ABS (offset) > MAX_FRAME_SIZE)
    return unknown;
  return (Value){ value.base, FALSE, offset };
}

static Value
load (const Path *path, Value address)
{
  for (guint i = path->n_stores; i-- > 0;)
    if (path->stores[i].address.base == address.base && path->stores[i].address.offset == address.offset)
      return path->stores[i].value;
  if (address.base == PLB_NO_REGISTER || (address.base == path->abi->sp && address.offset < 0))
    return unknown;
  return (Value){ address.base, TRUE, address.offset };
}

static Outcome
transfer (Path *path, const PlbArmInstruction *instruction)
{
  Value sp = path->registers[path->abi->sp];
  Outcome outcome = GOES_ON;

  path->registers[path->abi->sp] = shift (sp, instruction->amount);
  for (guint i = 0; i < instruction->n_registers; i++)
    {
      Value address = shift (sp, instruction->slot + (gint32) (i * path->abi->word_size));
      guint number = instruction->registers[i];

      if (instruction->action == PLB_ARM_LOAD)
        {
          path->registers[number] = load (path, address);
          outcome = number == path->abi->pc ? HAS_RETURNED : outcome;
        }
      else if (path->n_stores < MAX_STORES && address.base != PLB_NO_REGISTER)
        {
          path->stores[path->n_stores].address = address;
          path->stores[path->n_stores++].value = path->registers[number];
        }
      else if (instruction->amount != 0)
        return IS_LOST;
    }
  return outcome;
}

/* Most instructions are not decoded, so only these can be trusted not to have changed unseen. */
static gboolean
points_to_frame (const Path *path, guint number)
{
  if (path->abi->word_size == 8)
    return number == PLB_A64_SP || number == PLB_A64_FP;
  return number == PLB_ARM_SP || number == PLB_THUMB_FP || number == PLB_ARM_FP;
}

static Outcome
execute (Path *path, const PlbArmInstruction *instruction)
{
  Value *registers = path->registers;

  switch (instruction->action)
    {
    case PLB_ARM_ADD:
      registers[instruction->destination] = points_to_frame (path, instruction->source)
                                                ? shift (registers[instruction->source], instruction->amount)
                                                : unknown;
      return GOES_ON;
    case PLB_ARM_OVERWRITE:
      registers[instruction->destination] = unknown;
      return GOES_ON;
    case PLB_ARM_LOAD:
    case PLB_ARM_STORE:
      return transfer (path, instruction);
    case PLB_ARM_CALL:
      registers[path->abi->link] = unknown;
      return HAS_CALLED;
    case PLB_ARM_BRANCH:
      path->offset += (gint64) instruction->amount - instruction->size;
      return GOES_ON;
    case PLB_ARM_JUMP:
      if (instruction->source == path->abi->pc && path->is_thumb)
        {
          path->offset += 2;
          path->is_thumb = FALSE;
          return GOES_ON;
        }
      /* A tail call, if the return address has just been popped. Otherwise it may be a switch. */
      if (instruction->source != path->abi->link && !registers[path->abi->link].is_in_memory)
        return IS_LOST;
      G_GNUC_FALLTHROUGH;
    case PLB_ARM_STUB:
      registers[path->abi->pc] = registers[path->abi->link];
      return HAS_RETURNED;
    case PLB_ARM_IF_THEN:
      path->if_then = instruction->amount;
      return GOES_ON;
    case PLB_ARM_DEAD_END:
      return IS_LOST;
    case PLB_ARM_OTHER:
    default:
      return GOES_ON;
    }
}

/* Takes one instruction. Where it may or may not run, the path without it joins @waiting. */
static Outcome
step (Path *path, const PlbCode *code, GQueue *waiting)
{
  PlbArmInstruction instruction = plb_arm_decode (code, path->offset, path->is_thumb);
  guint condition = instruction.condition;

  path->offset += instruction.size;
  if (path->if_then != 0)
    {
      condition = path->if_then >> 4;
      path->if_then = (path->if_then & 7) == 0 ? 0 : (path->if_then & 0xe0) | (path->if_then << 1 & 0x1f);
    }

  if (condition == PLB_ARM_ALWAYS)
    path->assumed = condition;
  else if (instruction.action == PLB_ARM_OTHER || condition == (path->assumed ^ 1))
    return GOES_ON;
  else if (condition != path->assumed)
    {
      Path *other = g_memdup2 (path, sizeof *path);

      other->assumed = condition == PLB_ARM_EITHER ? PLB_ARM_ALWAYS : condition ^ 1;
      path->assumed = condition == PLB_ARM_EITHER ? PLB_ARM_ALWAYS : condition;
      g_queue_push_head (waiting, other);
    }
  return execute (path, &instruction);
}

static gboolean
has_returned_well (const Path *path)
{
  Value sp = path->registers[path->abi->sp];
  Value pc = path->registers[path->abi->pc];

  return points_to_frame (path, sp.base) && !sp.is_in_memory && (sp.base != path->abi->sp || sp.offset >= 0)
         && (pc.is_in_memory || pc.base == path->abi->link);
}

/* Runs each path from @start until one is at @goal, or with NO_GOAL has returned to what can be a caller.
 * Returns: (transfer full) (nullable): that path */
static Path *
search (const PlbCode *code, guint64 start, guint64 goal, gboolean is_thumb, gboolean has_link)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  const PlbAbi *abi = plb_abi_get (code->machine);
  GQueue waiting = G_QUEUE_INIT;
  Path *path = g_new (Path, 1);

  *path = (Path){ abi, start, is_thumb, .assumed = PLB_ARM_ALWAYS };
  for (guint number = 0; number < abi->pc; number++)
    path->registers[number] = !has_link && number == abi->link ? unknown : (Value){ number };

  for (guint steps = 0; path != NULL && path->offset != goal; steps++)
    {
      gpointer key = GSIZE_TO_POINTER ((gsize) (path->offset << 4 | path->assumed));
      Outcome outcome
          = steps < MAX_STEPS && g_hash_table_add (seen, key) ? step (path, code, &waiting) : IS_LOST;

      if (outcome == HAS_RETURNED && goal == NO_GOAL && has_returned_well (path))
        break;
      if (outcome == GOES_ON || (outcome == HAS_CALLED && path->offset == goal))
        continue;
      if (outcome == HAS_CALLED)
        g_queue_push_tail (&waiting, path);
      else
        g_free (path);
      path = g_queue_pop_head (&waiting);
    }

  g_queue_clear_full (&waiting, g_free);
  return path;
}

static PlbPlace
to_place (Value value)
{
  return (PlbPlace){ .base = value.base, .is_in_memory = value.is_in_memory, .offset = value.offset };
}

static void
make_rule_from_return (const Path *path, PlbRule *rule)
{
  *rule = (PlbRule){ PLB_RULE_LIKELY };
  rule->cfa = to_place (path->registers[path->abi->sp]);
  rule->return_address = to_place (path->registers[path->abi->pc]);
  for (guint number = 0; number < path->abi->link; number++)
    if (path->registers[number].is_in_memory && points_to_frame (path, number) && number != path->abi->sp)
      plb_rule_save (rule, number, to_place (path->registers[number]));
}

static gboolean
make_rule_from_prologue (const Path *path, PlbRule *rule)
{
  const PlbAbi *abi = path->abi;
  guint base = abi->sp;
  gboolean has_return_address = FALSE;

  /* After alloca(), only a frame pointer leads back. */
  for (guint number = 0; number < abi->pc && path->registers[base].base != abi->sp; number++)
    if (points_to_frame (path, number))
      base = number;
  if (path->registers[base].base != abi->sp || path->registers[base].is_in_memory)
    return FALSE;

  *rule = (PlbRule){ PLB_RULE_LIKELY };
  rule->cfa = plb_place_sum (base, -path->registers[base].offset);
  for (guint i = path->n_stores; i-- > 0;)
    {
      Value value = path->stores[i].value;
      PlbPlace slot = plb_place_word (PLB_CFA, path->stores[i].address.offset);

      if (path->stores[i].address.base != abi->sp || value.is_in_memory || value.offset != 0)
        continue;
      if (value.base == abi->link)
        rule->return_address = slot;
      else if (value.base != abi->sp && points_to_frame (path, value.base))
        plb_rule_save (rule, value.base, slot);
      has_return_address |= value.base == abi->link;
    }
  return has_return_address;
}

static gboolean
grows_stack (const PlbCode *code, guint64 offset, gboolean is_thumb, guint *out_size)
{
  PlbArmInstruction instruction = plb_arm_decode (code, offset, is_thumb);
  guint sp = plb_abi_get (code->machine)->sp;

  *out_size = instruction.size;
  return instruction.amount < 0
         && (instruction.action == PLB_ARM_STORE
             || (instruction.action == PLB_ARM_ADD && instruction.destination == sp
                 && instruction.source == sp));
}

/* The prologue is the nearest run of instructions that grow the stack, save the link register and lead here.
 */
gboolean
plb_rule_from_arm_prologue (const PlbCode *code, guint64 offset, gboolean is_thumb, PlbRule *out_rule)
{
  guint unit = is_thumb ? 2 : 4;
  guint n_tried = 0;
  guint size;

  for (guint back = unit; back <= MIN (offset, MAX_FUNCTION_SIZE) && n_tried < MAX_PROLOGUES; back += unit)
    {
      guint64 start = offset - back;

      if (!grows_stack (code, start, is_thumb, &size)
          || (grows_stack (code, start - 4, is_thumb, &size) && size == 4)
          || (grows_stack (code, start - 2, is_thumb, &size) && size == 2))
        continue;

      g_autofree Path *path = search (code, start, offset, is_thumb, TRUE);

      n_tried++;
      if (path != NULL && make_rule_from_prologue (path, out_rule))
        return TRUE;
    }
  return FALSE;
}

gboolean
plb_rule_from_arm_code (const PlbCode *code, guint64 offset, gboolean is_thumb, gboolean is_caller,
                        PlbRule *out_rule)
{
  g_autofree Path *path = search (code, offset, NO_GOAL, is_thumb, !is_caller);

  if (path != NULL)
    make_rule_from_return (path, out_rule);
  return path != NULL;
}
