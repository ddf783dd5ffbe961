/* Making perf.data files, and describing the samples that an import gave. */
#pragma once

#include "../imported.h"

#define KERNEL ((guint64) -128)
#define USER ((guint64) -512)
#define PAIR(low, high) ((guint64) (high) << 32 | (guint32) (low))
/* The two arguments for a list of 64-bit words. */
#define WORDS(...) (const guint64[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const guint64[]){ __VA_ARGS__ }))
/* IP, TID, TIME, CALLCHAIN, ID, CPU and PERIOD */
#define USUAL_FIELDS 0x1e7

typedef struct
{
  guint32 type;
  guint64 config;
  guint64 period;
  guint64 fields;
  guint64 read_format;
  guint64 branch_type;
  guint64 registers;
} MadeEvent;

/* All zeros is an empty one. An event's id is its number, from 1. */
typedef struct
{
  MadeEvent events[4];
  guint n_events;
  PlbBuffer data;
  PlbBuffer features[256];
} Made;

/* With one event: cpu-clock, and the usual fields. */
void made_init (Made *self);
void made_clear (Made *self);

void put_words (PlbBuffer *out, const guint64 *words, gsize count);
void put_u32 (PlbBuffer *out, guint32 value);
void put_text (PlbBuffer *out, const char *text);
void put_record (PlbBuffer *out, guint32 type, guint misc, gconstpointer body, gsize size);

void made_record (Made *self, guint32 type, guint misc, const guint64 *words, gsize count);
/* These have the usual fields. @text is nullable. */
void made_stamped (Made *self, guint32 type, guint misc, int tid, guint64 time, const char *text,
                   const guint64 *words, gsize count);
void made_map (Made *self, int pid, guint64 time, guint64 start, guint64 size, guint64 offset,
               const char *path);
/* @chain begins with a context. Its weight is 10. */
void made_sample (Made *self, int pid, int tid, guint64 time, const guint64 *chain, gsize count);
void made_string_feature (Made *self, guint feature, const char *text);
/* Turns the data into records of @type that hold @piece_size bytes each of one zstd stream. */
void made_compress (Made *self, guint32 type, gsize piece_size);

/* Both return (transfer full). */
GBytes *made_file (Made *self);
GBytes *made_pipe (Made *self);
/* Takes @file. */
Imported import_perf (GBytes *file);

/* Returns: (transfer full): by time, "THREAD*WEIGHT:OUTER;INNER", joined by spaces. A frame is its function,
 * or else "IMAGE+OFFSET". */
char *describe_samples (const Imported *imported);
/* Returns: (transfer full) (nullable): a file of ../shared/traces; without it, the test is skipped */
GBytes *read_shared_trace (const char *name);

typedef struct
{
  guint64 n_samples;
  guint64 weight;
  guint n_threads;
  guint n_processes;
} Totals;

Totals count_samples (const Imported *imported);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Made, made_clear)
