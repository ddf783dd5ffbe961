#include "core/stacks.h"

#include <stdlib.h>

#define DEFAULT_MAX_DEPTH 127
/* A record holds no more addresses than this; then there are the marks and the link register. */
#define MAX_FRAMES (65536 / 8 + 4)

/* The kernel's numbers for registers. It gives those that were asked for, in ascending order. */
#define X86_REGISTERS UINT64_C (0xff01ff)
#define ARM_REGISTERS UINT64_C (0xffff)
#define AARCH64_REGISTERS UINT64_C (0x1ffffffff)
#define ARM_LINK 14
#define ARM_PC 15
#define AARCH64_LINK 30
#define AARCH64_PC 32
/* DWARF's. */
#define X86_PC 16
#define THUMB_BIT UINT64_C (1)

typedef struct
{
  const uint64_t *at;
  const uint64_t *end;
} Words;

/* The parts of a sample record. */
typedef struct
{
  uint64_t weight;
  Words kernel;
  Words user;
  uint64_t abi;
  const uint64_t *registers;
  const uint8_t *copy;
  size_t copy_size;
} Parts;

/* Pointer-authentication codes take the bits above a process's addresses, of which there may be 39 or 48. The
 * stack is near their top. */
static uint64_t
get_address_mask (void)
{
  return UINT64_MAX >> __builtin_clzll ((uintptr_t) __builtin_frame_address (0) | UINT32_MAX);
}

void
plb_stacks_init (PlbStacks *self, PlbCallStacks method, const char *arch, PlbSpaces *spaces)
{
  static const uint64_t for_copies[] = { [PLB_MACHINE_X86_64] = X86_REGISTERS,
                                         [PLB_MACHINE_AARCH64] = AARCH64_REGISTERS,
                                         [PLB_MACHINE_ARM] = ARM_REGISTERS };
  /* A 64-bit kernel gives a 32-bit thread's link register under its own number for it. */
  static const uint64_t for_pointers[]
      = { [PLB_MACHINE_AARCH64] = 1u << AARCH64_LINK, [PLB_MACHINE_ARM] = 1u << ARM_LINK };
  int fd = plb_file_open (spaces->context->root, "/proc/sys/kernel/perf_event_max_stack");
  int64_t max_depth;

  *self = (PlbStacks){
    .method = method,
    .max_depth = plb_file_read_number (fd, &max_depth) ? (size_t) max_depth : DEFAULT_MAX_DEPTH,
    .machine = PLB_MACHINE_X86_64,
    .return_mask = UINT64_MAX,
    .spaces = spaces,
    .frames = plb_resize (NULL, MAX_FRAMES, sizeof *self->frames),
  };
  plb_close (&fd);
  if (strcmp (arch, "x86_64") != 0)
    {
      self->machine = strcmp (arch, "aarch64") == 0 ? PLB_MACHINE_AARCH64 : PLB_MACHINE_ARM;
      self->return_mask = get_address_mask () & ~THUMB_BIT;
    }
  if (method != PLB_STACKS_NONE)
    self->registers = (method == PLB_STACKS_DWARF ? for_copies : for_pointers)[self->machine];
}

void
plb_stacks_clear (PlbStacks *self)
{
  free (self->frames);
  self->frames = NULL;
}

void
plb_stacks_ask (const PlbStacks *self, struct perf_event_attr *attr)
{
  attr->sample_type = PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
  attr->sample_type |= self->registers != 0 ? PERF_SAMPLE_REGS_USER : 0;
  attr->sample_type |= self->method == PLB_STACKS_DWARF ? PERF_SAMPLE_STACK_USER : 0;
  attr->sample_regs_user = self->registers;
  attr->sample_max_stack = self->method == PLB_STACKS_NONE ? 1 : 0;
  attr->exclude_callchain_user = self->method == PLB_STACKS_DWARF;
  attr->exclude_callchain_kernel = attr->exclude_kernel;
}

/* Returns: (nullable): the next @count words, if there are that many */
static const uint64_t *
take (Words *words, uint64_t count)
{
  if (count > (uint64_t) (words->end - words->at))
    return NULL;
  words->at += count;
  return words->at - count;
}

/* Each part of a chain begins with a word that says whose it is. The user's part is last. */
static void
split_chain (Words chain, Parts *parts)
{
  parts->kernel = parts->user = (Words){ chain.end, chain.end };
  if (chain.at < chain.end && *chain.at == PERF_CONTEXT_KERNEL)
    {
      parts->kernel.at = ++chain.at;
      while (chain.at < chain.end && *chain.at < PERF_CONTEXT_MAX)
        chain.at++;
      parts->kernel.end = chain.at;
    }
  if (chain.at < chain.end && *chain.at == PERF_CONTEXT_USER)
    parts->user.at = chain.at + 1;
}

static bool
parse (const PlbStacks *self, const PlbTapRecord *record, Parts *out)
{
  Words in
      = { (const void *) record->body, (const uint64_t *) (const void *) record->body + record->size / 8 };
  const uint64_t *head = take (&in, 2);
  const uint64_t *chain = head != NULL ? take (&in, head[1]) : NULL;

  if (chain == NULL)
    return false;
  *out = (Parts){ .weight = head[0] };
  split_chain ((Words){ chain, in.at }, out);

  const uint64_t *abi = self->registers != 0 ? take (&in, 1) : NULL;
  if (abi == NULL || *abi == PERF_SAMPLE_REGS_ABI_NONE)
    return true;
  out->abi = *abi;
  out->registers = take (&in, (uint64_t) __builtin_popcountll (self->registers));

  /* The room for the copy is followed by how much of it was filled. */
  const uint64_t *room = self->method == PLB_STACKS_DWARF ? take (&in, 1) : NULL;
  const uint64_t *copy = room != NULL ? take (&in, *room / 8 + 1) : NULL;
  if (copy != NULL)
    {
      out->copy = (const uint8_t *) copy;
      out->copy_size = (size_t) PLB_MIN (copy[*room / 8], *room);
    }
  return out->registers != NULL;
}

/* Returns: the new depth */
static size_t
walk (PlbStacks *self, const Parts *parts, PlbSpace *space, size_t depth)
{
  const uint64_t *at = parts->user.at;
  const PlbCodeRange *range = plb_spaces_use (self->spaces, space, *at);
  size_t n_addresses = depth + (size_t) (parts->user.end - at);
  uint64_t *frames = self->frames;

  frames[depth++] = *at++;
  if (self->method == PLB_STACKS_NONE)
    return depth;

  uint64_t link = parts->registers != NULL ? (*parts->registers & self->return_mask) - 1 : 0;
  if (link != 0 && plb_spaces_use (self->spaces, space, link) != NULL)
    {
      frames[depth++] = PLB_FRAME_LINK;
      frames[depth++] = link;
    }

  /* Code without frame pointers uses their register for data, and the chain goes astray. */
  uint64_t start = range != NULL ? range->start : 0;
  uint64_t length = range != NULL ? range->end - start : 0;
  for (const uint64_t mask = self->return_mask, *const end = parts->user.end; at < end; at++)
    {
      uint64_t address = (*at & mask) - 1;

      if (address - start >= length)
        {
          if ((range = plb_spaces_use (self->spaces, space, address)) == NULL)
            break;
          start = range->start;
          length = range->end - start;
        }
      frames[depth++] = address;
    }

  bool is_too_deep = at == parts->user.end && n_addresses >= self->max_depth;
  bool is_broken = at == parts->user.at + 1;
  /* A thread's first function has no return address. */
  bool is_astray = at < parts->user.end && *at != 0;

  self->n_walked++;
  self->n_too_deep += is_too_deep;
  self->n_broken += is_broken && !is_too_deep;
  if (is_too_deep || is_broken || is_astray)
    frames[depth++] = PLB_FRAME_CUT_OFF;
  return depth;
}

/* Returns: the program counter */
static uint64_t
copy_registers (const PlbStacks *self, const Parts *parts, PlbStackCopy *out)
{
  /* The kernel's order is ax, bx, cx, dx, si, di, bp, sp, ip, and r8 to r15. */
  static const uint8_t x86_numbers[] = { 0, 3, 2, 1, 4, 5, 6, 7, X86_PC, 8, 9, 10, 11, 12, 13, 14, 15 };
  const uint64_t *from = parts->registers;

  out->machine = self->machine;
  if (self->machine == PLB_MACHINE_X86_64)
    {
      for (size_t i = 0; i < PLB_COUNT (x86_numbers); i++)
        out->registers[x86_numbers[i]] = from[i];
      return out->registers[X86_PC];
    }
  if (self->machine == PLB_MACHINE_AARCH64 && parts->abi == PERF_SAMPLE_REGS_ABI_64)
    {
      memcpy (out->registers, from, (AARCH64_PC + 1) * sizeof *from);
      out->registers[AARCH64_LINK] &= self->return_mask;
      return from[AARCH64_PC];
    }

  out->machine = PLB_MACHINE_ARM;
  for (size_t i = 0; i < ARM_PC; i++)
    out->registers[i] = (uint32_t) from[i];
  return out->registers[ARM_PC] = (uint32_t) from[self->machine == PLB_MACHINE_ARM ? ARM_PC : AARCH64_PC];
}

PlbStackResult
plb_stacks_read (PlbStacks *self, const PlbTapRecord *record, PlbStackCopy *out)
{
  PlbStackResult result = PLB_READ_SAMPLE;
  size_t depth = 0;
  Parts parts;

  if (!parse (self, record, &parts))
    return PLB_READ_NOTHING;

  for (const uint64_t *at = parts.kernel.at; at < parts.kernel.end; at++, depth++)
    self->frames[depth] = *at - (depth > 0);
  if (depth > 0)
    plb_spaces_use_kernel (self->spaces);

  bool is_copy = self->method == PLB_STACKS_DWARF;
  bool has_user = is_copy ? parts.registers != NULL : parts.user.at < parts.user.end;
  PlbSpace *space = has_user ? plb_spaces_get (self->spaces, record->pid, record->time_ns) : NULL;
  uint64_t pc = 0;

  if (has_user)
    {
      pc = is_copy ? copy_registers (self, &parts, out) : *parts.user.at;
      /* During an exec, the registers are still those of the program that is gone. */
      space->is_starting
          = space->is_starting && depth > 0 && plb_spaces_use (self->spaces, space, pc) == NULL;
      has_user = !space->is_starting;
    }

  if (has_user && is_copy)
    {
      /* The host cannot unwind 32-bit x86. */
      if (self->machine != PLB_MACHINE_X86_64 || parts.abi == PERF_SAMPLE_REGS_ABI_64)
        result = PLB_READ_COPY;
      plb_spaces_use_all (self->spaces, space);
      out->n_kernel_frames = depth;
      out->data = parts.copy;
      out->size = parts.copy_size;
      self->frames[depth++] = pc;
      self->frames[depth++] = result == PLB_READ_COPY ? PLB_FRAME_NOT_UNWOUND : PLB_FRAME_CUT_OFF;
    }
  else if (has_user)
    depth = walk (self, &parts, space, depth);
  else if (depth == 0 || (self->method != PLB_STACKS_NONE && depth >= self->max_depth))
    self->frames[depth++] = PLB_FRAME_CUT_OFF;

  out->sample.weight = parts.weight;
  out->sample.stack = (PlbStack){ self->frames, depth };
  return result;
}
