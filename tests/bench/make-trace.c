/* make-trace MEGABYTES FILE: a made-up Perfetto trace, laid out as an Android phone's: each core's kernel
 * events in bundles, and then each writer's packets for the same time. It prints what it wrote, as JSON. */
#include <stdio.h>
#include <stdlib.h>

#include "unit/exchange/perfetto/wire-writer.h"

#define N_CORES 8
#define N_PROCESSES 60
#define THREADS_PER_PROCESS 10
#define N_THREADS (N_PROCESSES * THREADS_PER_PROCESS)
#define N_WRITERS 12
#define N_NAMES 400
#define ROUND_NS 100000000
#define SWITCHES_PER_BUNDLE 400

static FILE *file;
static GRand *rand_;
static guint64 n_bytes, n_switches, n_slices, n_points;
static guint64 last_uuid = 1000;
static PlbBuffer packet, payload, part, leaf;

static int
pick (int count)
{
  return g_rand_int_range (rand_, 0, count);
}

/* A few are common, and most are rare. */
static int
pick_skewed (int count)
{
  return pick (1 + pick (1 + pick (count)));
}

static int
get_tid (int thread)
{
  return 1000 + thread;
}

static int
get_pid (int thread)
{
  return get_tid (thread - thread % THREADS_PER_PROCESS);
}

static void G_GNUC_PRINTF (3, 4) put_text (PlbBuffer *out, guint number, const char *format, ...)
{
  char text[200];
  va_list arguments;

  va_start (arguments, format);
  g_vsnprintf (text, sizeof text, format, arguments);
  va_end (arguments);
  plb_wire_put_text (out, number, text);
}

static void
send_packet (guint field, int sequence, gint64 time_ns)
{
  if (time_ns != 0)
    plb_wire_put_number (&packet, 8, time_ns);
  plb_wire_move_block (&packet, field, &payload);
  plb_wire_put_number (&packet, 3, 9999);
  plb_wire_put_number (&packet, 10, sequence);
  plb_wire_move_block (&payload, 1, &packet);
  n_bytes += fwrite (payload.data, 1, payload.size, file);
  plb_buffer_reset (&payload);
}

static void
write_start (gint64 time_ns)
{
  for (int clock = 1; clock <= 6; clock++)
    {
      plb_wire_put_number (&part, 1, clock);
      plb_wire_put_number (&part, 2, time_ns + (clock <= 2 ? 1700000000000000000 : 0));
      plb_wire_move_block (&payload, 1, &part);
    }
  send_packet (6, 1, 0);
  for (int thread = 0; thread < N_THREADS; thread++)
    {
      gboolean is_main = get_tid (thread) == get_pid (thread);

      plb_wire_put_number (&part, 1, get_tid (thread));
      put_text (&part, is_main ? 3 : 2, is_main ? "com.example.app%d" : "worker-%d", thread);
      if (!is_main)
        plb_wire_put_number (&part, 3, get_pid (thread));
      plb_wire_move_block (&payload, is_main ? 1 : 2, &part);
    }
  send_packet (2, 2, time_ns);
}

static void
add_event (gint64 time_ns, int thread, guint field)
{
  plb_wire_put_number (&part, 1, time_ns);
  plb_wire_put_number (&part, 2, get_tid (thread));
  plb_wire_move_block (&part, field, &leaf);
  plb_wire_move_block (&payload, 2, &part);
}

/* What a thread does in one turn on a core. */
static void
add_turn (gint64 time_ns, gint64 length_ns, int core, int thread)
{
  int depth = pick (3) == 0 ? 1 + pick (3) : 0;

  for (int i = 0; i < 2 * depth; i++)
    {
      if (i >= depth)
        put_text (&leaf, 2, "E|%d\n", get_pid (thread));
      else if (pick (10) == 0)
        put_text (&leaf, 2, "B|%d|Choreographer#doFrame %" G_GUINT64_FORMAT "\n", get_pid (thread), n_slices);
      else
        put_text (&leaf, 2, "B|%d|android.view.Work%d::run\n", get_pid (thread), pick_skewed (N_NAMES));
      add_event (time_ns + length_ns * (i + 1) / 8, thread, 3);
      n_slices += i < depth;
    }
  if (pick (4) == 0)
    {
      put_text (&leaf, 2, "C|%d|queued%d|%d\n", get_pid (thread), pick (4), pick (100));
      add_event (time_ns + length_ns * 7 / 8, thread, 3);
      n_points++;
    }
  if (pick (8) == 0)
    {
      plb_wire_put_number (&leaf, 1, 300000 + 100000 * pick (25));
      plb_wire_put_number (&leaf, 2, core);
      add_event (time_ns + length_ns * 7 / 8, thread, 11);
      n_points++;
    }
}

static void
write_bundle (gint64 start_ns, int core)
{
  static PlbBuffer columns[12];
  gint64 step_ns = ROUND_NS / SWITCHES_PER_BUNDLE;
  gint64 last_ns = 0;

  plb_wire_put_number (&payload, 1, core);
  for (int i = 0; i < SWITCHES_PER_BUNDLE; i++)
    {
      gint64 time_ns = start_ns + i * step_ns + 2000 + pick ((int) step_ns / 2);
      int slot = pick_skewed (N_THREADS / N_CORES);
      int thread = slot * N_CORES + core;
      const gint64 row[] = { 0,
                             time_ns - last_ns,
                             pick (3) != 0,
                             get_tid (thread),
                             120,
                             0,
                             slot,
                             time_ns - last_ns - (i == 0) * 1000,
                             get_tid (thread),
                             core,
                             120,
                             slot };

      for (guint column = 1; column < G_N_ELEMENTS (row); column++)
        if (column != 5)
          plb_buffer_put_varint (&columns[column], (guint64) row[column]);
      add_turn (time_ns, step_ns / 3, core, thread);
      last_ns = time_ns;
      n_switches++;
    }
  for (int slot = 0; slot < N_THREADS / N_CORES; slot++)
    put_text (&part, 5, "worker-%d", slot * N_CORES + core);
  for (guint column = 1; column < G_N_ELEMENTS (columns); column++)
    if (column != 5)
      plb_wire_move_block (&part, column, &columns[column]);
  plb_wire_move_block (&payload, 4, &part);
  send_packet (1, 3, 0);
}

/* A writer starts afresh every few seconds. */
static void
write_state (int writer)
{
  int thread = writer * THREADS_PER_PROCESS + 1;

  for (int name = 1; name <= N_NAMES; name++)
    {
      plb_wire_put_number (&leaf, 1, name);
      put_text (&leaf, 2, "engine::Task%d", name);
      plb_wire_move_block (&part, 2, &leaf);
    }
  plb_wire_move_block (&packet, 12, &part);
  plb_wire_put_number (&packet, 13, 1);
  plb_wire_put_number (&payload, 1, 1 + writer);
  plb_wire_put_number (&part, 1, get_pid (thread));
  plb_wire_put_number (&part, 2, 5000 + writer);
  put_text (&part, 5, "engine");
  plb_wire_move_block (&payload, 4, &part);
  send_packet (60, 10 + writer, 0);

  plb_wire_put_number (&payload, 1, 100 + writer);
  plb_wire_put_number (&payload, 5, 1 + writer);
  put_text (&payload, 2, "heap");
  plb_wire_put_number (&part, 3, 3);
  plb_wire_move_block (&payload, 8, &part);
  send_packet (60, 10 + writer, 0);
}

static void
write_track_event (int writer, gint64 time_ns, int type, guint64 uuid)
{
  plb_wire_put_number (&payload, 9, type);
  plb_wire_put_number (&payload, 11, (gint64) uuid);
  if (type == 1)
    plb_wire_put_number (&payload, 10, 1 + pick_skewed (N_NAMES));
  if (type == 1 && pick (3) == 0)
    {
      put_text (&part, 10, "size");
      plb_wire_put_number (&part, 4, pick (100000));
      plb_wire_move_block (&payload, 4, &part);
    }
  if (type == 4)
    plb_wire_put_number (&payload, 30, pick (1 << 28));
  plb_wire_put_number (&packet, 13, 2);
  send_packet (11, 10 + writer, time_ns);
  n_slices += type == 1;
  n_points += type == 4;
}

static void
write_track_events (gint64 start_ns, int writer)
{
  for (gint64 time_ns = start_ns; time_ns < start_ns + ROUND_NS; time_ns += ROUND_NS / 40)
    {
      guint64 uuid = 1 + (guint64) writer;

      /* Some work has a track of its own. */
      if (pick (5) == 0)
        {
          plb_wire_put_number (&payload, 1, (gint64) ++last_uuid);
          plb_wire_put_number (&payload, 5, (gint64) uuid);
          put_text (&payload, 2, "request");
          send_packet (60, 10 + writer, 0);
          uuid = last_uuid;
        }
      write_track_event (writer, time_ns + pick (1000), 1, uuid);
      write_track_event (writer, time_ns + 1000 + pick (ROUND_NS / 50), 2, uuid);
      if (pick (4) == 0)
        write_track_event (writer, time_ns, 4, 100 + (guint64) writer);
    }
}

static void
write_memory (gint64 time_ns)
{
  for (int process = 0; process < N_PROCESSES; process++)
    {
      plb_wire_put_number (&part, 1, get_tid (process * THREADS_PER_PROCESS));
      plb_wire_put_number (&part, 3, 50000 + pick (10000));
      plb_wire_move_block (&payload, 1, &part);
      n_points++;
    }
  send_packet (9, 2, time_ns);
}

int
main (int argc, char **argv)
{
  gint64 time_ns = 5000000000000;

  if (argc != 3 || (file = fopen (argv[2], "we")) == NULL)
    {
      fputs ("Usage: make-trace MEGABYTES FILE\n", stderr);
      return 2;
    }
  rand_ = g_rand_new_with_seed (1);
  write_start (time_ns);
  for (guint round = 0; (double) n_bytes < g_ascii_strtod (argv[1], NULL) * 1e6 && !ferror (file);
       round++, time_ns += ROUND_NS)
    {
      for (int core = 0; core < N_CORES; core++)
        write_bundle (time_ns, core);
      for (int writer = 0; writer < N_WRITERS; writer++)
        {
          if (round % 50 == 0)
            write_state (writer);
          write_track_events (time_ns, writer);
        }
      write_memory (time_ns);
    }
  printf ("{\"switches\": %" G_GUINT64_FORMAT ", \"slices\": %" G_GUINT64_FORMAT
          ", \"points\": %" G_GUINT64_FORMAT "}\n",
          n_switches, n_slices, n_points);
  return ferror (file) || fclose (file) != 0;
}
