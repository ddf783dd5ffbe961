/* Turns the FastRPC driver's trace records into a slice for each call. */
#pragma once

#include "core/trace-reader.h"
#include "sources/npu/callers.h"

typedef enum
{
  PLB_CALL_ALLOC, /* in the calling thread, before it marshals the arguments */
  PLB_CALL_SEND,  /* one of three, by the driver's version; it may come after the reply */
  PLB_CALL_SEND_RPMSG,
  PLB_CALL_SEND_IPCMSG,
  PLB_CALL_REPLY, /* in an interrupt; none if the caller polls, and several if the DSP gives notice */
  PLB_CALL_FREE,  /* in the calling thread, before it returns */
  PLB_CALL_NEW_TASK,
  PLB_CALL_N_KINDS,
} PlbCallKind;

/* The indices of a record's numbers. */
enum
{
  PLB_CALL_TID,
  PLB_CALL_CONTEXT, /* the address of the call's state, which the next call often has too */
  PLB_CALL_HANDLE,
  PLB_CALL_SCALARS,
  PLB_CALL_DOMAIN,
  PLB_CALL_RESULT,
  /* Of a new task: */
  PLB_CALL_NEW_TID = PLB_CALL_TID + 1,
  PLB_CALL_CLONE_FLAGS,
};

extern const PlbTraceKind plb_call_kinds[PLB_CALL_N_KINDS];

typedef struct PlbCalls PlbCalls;

/* @context and @track must outlive the result. */
PlbCalls *plb_calls_new (const PlbContext *context, PlbSinkTrack *track);
void plb_calls_free (PlbCalls *self);
/* A PlbTraceFunc. Records must come in order of time. */
void plb_calls_take (const PlbTraceRecord *record, void *calls);
/* Writes the calls that have not returned as open slices, and warns of what is missing.
 * Returns: whether nothing is */
bool plb_calls_finish (PlbCalls *self);
