/* How busy each core is, from /proc/stat. */
#include "sources/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CORES 4096
/* Fewer ticks than this, as in the last moment of a capture, could only say 0% or 100%. */
#define MIN_TICKS 2

static const PlbCounterInfo counters[] = {
  { "cpu.usage", PLB_TRACK_GAUGE, "%", N_ ("CPU Usage"),
    N_ ("Share of the time that the cores ran anything at all, together and one by one.") },
};

typedef struct
{
  PlbSinkTrack *track;
  int64_t busy;
  int64_t idle;
  int64_t read_ns; /* when those were read; 0 while the core is offline */
  int64_t seen_ns;
} Meter;

typedef struct
{
  int fd;
  Meter total;
  Meter *cores;
  size_t n_cores;
} Cpu;

static void
cpu_probe (PlbSource *source)
{
  Cpu *self = source->state;

  self->fd = plb_source_open (source, "/proc/stat");
}

/* A gauge holds from its point on, so the usage of an interval is stamped with the interval's start. */
static void
update (Meter *meter, const char *fields, int64_t now_ns)
{
  enum
  {
    USER,
    NICE,
    SYSTEM,
    IDLE,
    IO_WAIT,
    IRQ,
    SOFT_IRQ,
    STOLEN,
    N_FIELDS
  };
  int64_t ticks[N_FIELDS] = { 0 };

  if (plb_parse_numbers (&fields, ticks, N_FIELDS) <= IDLE)
    return;

  int64_t busy = ticks[USER] + ticks[NICE] + ticks[SYSTEM] + ticks[IRQ] + ticks[SOFT_IRQ];
  int64_t idle = ticks[IDLE] + ticks[IO_WAIT] + ticks[STOLEN];
  /* The kernel's idle time can step back when a core goes offline. */
  int64_t busy_ticks = PLB_MAX (0, busy - meter->busy);
  int64_t all_ticks = busy_ticks + PLB_MAX (0, idle - meter->idle);

  meter->seen_ns = now_ns;
  if (meter->read_ns != 0 && all_ticks < MIN_TICKS && idle >= meter->idle)
    return;
  if (meter->read_ns != 0 && idle >= meter->idle)
    plb_track_put_double (meter->track, meter->read_ns, 100.0 * busy_ticks / all_ticks);
  else if (meter->read_ns != 0)
    plb_track_put_gap (meter->track, meter->read_ns);
  meter->busy = busy;
  meter->idle = idle;
  meter->read_ns = now_ns;
}

static Meter *
get_core (PlbSource *source, size_t number)
{
  Cpu *self = source->state;
  char label[32];

  if (number >= self->n_cores)
    {
      self->cores = plb_resize (self->cores, number + 1, sizeof *self->cores);
      memset (self->cores + self->n_cores, 0, (number + 1 - self->n_cores) * sizeof *self->cores);
      self->n_cores = number + 1;
    }
  if (self->cores[number].track == NULL)
    {
      snprintf (label, sizeof label, "Core %zu", number);
      self->cores[number].track = plb_source_add_instance (source, 0, (int) number, label);
    }
  return &self->cores[number];
}

static void
mark_if_absent (Meter *meter, int64_t now_ns)
{
  if (meter->seen_ns != now_ns && meter->read_ns != 0)
    {
      plb_track_put_gap (meter->track, meter->read_ns);
      meter->read_ns = 0;
    }
}

static void
cpu_poll (PlbSource *source, int64_t now_ns)
{
  Cpu *self = source->state;

  self->total.track = source->tracks[0];
  for (const char *line = plb_file_read (self->fd); line != NULL && strncmp (line, "cpu", 3) == 0;
       line = plb_next_line (line))
    {
      const char *rest = line + 3;
      int64_t number;

      if (*rest == ' ')
        update (&self->total, rest, now_ns);
      else if (plb_parse_numbers (&rest, &number, 1) == 1 && number >= 0 && number < MAX_CORES)
        update (get_core (source, number), rest, now_ns);
    }

  /* An offline core has no line. */
  mark_if_absent (&self->total, now_ns);
  for (size_t i = 0; i < self->n_cores; i++)
    mark_if_absent (&self->cores[i], now_ns);
}

static void
cpu_stop (PlbSource *source)
{
  Cpu *self = source->state;

  plb_close (&self->fd);
  free (self->cores);
}

const PlbSourceOps plb_cpu_source = {
  .group = N_ ("CPU"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  /* The file counts in hundredths of a second. */
  .min_period_ns = 100 * PLB_MS,
  .state_size = sizeof (Cpu),
  .probe = cpu_probe,
  .poll = cpu_poll,
  .stop = cpu_stop,
};
