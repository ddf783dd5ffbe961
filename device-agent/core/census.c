#include "core/census.h"

#include "core/files.h"

#include <stdlib.h>
#include <string.h>

/* A process takes its name soon after its birth, or hardly ever. */
#define YOUTH_NS (500 * PLB_MS)
#define LONGEST_PAUSE_NS (5 * PLB_SECOND)

struct PlbCensusEntry
{
  int64_t born_ns;
  int64_t due_ns;
};

void
plb_census_init (PlbCensus *self, const char *root)
{
  *self = (PlbCensus){ .root = root, .loadavg_fd = plb_file_open (root, "/proc/loadavg") };
}

void
plb_census_clear (PlbCensus *self)
{
  plb_close (&self->loadavg_fd);
  free (self->pids);
  free (self->entries);
}

void
plb_census_forget (PlbCensus *self)
{
  for (size_t i = 0; i < self->count; i++)
    self->entries[i].due_ns = 0;
}

/* Listing /proc is the costly part, and the last pid given out tells when it is needless. */
static bool
may_have_births (PlbCensus *self)
{
  const char *text = plb_file_read (self->loadavg_fd);
  const char *field = text != NULL ? strrchr (text, ' ') : NULL;
  int64_t last_pid;

  if (field == NULL || plb_parse_numbers (&field, &last_pid, 1) != 1)
    return true;

  /* A pid is given out before its process shows, so look once more after each change. */
  self->quiet_scans = last_pid == self->last_pid ? PLB_MIN (self->quiet_scans + 1, 2) : 0;
  self->last_pid = last_pid;
  return self->quiet_scans < 2;
}

static void
list_processes (PlbCensus *self, int64_t now_ns)
{
  size_t count;
  size_t old = 0;
  int *pids = plb_folder_take_numbers (plb_folder_open (self->root, "/proc"), "", &count);
  PlbCensusEntry *entries = plb_resize (NULL, count, sizeof *entries);

  for (size_t i = 0; i < count; i++)
    {
      while (old < self->count && self->pids[old] < pids[i])
        old++;
      if (old < self->count && self->pids[old] == pids[i])
        entries[i] = self->entries[old];
      else
        entries[i] = (PlbCensusEntry){ .born_ns = self->has_scanned ? now_ns : now_ns - 4 * PLB_SECOND };
    }

  free (self->pids);
  free (self->entries);
  self->pids = pids;
  self->entries = entries;
  self->count = count;
  self->has_scanned = true;
}

void
plb_census_scan (PlbCensus *self, int64_t now_ns, PlbCensusFunc func, void *user_data)
{
  if (may_have_births (self))
    list_processes (self, now_ns);

  for (size_t i = 0; i < self->count; i++)
    if (self->entries[i].due_ns <= now_ns)
      {
        PlbCensusEntry *entry = &self->entries[i];
        PlbVerdict verdict = func (self->pids[i], user_data);
        int64_t age = now_ns - entry->born_ns;

        if (verdict == PLB_VERDICT_SETTLED)
          entry->due_ns = INT64_MAX;
        else if (verdict == PLB_VERDICT_NOT_YET && age > YOUTH_NS)
          entry->due_ns = now_ns + PLB_MIN (age / 4, LONGEST_PAUSE_NS);
      }
}
