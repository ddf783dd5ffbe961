/* The payloads of PLB_CHUNK_SLICES, PLB_CHUNK_SAMPLES and PLB_CHUNK_LOGS: rows stored as columns, with
 * strings and stacks interned per chunk. Rows may come in any order of time. An encoder copies what it is
 * given and takes NULL for ""; what a decoder hands out is valid during the callback, and never NULL text. */
#pragma once

#include "format/chunk.h"

/* Marks among a stack's addresses. */
#define PLB_FRAME_CUT_OFF UINT64_MAX           /* outermost: the stack went on, but that part is unknown */
#define PLB_FRAME_NOT_UNWOUND (UINT64_MAX - 1) /* outermost: the rest is in a PlbStackCopy */
#define PLB_FRAME_LINK (UINT64_MAX - 2)        /* the next is from the link register, which may be stale */
#define PLB_FRAME_FIRST_MARK (UINT64_MAX - 15)

/* Code addresses, innermost first. They resolve through the owner's PlbMappingRecords. A caller's is its
 * return address, without a Thumb bit, less 1: so every address lies in the instruction that it stands for.
 */
typedef struct
{
  const uint64_t *frames;
  size_t depth;
} PlbStack;

typedef enum
{
  PLB_ARGUMENT_INT,
  PLB_ARGUMENT_DOUBLE,
  PLB_ARGUMENT_STRING,
} PlbArgumentType;

typedef struct
{
  const char *name;
  PlbArgumentType type;
  union
  {
    int64_t integer;
    double real;
    const char *string;
  };
} PlbArgument;

typedef enum
{
  PLB_SLICE_WHOLE, /* an instant when its duration is 0 */
  PLB_SLICE_BEGIN, /* open until a PLB_SLICE_END with the same track and cookie */
  PLB_SLICE_END,
} PlbSlicePhase;

typedef struct
{
  uint32_t track;
  PlbSlicePhase phase;
  uint64_t cookie;
  int64_t time_ns;
  int64_t duration_ns;
  const char *name;
  const PlbArgument *arguments;
  size_t n_arguments;
  const uint64_t *flows; /* slices that share an id are linked */
  size_t n_flows;
  PlbStack stack;
} PlbSlice;

typedef struct
{
  uint32_t track;
  uint32_t owner; /* the thread */
  int32_t core;   /* -1 when unknown */
  int64_t time_ns;
  const char *event;
  uint64_t weight;
  PlbStack stack;
} PlbSample;

/* Android's numbers. */
typedef enum
{
  PLB_LOG_VERBOSE = 2,
  PLB_LOG_DEBUG,
  PLB_LOG_INFO,
  PLB_LOG_WARNING,
  PLB_LOG_ERROR,
  PLB_LOG_FATAL,
} PlbLogLevel;

typedef struct
{
  uint32_t track;
  int64_t time_ns;
  PlbLogLevel level;
  int32_t pid;
  int32_t tid;
  const char *tag;
  const char *text;
  bool continues; /* it is a piece of a program's output that no newline ended */
} PlbLogLine;

/* Gathers the rows of one chunk, so all must be of one kind. */
typedef struct PlbEventEncoder PlbEventEncoder;

/* Returns: NULL when memory runs out */
PlbEventEncoder *plb_event_encoder_new (void);
void plb_event_encoder_free (PlbEventEncoder *self);
void plb_event_encoder_add_slice (PlbEventEncoder *self, const PlbSlice *slice);
void plb_event_encoder_add_sample (PlbEventEncoder *self, const PlbSample *sample);
void plb_event_encoder_add_log (PlbEventEncoder *self, const PlbLogLine *line);
/* Returns: about how large the payload would be now; 0 when there are no rows */
size_t plb_event_encoder_get_size (const PlbEventEncoder *self);
/* Appends the payload to @out and empties the encoder. */
PlbExtent plb_event_encoder_finish (PlbEventEncoder *self, PlbBuffer *out);

typedef void (*PlbSliceFunc) (const PlbSlice *slice, void *user_data);
typedef void (*PlbSampleFunc) (const PlbSample *sample, void *user_data);
typedef void (*PlbLogFunc) (const PlbLogLine *line, void *user_data);

/* These return false if the payload is malformed; the rows before the fault have been delivered. */
bool plb_slices_decode (const uint8_t *data, size_t size, PlbSliceFunc func, void *user_data);
bool plb_samples_decode (const uint8_t *data, size_t size, PlbSampleFunc func, void *user_data);
bool plb_logs_decode (const uint8_t *data, size_t size, PlbLogFunc func, void *user_data);
