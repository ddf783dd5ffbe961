/* From a sample's call chain, branches or registers to its stack. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perf/perf-private.h"

/* In a chain, these say whose the following addresses are. */
#define CONTEXT_KERNEL ((guint64) -128)
#define CONTEXT_USER ((guint64) -512)
#define CONTEXT_DEFERRED ((guint64) -640)
#define FIRST_CONTEXT ((guint64) -4095)

#define MODE_KERNEL 1
#define MODE_USER 2
#define ABI_64 2
#define DEFAULT_MAX_DEPTH 127

/* The kernel's numbers for registers. */
#define X86_SP 7
#define X86_PC 8
#define ARM_SP 13
#define ARM_PC 15
#define AARCH64_LINK 30
#define AARCH64_SP 31
#define AARCH64_PC 32
/* Those that perf asks for. */
#define X86_REGISTERS 0xff0fff
#define AARCH64_REGISTERS G_GUINT64_CONSTANT (0x1ffffffff)

typedef struct
{
  PlbPerf *perf;
  const PlbPerfSample *sample;
  PlbPerfProcess *process; /* nullable */
  guint64 *frames;
  gsize depth;
  /* From a return address to the call. simpleperf has done this. */
  guint64 mask;
  guint64 step;
} Walk;

static gboolean
find_register (const PlbPerfSample *sample, guint number, guint64 *out_value)
{
  guint64 mask = sample->stamp.event->registers;
  PlbCursor in = sample->registers;

  plb_take_items (&in, (guint64) __builtin_popcountll (mask & ((G_GUINT64_CONSTANT (1) << number) - 1)), 8);
  *out_value = (mask >> number & 1) != 0 ? plb_take_u64 (&in) : 0;
  return (mask >> number & 1) != 0 && !in.failed;
}

static void
add (Walk *walk, guint64 frame)
{
  if (walk->depth < PLB_PERF_MAX_FRAMES)
    walk->frames[walk->depth++] = frame;
}

/* Returns: whether it is in any code */
static gboolean
add_user_frame (Walk *walk, guint64 address)
{
  guint64 frame;
  gboolean is_code = plb_perf_find_frame (walk->perf, walk->process, address, &frame);

  add (walk, frame);
  return is_code;
}

/* Takes the addresses up to the next context. */
static PlbCursor
take_part (PlbCursor *chain)
{
  gsize size = 0;

  while (size < chain->left && plb_load_le64 (chain->at + size) < FIRST_CONTEXT)
    size += 8;
  return plb_take_items (chain, size, 1);
}

/* Returns: whether the user's part comes in a later record */
static gboolean
split_chain (const PlbPerfSample *sample, PlbCursor *out_kernel, PlbCursor *out_user)
{
  PlbCursor chain = sample->chain;
  guint64 context = sample->mode == MODE_KERNEL ? CONTEXT_KERNEL : CONTEXT_USER;

  while (context != CONTEXT_DEFERRED)
    {
      PlbCursor part = take_part (&chain);
      PlbCursor *out = context == CONTEXT_KERNEL ? out_kernel : context == CONTEXT_USER ? out_user : NULL;

      /* simpleperf repeats the context in place of an address that is wrong. */
      if (out != NULL && out->left == 0)
        *out = part;
      if (chain.left == 0)
        return FALSE;
      context = plb_take_u64 (&chain);
    }
  return TRUE;
}

/* The sample's own address is the more precise. It stands in for the chain's first. */
static void
add_kernel_frames (Walk *walk, PlbCursor part)
{
  gboolean is_first = TRUE;

  if (walk->sample->mode == MODE_KERNEL && walk->sample->ip != 0)
    {
      add (walk, plb_perf_get_kernel_frame (walk->perf, walk->sample->ip));
      plb_take_u64 (&part);
      is_first = FALSE;
    }
  for (; part.left > 0; is_first = FALSE)
    {
      guint64 address = plb_take_u64 (&part);

      if (address != 0)
        add (walk, plb_perf_get_kernel_frame (walk->perf, is_first ? address : address - walk->step));
    }
}

static void
add_link (Walk *walk)
{
  guint64 link;
  guint64 frame;

  if (g_str_equal (walk->perf->arch, "aarch64") && walk->sample->abi == ABI_64 && !walk->perf->is_simpleperf
      && find_register (walk->sample, AARCH64_LINK, &link)
      && plb_perf_find_frame (walk->perf, walk->process, (link & G_MAXUINT64 >> 16) - 1, &frame))
    {
      add (walk, PLB_FRAME_LINK);
      add (walk, frame);
    }
}

static void
add_callers (Walk *walk, PlbCursor part)
{
  gboolean is_cut = part.left == 0;

  if (walk->sample->abi != 0)
    add_link (walk);
  for (gboolean is_first = TRUE; part.left > 0; is_first = FALSE)
    {
      guint64 address = plb_take_u64 (&part);
      guint64 frame;

      /* Code without frame pointers leads the chain astray. A thread's first function returns to 0. */
      if (!plb_perf_find_frame (walk->perf, walk->process, (address & walk->mask) - walk->step, &frame))
        {
          is_cut = address != 0 || is_first;
          break;
        }
      add (walk, frame);
    }
  if (is_cut)
    add (walk, PLB_FRAME_CUT_OFF);
}

/* With "--call-graph lbr", each branch is a call that has not returned. */
static void
add_branches (Walk *walk, PlbCursor branches)
{
  while (branches.left > 0)
    {
      add_user_frame (walk, plb_take_u64 (&branches));
      plb_cursor_take (&branches, 16);
    }
}

/* A file that lacks its end does not name its machine, but each has its own set of registers. */
static gboolean
find_machine (const PlbPerf *perf, const PlbPerfSample *sample, PlbMachine *out_machine)
{
  guint64 mask = sample->stamp.event->registers;
  gboolean is_unknown = *perf->arch == '\0';

  if (g_str_equal (perf->arch, "x86_64") || (is_unknown && mask == X86_REGISTERS))
    {
      *out_machine = PLB_MACHINE_X86_64;
      return sample->abi == ABI_64;
    }
  *out_machine = sample->abi == ABI_64 ? PLB_MACHINE_AARCH64 : PLB_MACHINE_ARM;
  return g_str_equal (perf->arch, "aarch64") || g_str_equal (perf->arch, "armv7")
         || (is_unknown && (mask & AARCH64_REGISTERS) == AARCH64_REGISTERS);
}

/* Returns: whether it has those that unwinding begins with */
static gboolean
copy_registers (const PlbPerfSample *sample, PlbStackCopy *out, guint64 *out_pc)
{
  /* The kernel's numbers, in DWARF's order. */
  static const guint8 x86_numbers[] = { 0, 3, 2, 1, 4, 5, 6, X86_SP, 16, 17, 18, 19, 20, 21, 22, 23, X86_PC };
  guint64 sp;

  memset (out->registers, 0, sizeof out->registers);
  if (out->machine == PLB_MACHINE_X86_64)
    {
      for (guint i = 0; i < G_N_ELEMENTS (x86_numbers); i++)
        find_register (sample, x86_numbers[i], &out->registers[i]);
      return find_register (sample, X86_SP, &sp) && find_register (sample, X86_PC, out_pc);
    }
  if (out->machine == PLB_MACHINE_AARCH64)
    {
      for (guint i = 0; i <= AARCH64_PC; i++)
        find_register (sample, i, &out->registers[i]);
      return find_register (sample, AARCH64_SP, &sp) && find_register (sample, AARCH64_PC, out_pc);
    }

  /* A 64-bit kernel gives a 32-bit thread's program counter under its own number. */
  gboolean has_pc = find_register (sample, AARCH64_PC, out_pc) || find_register (sample, ARM_PC, out_pc);

  for (guint i = 0; i < ARM_PC; i++)
    if (find_register (sample, i, &out->registers[i]))
      out->registers[i] &= G_MAXUINT32;
  out->registers[ARM_PC] = *out_pc &= G_MAXUINT32;
  return has_pc && find_register (sample, ARM_SP, &sp);
}

static gboolean
add_copy (Walk *walk, PlbStackCopy *out)
{
  const PlbPerfSample *sample = walk->sample;
  guint64 pc;

  if (sample->abi == 0 || (sample->stamp.event->sample_type & PLB_HAS_STACK) == 0 || walk->process == NULL)
    return FALSE;
  if (!find_machine (walk->perf, sample, &out->machine) || !copy_registers (sample, out, &pc))
    {
      plb_builder_skip (walk->perf->builder, _ ("stack copies of machines that cannot be unwound"), 1);
      return FALSE;
    }

  out->n_kernel_frames = walk->depth;
  if (add_user_frame (walk, pc) && sample->stack.left > 0 && walk->depth < PLB_MAX_STACK_DEPTH)
    {
      out->data = sample->stack.at;
      out->size = MIN (sample->stack.left, PLB_MAX_COPY_SIZE);
      plb_perf_tell_mappings (walk->perf, walk->process, sample->stamp.time_ns);
    }
  add (walk, out->data != NULL ? PLB_FRAME_NOT_UNWOUND : PLB_FRAME_CUT_OFF);
  return TRUE;
}

static void
add_user_frames (Walk *walk, PlbCursor part, gboolean is_deferred)
{
  const PlbPerfSample *sample = walk->sample;
  const PlbPerfEvent *event = sample->stamp.event;
  gsize n_addresses = walk->depth + part.left / 8;
  gboolean has_part = part.left > 0;
  guint64 pc = plb_take_u64 (&part);

  if (sample->mode == MODE_USER && sample->ip != 0)
    pc = sample->ip;
  else if (!has_part && walk->depth == 0)
    {
      /* A guest's or a hypervisor's. */
      add (walk, plb_builder_get_frame (walk->perf->builder, 0, sample->ip));
      return;
    }

  if (pc != 0)
    add_user_frame (walk, pc);
  if (sample->branches.left > 0)
    add_branches (walk, sample->branches);
  else if (pc != 0 && (event->sample_type & PLB_HAS_CHAIN) != 0)
    add_callers (walk, part);

  gboolean is_full = !walk->perf->is_simpleperf
                     && n_addresses == (event->max_depth > 0 ? event->max_depth : DEFAULT_MAX_DEPTH);

  if ((is_deferred || is_full) && (walk->depth == 0 || walk->frames[walk->depth - 1] != PLB_FRAME_CUT_OFF))
    add (walk, PLB_FRAME_CUT_OFF);
}

void
plb_perf_read_stack (PlbPerf *self, const PlbPerfSample *sample, PlbPerfThread *thread, PlbStackCopy *out)
{
  gboolean is_arm = self->arch[0] == 'a' && !self->is_simpleperf;
  Walk walk = { self,
                sample,
                thread != NULL ? thread->process : NULL,
                self->frames,
                .mask = is_arm ? ~(guint64) 1 : G_MAXUINT64,
                .step = !self->is_simpleperf };
  PlbCursor kernel = { 0 };
  PlbCursor user = { 0 };
  gboolean is_deferred = split_chain (sample, &kernel, &user);

  out->data = NULL;
  out->size = 0;
  add_kernel_frames (&walk, kernel);
  if (user.left > 8 || !add_copy (&walk, out))
    add_user_frames (&walk, user, is_deferred);
  out->sample.stack = (PlbStack){ walk.frames, walk.depth };
}
