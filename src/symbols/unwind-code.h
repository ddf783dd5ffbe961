/* What machine code itself says about unwinding. Offsets are in its file, and may be anything. */
#pragma once

#include "symbols/unwind-rule.h"

typedef struct
{
  PlbMachine machine;
  const guint8 *data;
  size_t size;
} PlbCode;

/* Returns: the four bytes at @offset, with zeros beyond the file */
guint32 plb_code_read (const PlbCode *self, guint64 offset);

/* Whether a call can return to @offset. */
gboolean plb_code_follows_call (const PlbCode *self, guint64 offset, gboolean is_thumb);
/* A sample does not say which instruction set a 32-bit Arm thread was in, and stripped files do not either.
 */
gboolean plb_code_looks_like_thumb (const PlbCode *self, guint64 offset);
/* On AArch64: whether the function has given up its frame, and has only to return. */
gboolean plb_code_is_at_return (const PlbCode *self, guint64 offset);
/* On AArch64: whether the frame pointer is about to be set, so that it is still the caller's. */
gboolean plb_code_is_before_frame_setup (const PlbCode *self, guint64 offset);

/* These go by the next instruction to run, which for a caller is the one after its call. */

/* For the system calls that return from a signal handler, and that end a thread whose function returned. */
gboolean plb_rule_from_system_call (const PlbCode *code, guint64 offset, gboolean is_caller,
                                    PlbRule *out_rule);
/* For Arm and AArch64: by following the code to a return, and from its function's prologue. */
gboolean plb_rule_from_arm_code (const PlbCode *code, guint64 offset, gboolean is_thumb, gboolean is_caller,
                                 PlbRule *out_rule);
gboolean plb_rule_from_arm_prologue (const PlbCode *code, guint64 offset, gboolean is_thumb,
                                     PlbRule *out_rule);
