/* Puts a perf.data's records in order of time, and takes those that are not samples. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perf/perf-private.h"

enum
{
  RECORD_MMAP = 1,
  RECORD_LOST = 2,
  RECORD_COMM = 3,
  RECORD_EXIT = 4,
  RECORD_THROTTLE = 5,
  RECORD_FORK = 7,
  RECORD_READ = 8,
  RECORD_SAMPLE = 9,
  RECORD_MMAP_2 = 10,
  RECORD_LOST_SAMPLES = 13,
  RECORD_SWITCH = 14,
  RECORD_SWITCH_CPU_WIDE = 15,
  RECORD_KSYMBOL = 17,
  RECORD_DEFERRED_CHAIN = 22,
  /* The tool's own: */
  RECORD_ATTR = 64,
  RECORD_BUILD_ID = 67,
  RECORD_FINISHED_ROUND = 68,
  RECORD_STAT = 76,
  RECORD_EVENT_UPDATE = 78,
  RECORD_FEATURE = 80,
  LAST_KNOWN_RECORD = 84,
  /* simpleperf's: */
  RECORD_KALLSYMS = 32769,
  RECORD_OLD_FILE = 32770,
  RECORD_OLD_SYMBOL = 32771,
  RECORD_EVENT_IDS = 32774,
  RECORD_CALL_CHAIN = 32775,
  RECORD_UNWINDING_RESULT = 32776,
  RECORD_TRACING_DATA = 32777,
  RECORD_DEBUG = 32778,
};

/* Bits of a header's misc. Their meaning depends on the record. */
#define MISC_MODE 7
#define MODE_KERNEL 1
#define MODE_GUEST_KERNEL 4
#define MISC_IS_DATA 0x2000
#define MISC_IS_EXEC 0x2000
#define MISC_IS_MADE_UP 0x2000
#define MISC_IS_OUT 0x2000
#define MISC_IS_PREEMPTED 0x4000
#define MISC_HAS_BUILD_ID 0x4000
#define MISC_WAS_FILTERED 0x8000

#define PROTECTION_JIT 0x4000
#define KSYMBOL_IS_GONE 0x10000
#define UPDATE_NAME 2
#define MAX_LOST G_MAXUINT32

static void
take_file_id (PlbPerf *self, guint misc, PlbCursor *in, PlbPerfCode *code)
{
  PlbCursor id = plb_take_items (in, 24, 1);

  if ((misc & MISC_HAS_BUILD_ID) != 0 && id.left > 0)
    code->build_id = plb_perf_keep_build_id (self, id.at + 4, id.at[0]);
  else
    {
      code->inode.major = plb_take_u32 (&id);
      code->inode.minor = plb_take_u32 (&id);
      code->inode.inode = plb_take_u64 (&id);
      code->inode.generation = plb_take_u64 (&id);
    }
}

static void
take_mapping (PlbPerf *self, guint32 type, guint misc, gint64 time_ns, PlbCursor *in)
{
  int pid = (int) plb_take_u32 (in);
  int tid = (int) plb_take_u32 (in);
  PlbPerfMapping mapping = { plb_take_u64 (in) };
  guint64 length = plb_take_u64 (in);
  PlbPerfCode code = { PLB_CODE_FILE, .build_id = "", .time_ns = time_ns };

  mapping.end = mapping.start + MIN (length, G_MAXUINT64 - mapping.start);
  mapping.offset = plb_take_u64 (in);
  if (type == RECORD_MMAP_2)
    {
      take_file_id (self, misc, in, &code);
      if ((plb_take_u64 (in) & PROTECTION_JIT) != 0 && self->is_simpleperf)
        code.kind = PLB_CODE_JIT;
    }
  code.path = plb_take_text (in);
  /* ART interprets dex files, which are data. */
  if (in->failed || (misc & MISC_MODE) >= MODE_GUEST_KERNEL
      || ((misc & MISC_IS_DATA) != 0 && !self->is_simpleperf))
    return;
  if ((misc & MISC_MODE) == MODE_KERNEL)
    {
      code.kind = g_str_has_prefix (code.path, PLB_PERF_KERNEL_PATH) ? PLB_CODE_KERNEL : PLB_CODE_MODULE;
      plb_perf_map_kernel (self, code, mapping);
      return;
    }

  PlbPerfThread *thread = plb_perf_get_thread (self, pid, tid);

  if (code.kind == PLB_CODE_FILE && plb_perf_is_anonymous (code.path))
    code.kind = PLB_CODE_ANONYMOUS;
  if (g_str_equal (code.path, PLB_IMAGE_VDSO) && mapping.start <= G_MAXUINT32
      && g_str_has_suffix (self->arch, "64") && !self->is_simpleperf)
    code.path = "[vdso32]";
  if (thread != NULL && (mapping.code = plb_perf_get_code (self, &code)) != NULL)
    plb_perf_map (self, &thread->process->space, mapping);
}

static void
take_kernel_symbol (PlbPerf *self, PlbCursor *in)
{
  PlbPerfMapping mapping = { plb_take_u64 (in) };

  mapping.end = mapping.start + plb_take_u32 (in);

  gboolean is_gone = (plb_take_u32 (in) & KSYMBOL_IS_GONE) != 0;
  PlbPerfCode code = { PLB_CODE_KERNEL_FUNCTION, plb_take_text (in), "" };

  if (!in->failed && !is_gone)
    plb_perf_map_kernel (self, code, mapping);
}

static void
take_task (PlbPerf *self, guint32 type, guint misc, gint64 time_ns, PlbCursor *in)
{
  int pid = (int) plb_take_u32 (in);
  int parent_pid = (int) plb_take_u32 (in);
  int tid = (int) plb_take_u32 (in);
  int parent_tid = (int) plb_take_u32 (in);

  if (in->failed)
    return;
  if (type == RECORD_EXIT)
    plb_perf_exit (self, tid, MAX (time_ns, self->last_sample_ns));
  else
    plb_perf_fork (self, pid, tid, parent_pid, parent_tid, (misc & MISC_IS_MADE_UP) != 0 ? 0 : time_ns);
}

static void
take_name (PlbPerf *self, guint misc, PlbCursor *in)
{
  int pid = (int) plb_take_u32 (in);
  int tid = (int) plb_take_u32 (in);
  const char *name = plb_take_text (in);

  if (!in->failed)
    plb_perf_name_thread (self, pid, tid, name, (misc & MISC_IS_EXEC) != 0);
}

static void
take_switch (PlbPerf *self, guint misc, const PlbPerfStamp *stamp)
{
  PlbPerfThread *thread = stamp->tid > 0 ? plb_perf_get_thread (self, stamp->pid, stamp->tid) : NULL;

  if (stamp->time_ns == 0)
    plb_builder_skip (self->builder, _ ("context switches without a time"), 1);
  if (thread == NULL || stamp->time_ns == 0)
    return;

  guint32 owner = plb_perf_get_owner (self, thread);

  thread->has_switched = TRUE;
  if ((misc & MISC_IS_OUT) == 0)
    {
      plb_perf_outlet_resume (&self->outlet, owner, stamp->time_ns);
      plb_builder_switch_in (self->builder, stamp->time_ns, stamp->core, owner);
    }
  else
    plb_builder_switch_out (self->builder, stamp->time_ns,
                            (misc & MISC_IS_PREEMPTED) != 0 ? PLB_LEFT_RUNNABLE : PLB_LEFT_SLEEPING, owner);
}

static void
take_loss (PlbPerf *self, const PlbPerfStamp *stamp, guint64 count)
{
  gint64 end_ns = stamp->time_ns != 0 ? stamp->time_ns : self->last_sample_ns;

  self->n_lost += MIN (count, MAX_LOST);
  plb_perf_outlet_lose (&self->outlet, self->last_sample_ns != 0 ? self->last_sample_ns : end_ns, end_ns,
                        count);
}

static void
take_lost_samples (PlbPerf *self, guint misc, const PlbPerfStamp *stamp, guint64 count)
{
  if ((misc & MISC_WAS_FILTERED) != 0)
    return;
  /* At its end, perf adds up the losses that the kernel has already told of. */
  if (stamp->time_ns == 0)
    self->n_lost_in_all += MIN (count, MAX_LOST);
  else
    take_loss (self, stamp, count);
}

static void
take_kernel_record (PlbPerf *self, guint32 type, guint misc, PlbCursor in)
{
  PlbPerfStamp stamp = plb_perf_stamp_record (self, &in);

  if (self->first_ns == 0)
    self->first_ns = stamp.time_ns;
  switch (type)
    {
    case RECORD_MMAP:
    case RECORD_MMAP_2:
      take_mapping (self, type, misc, stamp.time_ns, &in);
      break;
    case RECORD_KSYMBOL:
      take_kernel_symbol (self, &in);
      break;
    case RECORD_COMM:
      take_name (self, misc, &in);
      break;
    case RECORD_FORK:
    case RECORD_EXIT:
      take_task (self, type, misc, stamp.time_ns, &in);
      break;
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
      take_switch (self, misc, &stamp);
      break;
    case RECORD_LOST:
      plb_take_u64 (&in);
      take_loss (self, &stamp, plb_take_u64 (&in));
      break;
    case RECORD_LOST_SAMPLES:
      take_lost_samples (self, misc, &stamp, plb_take_u64 (&in));
      break;
    case RECORD_THROTTLE:
      plb_builder_warn (self->builder, "sampling-throttled",
                        _ ("The kernel paused sampling at times, and did not count what it skipped."),
                        _ ("Record at a lower rate."));
      break;
    case RECORD_READ:
      plb_builder_skip (self->builder, _ ("threads’ final counts"), 1);
      break;
    case RECORD_DEFERRED_CHAIN:
      plb_builder_skip (self->builder, _ ("deferred call chains"), 1);
      break;
    default:
      /* The others describe namespaces, control groups and hardware trace. */
      if (type > RECORD_DEFERRED_CHAIN)
        plb_builder_skip (self->builder, _ ("records of unknown kinds"), 1);
    }
  if (in.failed)
    plb_builder_skip (self->builder, _ ("damaged records"), 1);
}

static gboolean
take_in_order (gint64 time_ns, PlbCursor in, gpointer user_data)
{
  PlbPerf *self = user_data;
  guint64 header = plb_take_u64 (&in);

  if ((guint32) header == RECORD_SAMPLE)
    plb_perf_take_sample (self, (guint16) (header >> 32), in);
  else
    take_kernel_record (self, (guint32) header, (guint16) (header >> 32), in);
  return ++self->n_taken % 1024 != 0 || plb_builder_check (self->builder, NULL);
}

static void
drain (PlbPerf *self, gint64 time_ns)
{
  if (self->error == NULL)
    plb_sorter_drain (self->sorter, time_ns, take_in_order, self, &self->error);
}

static void
take_attr (PlbPerf *self, PlbCursor in)
{
  PlbCursor attr = plb_take_items (&in, in.left >= 8 ? plb_load_le (in.at + 4, 4) : 0, 1);

  if (!plb_perf_add_event (self, attr, in))
    plb_builder_skip (self->builder, _ ("damaged records"), 1);
}

static void
take_event_update (PlbPerf *self, PlbCursor in)
{
  guint64 what = plb_take_u64 (&in);
  PlbPerfEvent *event = plb_perf_find_event (self, plb_take_u64 (&in));

  if (what == UPDATE_NAME && event != NULL)
    event->given_name = plb_perf_keep (self, plb_take_text (&in));
}

static void
take_event_ids (PlbPerf *self, PlbCursor in)
{
  for (plb_take_u64 (&in); in.left >= 16;)
    {
      guint64 event = plb_take_u64 (&in);

      plb_perf_add_id (self, plb_take_u64 (&in), event);
    }
}

static void
take_tool_record (PlbPerf *self, guint32 type, guint misc, PlbCursor in)
{
  switch (type)
    {
    case RECORD_FINISHED_ROUND:
      /* Each core's buffer has been read since the round before ended, so nothing older is to come. */
      drain (self, self->last_round_ns + 1);
      self->last_round_ns = self->queued_ns;
      break;
    case RECORD_ATTR:
      take_attr (self, in);
      break;
    case RECORD_BUILD_ID:
      plb_perf_take_build_id (self, misc, in);
      break;
    case RECORD_EVENT_UPDATE:
      take_event_update (self, in);
      break;
    case RECORD_FEATURE:
      type = (guint32) plb_take_u64 (&in);
      if (type < PLB_FEATURE_FILES)
        plb_perf_take_feature (self, type, in);
      break;
    case RECORD_KALLSYMS:
      plb_perf_take_kallsyms (self, plb_take_items (&in, plb_take_u32 (&in), 1));
      break;
    case RECORD_EVENT_IDS:
      take_event_ids (self, in);
      break;
    case RECORD_STAT:
      plb_builder_skip (self->builder, _ ("counts from “perf stat”"), 1);
      break;
    case RECORD_OLD_FILE:
    case RECORD_OLD_SYMBOL:
      plb_builder_skip (self->builder, _ ("symbols in simpleperf’s oldest form"), type == RECORD_OLD_SYMBOL);
      break;
    case RECORD_CALL_CHAIN:
    case RECORD_UNWINDING_RESULT:
    case RECORD_DEBUG:
      /* The samples have these chains already. */
      plb_builder_skip (self->builder, _ ("records for debugging simpleperf"), 1);
      break;
    default:
      if (type > LAST_KNOWN_RECORD && type != RECORD_TRACING_DATA)
        plb_builder_skip (self->builder, _ ("records of unknown kinds"), 1);
    }
}

void
plb_perf_queue_record (PlbPerf *self, PlbCursor record)
{
  PlbCursor in = record;
  guint64 header = plb_take_u64 (&in);
  guint32 type = (guint32) header;

  if (type >= RECORD_ATTR)
    {
      take_tool_record (self, type, (guint16) (header >> 32), in);
      return;
    }

  gint64 time_ns = type == RECORD_SAMPLE ? plb_perf_stamp_sample (self, &in, &(guint64){ 0 }).time_ns
                                         : plb_perf_stamp_record (self, &in).time_ns;

  self->queued_ns = MAX (self->queued_ns, time_ns);
  /* simpleperf has put its records in order, and dates the mappings that it adds only roughly. */
  if (time_ns == 0 || self->is_simpleperf)
    take_in_order (time_ns, record, self);
  else if (self->error == NULL)
    plb_sorter_add (self->sorter, time_ns, &(PlbBuffer){ (guint8 *) record.at, record.left }, &self->error);
}

void
plb_perf_finish_records (PlbPerf *self)
{
  drain (self, G_MAXINT64);
  plb_perf_outlet_finish (&self->outlet, self->queued_ns);
  /* The file does not say when these were lost. */
  plb_perf_outlet_lose (&self->outlet, self->last_sample_ns, self->last_sample_ns,
                        self->n_lost_in_all - MIN (self->n_lost, self->n_lost_in_all)
                            + MIN (self->n_lost_by_tool, MAX_LOST));
  plb_perf_forget_threads (self);
}
