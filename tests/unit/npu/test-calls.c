/* The pairing of FastRPC's trace records, in the orders that the driver can give them. */
#include "sources/npu/calls.h"
#include "unit/agent/fixture.h"

#include <sched.h>
#include <unistd.h>

#define CALLER 101
#define INTERRUPTED 9
#define CDSP 3

static PlbCalls *
start (Fixture *self)
{
  PlbTrackRecord definition = { .kind = PLB_TRACK_SLICES, .name = "fastrpc.calls" };

  fixture_write (self, "/proc/101/status", "Name:\tinfer\nUmask:\t0022\nTgid:\t100\n");
  fixture_write (self, "/proc/201/status", "Name:\tcamera\nTgid:\t200\n");
  return plb_calls_new (&self->context, plb_sink_add_track (self->context.sink, &definition));
}

/* The call's method is its context, and its handle 0x50. */
static PlbTraceRecord
step (int time_ms, PlbCallKind kind, int tid, uint64_t context)
{
  return (PlbTraceRecord){ T0 + time_ms * PLB_MS, kind,
                           .numbers
                           = { tid, context, 0x50, 7u << 29 | (context & 31) << 24 | 0x0201, CDSP } };
}

static PlbTraceRecord
with (PlbTraceRecord record, int index, uint64_t number)
{
  record.numbers[index] = number;
  return record;
}

static void
take (PlbCalls *calls, PlbTraceRecord record)
{
  plb_calls_take (&record, calls);
}

static void
take_call (PlbCalls *calls, int time_ms, int tid, int domain)
{
  take (calls, step (time_ms, PLB_CALL_ALLOC, tid, 1));
  take (calls, with (step (time_ms, PLB_CALL_SEND, tid, 1), PLB_CALL_DOMAIN, domain));
  take (calls, step (time_ms + 1, PLB_CALL_FREE, tid, 1));
}

static int
to_ms (int64_t time_ns)
{
  return (int) ((time_ns - T0) / PLB_MS);
}

static void
on_slice (const PlbSlice *slice, void *text)
{
  g_string_append_printf (text, "%d-", to_ms (slice->time_ns));
  if (slice->phase == PLB_SLICE_WHOLE)
    g_string_append_printf (text, "%d", to_ms (slice->time_ns + slice->duration_ns));
  g_string_append_printf (text, " %s", slice->name);
  for (const PlbArgument *each = slice->arguments; each < slice->arguments + slice->n_arguments; each++)
    if (each->type == PLB_ARGUMENT_STRING)
      g_string_append_printf (text, " %s=%s", each->name, each->string);
    else
      g_string_append_printf (text, " %s=%" G_GINT64_FORMAT, each->name, each->integer);
  g_string_append_c (text, '\n');
}

static void
on_record (const PlbRecord *record, void *text)
{
  if (record->kind == PLB_RECORD_LOSS)
    g_string_append_printf (text, "%d lost in %d-%d\n", (int) record->loss.slices,
                            to_ms (record->loss.start_ns), to_ms (record->loss.end_ns));
  else if (record->kind == PLB_RECORD_WARNING)
    g_string_append_printf (text, "%s\n", record->warning.code);
}

/* Frees @calls. Returns: (transfer full): a line for each loss and warning, then for each slice */
static char *
finish (Fixture *self, PlbCalls *calls)
{
  GString *text = g_string_new ("");
  uint8_t bytes[65536];
  PlbChunk chunk;

  plb_calls_finish (calls);
  plb_calls_free (calls);
  plb_sink_flush (self->context.sink, T0, true);

  ssize_t size = read (self->host_fd, bytes, sizeof bytes);
  for (ssize_t at = 0; at < size; at += PLB_CHUNK_HEADER_SIZE + (ssize_t) chunk.size)
    {
      g_assert_cmpint (plb_chunk_parse (bytes + at, size - at, &chunk), ==, PLB_PARSE_OK);
      g_assert_true (chunk.type == PLB_CHUNK_SLICES
                         ? plb_slices_decode (chunk.payload, chunk.size, on_slice, text)
                         : plb_records_decode (chunk.payload, chunk.size, on_record, text));
    }
  return g_string_free (text, FALSE);
}

static void
test_overlapping_calls_keep_their_own_replies (Fixture *self, gconstpointer unused)
{
  PlbCalls *calls = start (self);

  take (calls, step (1, PLB_CALL_ALLOC, CALLER, 1));
  take (calls, step (2, PLB_CALL_SEND, CALLER, 1));
  take (calls, step (3, PLB_CALL_ALLOC, 201, 2));
  take (calls, step (4, PLB_CALL_SEND_RPMSG, 201, 2));
  /* Early notice, and then the reply itself. */
  take (calls, step (5, PLB_CALL_REPLY, INTERRUPTED, 1));
  take (calls, with (step (7, PLB_CALL_REPLY, INTERRUPTED, 1), PLB_CALL_RESULT, (uint32_t) -14));
  take (calls, step (8, PLB_CALL_REPLY, CALLER, 2));
  take (calls, step (9, PLB_CALL_FREE, CALLER, 1));
  take (calls, step (10, PLB_CALL_FREE, 201, 2));

  g_autofree char *text = finish (self, calls);
  g_assert_cmpstr (text, ==,
                   "1-9 cDSP 0x50 method 1 tid=101 pid=100 thread=infer result=-14 remote_ns=5000000\n"
                   "3-10 cDSP 0x50 method 2 tid=201 pid=200 thread=camera result=0 remote_ns=4000000\n");
}

static void
test_replies_may_be_early_missing_or_stale (Fixture *self, gconstpointer unused)
{
  PlbCalls *calls = start (self);

  take (calls, step (1, PLB_CALL_ALLOC, CALLER, 1));
  take (calls, step (2, PLB_CALL_REPLY, INTERRUPTED, 1));
  take (calls, step (3, PLB_CALL_SEND_IPCMSG, CALLER, 1));
  take (calls, step (4, PLB_CALL_FREE, CALLER, 1));
  take (calls, step (5, PLB_CALL_REPLY, INTERRUPTED, 1));
  take_call (calls, 6, CALLER, CDSP);
  take (calls, step (8, PLB_CALL_REPLY, INTERRUPTED, 1));

  g_autofree char *text = finish (self, calls);
  g_assert_cmpstr (text, ==,
                   "1-4 cDSP 0x50 method 1 tid=101 pid=100 thread=infer result=0\n"
                   "6-7 cDSP 0x50 method 1 tid=101 pid=100 thread=infer\n");
}

static void
test_calls_may_cross_either_end (Fixture *self, gconstpointer unused)
{
  PlbCalls *calls = start (self);

  take_call (calls, -5, CALLER, CDSP);
  take (calls, step (-1, PLB_CALL_ALLOC, CALLER, 1));
  take (calls, step (1, PLB_CALL_FREE, CALLER, 1));
  take (calls, step (2, PLB_CALL_REPLY, INTERRUPTED, 2));
  take (calls, step (3, PLB_CALL_FREE, 201, 2));
  take (calls, with (step (4, PLB_CALL_ALLOC, CALLER, 4), PLB_CALL_HANDLE, 3));
  take (calls, step (5, PLB_CALL_ALLOC, CALLER, 1));
  take (calls, step (6, PLB_CALL_SEND, CALLER, 1));

  g_autofree char *text = finish (self, calls);
  g_assert_cmpstr (text, ==,
                   "0-1 DSP 0x50 method 1 tid=101 pid=100 thread=infer start=earlier\n"
                   "0-3 cDSP 0x50 method 2 tid=201 pid=200 thread=camera result=0 start=earlier\n"
                   "5- cDSP 0x50 method 1 tid=101 pid=100 thread=infer end=later\n");
}

static void
test_a_loss_joins_no_two_calls (Fixture *self, gconstpointer unused)
{
  PlbCalls *calls = start (self);

  take (calls, step (1, PLB_CALL_ALLOC, CALLER, 1));
  take (calls, step (2, PLB_CALL_SEND, CALLER, 1));
  take (calls, (PlbTraceRecord){ T0 + 3 * PLB_MS, PLB_TRACE_LOSS, .loss = { T0 + 20 * PLB_MS, 40 } });
  take (calls, step (10, PLB_CALL_ALLOC, 201, 1));
  take (calls, step (25, PLB_CALL_FREE, CALLER, 1));

  g_autofree char *text = finish (self, calls);
  g_assert_cmpstr (text, ==,
                   "10 lost in 3-20\nfastrpc-lost\n"
                   "1-3 cDSP 0x50 method 1 tid=101 pid=100 thread=infer end=lost\n"
                   "20-25 DSP 0x50 method 1 tid=101 pid=100 thread=infer start=earlier\n");
}

static void
test_a_slow_link_loses_counted_calls (Fixture *self, gconstpointer unused)
{
  static const size_t backlog = 1600u << 10;
  PlbCalls *calls = start (self);
  PlbBuffer filler = { g_malloc0 (backlog), backlog };
  uint8_t bytes[65536];

  plb_link_send (&self->link, PLB_CHUNK_RECORDS, &filler, 0, 0);
  g_free (filler.data);
  take_call (calls, 2, CALLER, CDSP);
  take_call (calls, 4, CALLER, CDSP);
  do
    plb_link_write (&self->link);
  while (read (self->host_fd, bytes, sizeof bytes) > 0);
  take_call (calls, 6, CALLER, CDSP);

  g_autofree char *text = finish (self, calls);
  g_assert_cmpstr (text, ==,
                   "2 lost in 2-5\nfastrpc-lost\n6-7 cDSP 0x50 method 1 tid=101 pid=100 thread=infer\n");
}

static void
test_a_target_has_its_threads_that_are_gone (Fixture *self, gconstpointer unused)
{
  PlbFamily family = { .members = &(PlbMember){ .pid = 100 } };

  self->context.family = &family;

  PlbCalls *calls = start (self);
  take (calls, (PlbTraceRecord){ T0, PLB_CALL_NEW_TASK, .numbers = { CALLER, 102, CLONE_THREAD } });
  take (calls, (PlbTraceRecord){ T0, PLB_CALL_NEW_TASK, .numbers = { 102, 103 } });
  take (calls, (PlbTraceRecord){ T0, PLB_CALL_NEW_TASK, .numbers = { 201, 202 } });
  take_call (calls, 1, 102, 0);
  take_call (calls, 2, 103, 1001);
  take_call (calls, 3, 201, CDSP);
  take_call (calls, 4, 202, CDSP);
  take_call (calls, 5, 999, CDSP);
  take_call (calls, 6, CALLER, 77);

  g_autofree char *text = finish (self, calls);
  g_assert_cmpstr (text, ==,
                   "fastrpc-unattributed\n"
                   "1-2 aDSP 0x50 method 1 tid=102 pid=100 thread=infer\n"
                   "2-3 cDSP1 0x50 method 1 tid=103 pid=103 thread=infer\n"
                   "6-7 DSP 77 0x50 method 1 tid=101 pid=100 thread=infer\n");
}

/* So many contexts that the table is swept while calls are open. */
static void
test_random_interleavings_pair_exactly (Fixture *self, gconstpointer unused)
{
  static const PlbCallKind order[] = { PLB_CALL_ALLOC, PLB_CALL_SEND, PLB_CALL_REPLY, PLB_CALL_FREE };
  g_autoptr (GRand) rand = g_rand_new_with_seed (11);
  g_autoptr (GString) expected = g_string_new ("");
  PlbCalls *calls = start (self);
  struct
  {
    int context, stage, times[4];
  } threads[8] = { 0 };

  for (int now = 1, n_open = 0; now < 3000 || n_open > 0; now++)
    {
      int i = g_rand_int_range (rand, 0, G_N_ELEMENTS (threads));
      int stage = threads[i].stage;
      int *times = threads[i].times;

      if (stage == 0 && now >= 3000)
        continue;
      if (stage == 0)
        threads[i].context = 8 * g_rand_int_range (rand, 1, 40) + i;
      n_open += (stage == 0) - (stage == 3);
      times[stage] = now;
      threads[i].stage = (stage + 1) % 4;
      take (calls, step (now, order[stage], stage == 2 ? INTERRUPTED : 300 + i, threads[i].context));
      if (stage == 3)
        g_string_append_printf (expected, "%d-%d cDSP 0x50 method %d tid=%d result=0 remote_ns=%d000000\n",
                                times[0], now, threads[i].context % 32, 300 + i, times[2] - times[1]);
    }

  g_autofree char *text = finish (self, calls);
  g_assert_cmpstr (text, ==, expected->str);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fixture_add ("/calls/overlapping-calls-keep-their-own-replies",
               test_overlapping_calls_keep_their_own_replies);
  fixture_add ("/calls/replies-may-be-early-missing-or-stale", test_replies_may_be_early_missing_or_stale);
  fixture_add ("/calls/calls-may-cross-either-end", test_calls_may_cross_either_end);
  fixture_add ("/calls/a-loss-joins-no-two-calls", test_a_loss_joins_no_two_calls);
  fixture_add ("/calls/a-slow-link-loses-counted-calls", test_a_slow_link_loses_counted_calls);
  fixture_add ("/calls/a-target-has-its-threads-that-are-gone", test_a_target_has_its_threads_that_are_gone);
  fixture_add ("/calls/random-interleavings-pair-exactly", test_random_interleavings_pair_exactly);
  return g_test_run ();
}
