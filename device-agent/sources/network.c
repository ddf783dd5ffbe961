/* Traffic on the device's network interfaces, from /proc/net/dev. */
#include "core/tally.h"
#include "sources/sources.h"

#include <string.h>

static const PlbCounterInfo counters[] = {
  { "network.received", PLB_TRACK_ACCUMULATING, "bytes", N_ ("Network Received"),
    N_ ("Data that the whole device received, on every interface but loopback.") },
  { "network.sent", PLB_TRACK_ACCUMULATING, "bytes", N_ ("Network Sent"),
    N_ ("Data that the whole device sent, on every interface but loopback.") },
};

typedef struct
{
  int fd;
  PlbTally tally;
} Network;

static void
network_probe (PlbSource *source)
{
  Network *self = source->state;

  self->fd = plb_source_open (source, "/proc/net/dev");
}

static void
network_poll (PlbSource *source, int64_t now_ns)
{
  Network *self = source->state;
  const char *text = plb_file_read_lines (self->fd);

  for (const char *line = text; line != NULL; line = plb_next_line (line))
    {
      const char *name = line + strspn (line, " ");
      size_t length = strcspn (name, ":\n");
      const char *rest = name + length + 1;
      int64_t fields[9];

      if (name[length] == ':' && strncmp (name, "lo:", 3) != 0 && plb_parse_numbers (&rest, fields, 9) == 9)
        plb_tally_add (&self->tally, name, length, fields[0], fields[8]);
    }
  plb_tally_put (&self->tally, source->tracks, now_ns, text != NULL);
}

static void
network_stop (PlbSource *source)
{
  Network *self = source->state;

  plb_close (&self->fd);
  plb_tally_clear (&self->tally);
}

const PlbSourceOps plb_network_source = {
  .group = N_ ("Network"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .min_period_ns = 100 * PLB_MS,
  .state_size = sizeof (Network),
  .probe = network_probe,
  .poll = network_poll,
  .stop = network_stop,
};
