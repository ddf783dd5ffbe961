#include "symbols/unwinder.h"

#include "symbols/image-kind.h"
#include "symbols/unwind-image.h"

#define MAX_DEPTH 1024

struct PlbUnwinder
{
  PlbCapture *capture;
  PlbLocator *locator;
  GCancellable *cancellable;
  GHashTable *images; /* PlbImage to PlbUnwindImage, or to NULL if it has no file */
};

typedef struct
{
  PlbUnwinder *unwinder;
  const PlbStackCopy *copy;
  const PlbAbi *abi;
  guint64 owner;
  gint64 time_ns;
} Walk;

/* One function on the stack. */
typedef struct
{
  PlbRegisters registers;
  guint64 address; /* as a PlbStack has it */
  gboolean is_caller;
  const PlbImage *image;
  const PlbSite *site; /* NULL without a file */
} Level;

/* A frame pointer points at the caller's and a return address, in that order. */
#define FRAME_RECORD(fp, start, word)                                                                        \
  {                                                                                                          \
    .kind = PLB_RULE_GUESS, .cfa = { fp, .offset = (start) + 2 * (word) },                                   \
    .return_address = { fp, TRUE, .offset = (start) + (word) }, .n_saved = 1,                                \
    .saved = { { fp, TRUE, fp, start } },                                                                    \
  }

static const struct
{
  PlbMachine machine;
  PlbRule rule;
} frame_records[] = {
  { PLB_MACHINE_X86_64, FRAME_RECORD (PLB_X86_BP, 0, 8) },
  { PLB_MACHINE_AARCH64, FRAME_RECORD (PLB_A64_FP, 0, 8) },
  { PLB_MACHINE_ARM, FRAME_RECORD (PLB_ARM_FP, 0, 4) },
  { PLB_MACHINE_ARM, FRAME_RECORD (PLB_ARM_FP, -4, 4) }, /* GCC's points at the return address */
  { PLB_MACHINE_ARM, FRAME_RECORD (PLB_THUMB_FP, 0, 4) },
};

static void
free_image (gpointer image)
{
  if (image != NULL)
    plb_unwind_image_free (image);
}

PlbUnwinder *
plb_unwinder_new (PlbCapture *capture, PlbLocator *locator, GCancellable *cancellable)
{
  PlbUnwinder *self = g_new0 (PlbUnwinder, 1);

  *self
      = (PlbUnwinder){ capture, locator, cancellable, g_hash_table_new_full (NULL, NULL, NULL, free_image) };
  return self;
}

void
plb_unwinder_free (PlbUnwinder *self)
{
  g_hash_table_unref (self->images);
  g_free (self);
}

static PlbUnwindImage *
open_image (PlbUnwinder *self, const PlbImage *image)
{
  gpointer opened = NULL;

  if (image != NULL && !g_hash_table_lookup_extended (self->images, image, NULL, &opened))
    {
      opened = plb_unwind_image_new (plb_locator_find (self->locator, image, self->cancellable));
      g_hash_table_insert (self->images, (gpointer) image, opened);
    }
  return opened;
}

static PlbFrame
resolve (const Walk *walk, guint64 address)
{
  return plb_capture_resolve_frame (walk->unwinder->capture, walk->owner, walk->time_ns, address);
}

/* Pointer authentication signs a return address in the bits above the kernel's address size, which the
 * capture does not have. Only the right size leaves an address that is mapped. */
static PlbFrame
resolve_signed (const Walk *walk, guint64 *address)
{
  static const guint address_sizes[] = { 48, 47, 42, 39, 36 };
  PlbFrame frame = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (address_sizes) && frame.image == NULL; i++)
    {
      *address &= (1ull << address_sizes[i]) - 1;
      frame = resolve (walk, *address);
    }
  return frame;
}

/* Finds the code that @level's program counter is in. Returns: whether it is in any */
static gboolean
place_level (const Walk *walk, Level *level, gboolean is_caller)
{
  PlbMachine machine = walk->copy->machine;
  guint64 pc = level->registers.values[walk->abi->pc];
  guint thumb_bit = machine == PLB_MACHINE_ARM ? pc & 1 : 0;
  PlbSiteKind kind = !is_caller ? PLB_SITE_INTERRUPTED : thumb_bit ? PLB_SITE_THUMB_CALLER : PLB_SITE_CALLER;

  level->is_caller = is_caller;
  level->address = pc - thumb_bit - is_caller;

  PlbFrame frame = machine == PLB_MACHINE_AARCH64 && is_caller ? resolve_signed (walk, &level->address)
                                                               : resolve (walk, level->address);
  PlbUnwindImage *opened = open_image (walk->unwinder, frame.image);

  level->image = frame.image;
  level->site = NULL;
  if (opened != NULL && plb_unwind_image_get_code (opened)->machine == machine)
    level->site = plb_unwind_image_find_site (opened, frame.offset, kind);
  return frame.image != NULL;
}

static gboolean
has_rule (const Level *level, PlbRuleKind kind)
{
  return level->site != NULL && level->site->n_rules > 0 && level->site->rules[0]->kind == kind;
}

/* Stacks grow down, so a caller is above its callee. That ends every loop but those of signal frames. */
static gboolean
has_risen (const Walk *walk, const Level *callee, const Level *caller)
{
  guint64 before = callee->registers.values[walk->abi->sp];
  guint64 after = caller->registers.values[walk->abi->sp];
  /* A lost stack pointer is taken to be just above the frame record. */
  gboolean is_found_again = (~callee->registers.known & caller->registers.known) >> walk->abi->sp & 1;

  return after > before || (after == before && (!callee->is_caller || is_found_again));
}

typedef enum
{
  STEP_TAKEN,
  STEP_AT_ROOT,
  STEP_FAILED,
} Step;

/* A wrong frame is worse than a missing one, so what the rule gives must be able to be a caller. */
static Step
try_rule (const Walk *walk, const PlbRule *rule, const Level *callee, Level *caller)
{
  if (rule->kind == PLB_RULE_OUTERMOST)
    return STEP_AT_ROOT;
  if (!plb_rule_apply (rule, walk->copy, &callee->registers, &caller->registers))
    return STEP_FAILED;
  if (rule->kind == PLB_RULE_SIGNAL)
    return place_level (walk, caller, FALSE) ? STEP_TAKEN : STEP_FAILED;
  if (caller->registers.values[walk->abi->pc] == 0)
    return rule->kind != PLB_RULE_GUESS && callee->is_caller ? STEP_AT_ROOT : STEP_FAILED;
  if (!has_risen (walk, callee, caller) || !place_level (walk, caller, TRUE))
    return STEP_FAILED;

  gboolean is_credible = (rule->kind == PLB_RULE_EXACT && callee->is_caller) || caller->site == NULL
                         || caller->site->follows_call || has_rule (caller, PLB_RULE_SIGNAL);

  return is_credible ? STEP_TAKEN : STEP_FAILED;
}

/* A leaf may have no frame record, and its caller is then only in the link register. */
static void
add_link (const Walk *walk, const Level *callee, const Level *caller, GArray *frames)
{
  if (callee->is_caller || walk->abi->link == PLB_NO_REGISTER)
    return;

  Level link = *callee;

  link.registers.values[walk->abi->pc] = callee->registers.values[walk->abi->link];
  if (place_level (walk, &link, TRUE) && link.address != caller->address)
    g_array_append_vals (frames, (guint64[]){ PLB_FRAME_LINK, link.address }, 2);
}

static Step
step (const Walk *walk, const Level *callee, Level *caller, GArray *frames)
{
  Step result = STEP_FAILED;
  guint n_rules = callee->site != NULL ? callee->site->n_rules : 0;

  for (guint i = 0; i < n_rules && result == STEP_FAILED; i++)
    result = try_rule (walk, callee->site->rules[i], callee, caller);
  /* Where a rule had what it needs and failed, a frame pointer would only skip functions. */
  if (result != STEP_FAILED || (n_rules > 0 && callee->registers.known >> walk->abi->sp & 1))
    return result;

  for (guint i = 0; i < G_N_ELEMENTS (frame_records) && result == STEP_FAILED; i++)
    if (frame_records[i].machine == walk->copy->machine)
      result = try_rule (walk, &frame_records[i].rule, callee, caller);
  if (result == STEP_TAKEN)
    add_link (walk, callee, caller, frames);
  return result;
}

gboolean
plb_unwinder_unwind (PlbUnwinder *self, const PlbStackCopy *copy, guint64 owner, gint64 time_ns,
                     GArray *frames)
{
  Walk walk = { self, copy, plb_abi_get (copy->machine), owner, time_ns };
  Level levels[2] = { { .registers.known = (2ull << walk.abi->pc) - 1 } };
  gboolean lacks_image = FALSE;
  Step result = STEP_TAKEN;

  memcpy (levels[0].registers.values, copy->registers, sizeof copy->registers);
  place_level (&walk, &levels[0], FALSE);

  for (guint depth = 0; depth < MAX_DEPTH && result == STEP_TAKEN; depth++)
    {
      const Level *level = &levels[depth % 2];
      /* A signal handler returns to the start of its trampoline, which no call precedes. */
      guint64 address = level->address + (level->is_caller && has_rule (level, PLB_RULE_SIGNAL));

      g_array_append_val (frames, address);
      /* A file may yet turn up. Until then its frame pointers cannot be trusted. */
      lacks_image = level->site == NULL && level->image != NULL
                    && plb_image_get_kind (level->image) == PLB_IMAGE_KIND_FILE;
      result = lacks_image ? STEP_FAILED : step (&walk, level, &levels[(depth + 1) % 2], frames);
    }

  if (result != STEP_AT_ROOT)
    g_array_append_val (frames, (guint64){ PLB_FRAME_CUT_OFF });
  return !lacks_image;
}

PlbReturnPlace
plb_unwinder_find_return (PlbUnwinder *self, PlbFrame frame)
{
  PlbUnwindImage *image = open_image (self, frame.image);
  const PlbCode *code = image != NULL ? plb_unwind_image_get_code (image) : NULL;

  if (code == NULL || code->machine == PLB_MACHINE_X86_64)
    return PLB_RETURN_UNKNOWN;
  /* The offset of a call's last byte stands for a caller, whose link register that call overwrote. */
  if (frame.offset % 2 != 0)
    return PLB_RETURN_SAVED;

  const PlbSite *site = plb_unwind_image_find_site (image, frame.offset, PLB_SITE_INTERRUPTED);

  if (site->n_rules == 0)
    return PLB_RETURN_UNKNOWN;

  const PlbRule *rule = site->rules[0];

  if (rule->kind == PLB_RULE_OUTERMOST || rule->kind == PLB_RULE_SIGNAL)
    return PLB_RETURN_SAVED;
  if (rule->return_address.base == plb_abi_get (code->machine)->link && !rule->return_address.is_in_memory)
    return PLB_RETURN_IN_LINK_REGISTER;
  /* Saving it is not enough: the chain of frame pointers lacks it until the frame pointer is set. */
  if (code->machine == PLB_MACHINE_AARCH64 && plb_code_is_before_frame_setup (code, frame.offset))
    return PLB_RETURN_IN_LINK_REGISTER;
  return PLB_RETURN_SAVED;
}
