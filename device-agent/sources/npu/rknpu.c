/* The load of Rockchip's NPU, from the vendor's driver. Its `freq` file is never read: that powers the NPU
 * up.
 */
#include "sources/npu/npu.h"
#include "sources/npu/signs.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MAX_CORES 8
/* The driver gives the load of its last finished window. */
#define WINDOW_NS PLB_SECOND

static const char *const folders[] = { "/sys/kernel/debug/rknpu", "/proc/rknpu" };

static const PlbCounterInfo counters[] = {
  { "rknpu.load", PLB_TRACK_GAUGE, "%", N_ ("NPU Load"),
    N_ ("The share of each second in which the Rockchip NPU ran a job: the mean of its cores, and each core. "
        "Near 100% the model sets the pace, so quantize it or shrink its input. If one core is full while "
        "the others idle, widen the core mask or run a context on each."),
    .shows_work = true },
};

static const PlbObstacle absent = {
  false,
  "counter-not-present",
  "this device has no NPU under Rockchip's rknpu driver",
  "Leave it out. On a Rockchip board, use the vendor's kernel.",
};
static const PlbObstacle silent = {
  false,
  "counter-not-present",
  "the rknpu driver does not tell its load",
  "Use a kernel built with CONFIG_ROCKCHIP_RKNPU_DEBUG_FS or CONFIG_ROCKCHIP_RKNPU_PROC_FS.",
};

typedef struct
{
  int fd;
  int n_cores;
  PlbSinkTrack *cores[MAX_CORES]; /* NULL if there is only one */
} Rknpu;

/* The text is "NPU load: 37%", or "NPU load:  Core0: 37%, Core1:  0%,". Returns: the number of cores, or 0 */
static int
parse_loads (const char *text, int64_t out_loads[MAX_CORES])
{
  int count = 0;

  text = plb_parse_field (text, "NPU load");
  for (const char *end; text != NULL && count < MAX_CORES && (end = strchr (text, '%')) != NULL;
       text = end + 1)
    {
      const char *at = memrchr (text, ':', (size_t) (end - text));
      int64_t load = 0;

      if (at == NULL)
        return 0;
      /* The driver's "%2.d" may print zero as blanks. */
      at += 1 + strspn (at + 1, " ");
      plb_parse_numbers (&at, &load, 1);
      if (at != end || load < 0 || load > 100)
        return 0;
      out_loads[count++] = load;
    }
  return count;
}

/* Returns: 0 or an errno */
static int
try_folder (PlbSource *source, const char *folder)
{
  Rknpu *self = source->state;
  int64_t loads[MAX_CORES];

  self->fd = plb_file_open (source->context->root, "%s/load", folder);

  const char *text = plb_file_read (self->fd);
  int error = text == NULL ? errno : ENODATA;
  if (text != NULL)
    plb_source_add_fact (source, "%s/load: %.*s", folder, (int) strcspn (text, "\n"), text);
  if ((self->n_cores = parse_loads (text, loads)) == 0)
    {
      plb_close (&self->fd);
      return error;
    }
  if ((text = plb_file_take (plb_file_open (source->context->root, "%s/version", folder), NULL)) != NULL)
    plb_source_add_fact (source, "%s", text);
  return 0;
}

static void
rknpu_probe (PlbSource *source)
{
  int debugfs_error = try_folder (source, folders[0]);
  int proc_error = debugfs_error != 0 ? try_folder (source, folders[1]) : 0;

  if (proc_error == 0)
    return;
  if (proc_error != ENOENT)
    plb_source_refuse (source, 0, proc_error, "/proc/rknpu/load");
  else if (debugfs_error == ENODATA)
    plb_source_refuse (source, 0, ENODATA, "/sys/kernel/debug/rknpu/load");
  else if (plb_signs_note (source, "/sys/bus/platform/drivers/RKNPU", "*npu")
           || plb_signs_note (source, "/dev", "rknpu"))
    plb_source_refuse_for (source, 0,
                           plb_signs_explain_debugfs (source->context->root, debugfs_error, &silent));
  else
    plb_source_refuse_for (source, 0, &absent);
}

static void
rknpu_start (PlbSource *source)
{
  Rknpu *self = source->state;

  for (int core = 0; core < self->n_cores && self->n_cores > 1; core++)
    {
      char label[32];

      snprintf (label, sizeof label, "Core %d", core);
      self->cores[core] = plb_source_add_instance (source, 0, core, label);
    }
}

/* @loads is NULL for a gap. */
static void
put_loads (const PlbSource *source, int64_t time_ns, const int64_t *loads)
{
  const Rknpu *self = source->state;
  int64_t sum = 0;

  for (int core = 0; core < self->n_cores; core++)
    if (loads != NULL)
      {
        plb_track_put_int (self->cores[core], time_ns, loads[core]);
        sum += loads[core];
      }
    else
      plb_track_put_gap (self->cores[core], time_ns);
  if (loads != NULL)
    plb_track_put_double (source->tracks[0], time_ns, (double) sum / self->n_cores);
  else
    plb_track_put_gap (source->tracks[0], time_ns);
}

/* A reading goes a window back, where the work that it counts was done. So the last window stays unknown. */
static void
rknpu_poll (PlbSource *source, int64_t now_ns)
{
  const Rknpu *self = source->state;
  const PlbContext *context = source->context;
  int64_t time_ns = PLB_MAX (now_ns - WINDOW_NS, context->start_ns);
  int64_t loads[MAX_CORES];

  if (now_ns - WINDOW_NS < context->start_ns && !context->is_ending)
    return;
  /* The first reading that counts is a little late, and stands for the start too. */
  if (plb_track_is_empty (source->tracks[0]) && time_ns - context->start_ns < source->period_ns)
    time_ns = context->start_ns;
  put_loads (source, time_ns, parse_loads (plb_file_read (self->fd), loads) == self->n_cores ? loads : NULL);
  if (context->is_ending)
    put_loads (source, PLB_MIN (time_ns + source->period_ns, now_ns), NULL);
}

static void
rknpu_stop (PlbSource *source)
{
  plb_close (&((Rknpu *) source->state)->fd);
}

const PlbSourceOps plb_rknpu_source = {
  .group = N_ ("NPU"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .min_period_ns = 100 * PLB_MS,
  .state_size = sizeof (Rknpu),
  .is_optional = true,
  .idle_fix = "Check that the model runs through the RKNN runtime and not on the CPU, and capture for a few "
              "seconds: the driver counts whole percents of a second.",
  .probe = rknpu_probe,
  .start = rknpu_start,
  .poll = rknpu_poll,
  .stop = rknpu_stop,
};
