#include "core/pmus.h"

#include "core/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEVICES "/sys/bus/event_source/devices"
/* Where the config of a generic event names its unit. */
#define PMU_TYPE_SHIFT 32

/* Reads one range of a list such as "0-3,6". Returns: false at its end */
static bool
next_range (const char **text, unsigned long *out_first, unsigned long *out_last)
{
  char *end;

  if (**text < '0' || **text > '9')
    return false;
  *out_first = *out_last = strtoul (*text, &end, 10);
  if (*end == '-')
    *out_last = strtoul (end + 1, &end, 10);
  *text = end + (*end == ',');
  return true;
}

/* The kernel gives `cpus` to the units of cores alone. One that serves all of an x86's has none. */
static void
consider_unit (PlbPmus *self, const char *name)
{
  PlbPmu *pmu = &self->list[self->count];
  int fd = plb_file_open (self->root, DEVICES "/%s/cpus", name);
  int64_t type;

  if (fd < 0 && (errno == ENOENT || errno == ENOTDIR) && strcmp (name, "cpu") != 0)
    return;

  const char *text = strcmp (name, "cpu") == 0 ? "0-65535" : plb_file_read (fd);
  bool has_cores = text != NULL;

  *pmu = (PlbPmu){ 0 };
  for (unsigned long first, last; has_cores && next_range (&text, &first, &last);)
    for (; first <= last && first < PLB_MAX_CORES; first++)
      pmu->cores[first] = true;
  plb_close (&fd);

  fd = plb_file_open (self->root, DEVICES "/%s/type", name);
  if (has_cores && plb_file_read_number (fd, &type) && strlen (name) < sizeof pmu->name)
    {
      memcpy (pmu->name, name, strlen (name));
      pmu->type = (uint32_t) type;
      self->count++;
    }
  else
    self->is_hidden = true;
  plb_close (&fd);
}

void
plb_pmus_read (PlbPmus *self, const char *root)
{
  DIR *folder = plb_folder_open (root, DEVICES);

  self->root = root;
  self->count = 0;
  self->is_hidden = folder == NULL && errno != ENOENT;
  if (folder == NULL)
    return;
  for (const struct dirent *entry; self->count < PLB_MAX_PMUS && (entry = readdir (folder)) != NULL;)
    if (entry->d_name[0] != '.')
      consider_unit (self, entry->d_name);
  closedir (folder);
}

const PlbPmu *
plb_pmus_find (const PlbPmus *self, int core)
{
  for (size_t i = 0; i < self->count && core >= 0 && core < PLB_MAX_CORES; i++)
    if (self->list[i].cores[core])
      return &self->list[i];
  return NULL;
}

void
plb_pmus_list_events (const PlbPmus *self, void (*func) (const char *name, void *user_data), void *user_data)
{
  for (size_t i = 0; i < self->count; i++)
    {
      DIR *folder = plb_folder_open (self->root, DEVICES "/%s/events", self->list[i].name);

      if (folder == NULL)
        continue;
      /* Names with a dot, as in "slots.scale", describe another event. */
      for (const struct dirent *entry; (entry = readdir (folder)) != NULL;)
        if (strchr (entry->d_name, '.') == NULL)
          func (entry->d_name, user_data);
      closedir (folder);
    }
}

/* Spreads @value over the bits that a format such as "config:0-7,32-35" gives it. */
static bool
place (const char *format, uint64_t value, struct perf_event_attr *attr)
{
  __u64 *config = strncmp (format, "config:", 7) == 0    ? &attr->config
                  : strncmp (format, "config1:", 8) == 0 ? &attr->config1
                  : strncmp (format, "config2:", 8) == 0 ? &attr->config2
                                                         : NULL;

  if (config == NULL)
    return false;
  format = strchr (format, ':') + 1;
  for (unsigned long bit, last; next_range (&format, &bit, &last);)
    for (; bit <= last && bit < 64; bit++, value >>= 1)
      *config |= (value & 1) << bit;
  return value == 0;
}

bool
plb_pmu_encode (const PlbPmus *pmus, const PlbPmu *pmu, const char *event, struct perf_event_attr *attr)
{
  const char *text
      = plb_file_take (plb_file_open (pmus->root, DEVICES "/%s/events/%s", pmu->name, event), NULL);
  char terms[256];
  char *rest = terms;

  if (text == NULL || snprintf (terms, sizeof terms, "%s", text) >= (int) sizeof terms)
    return false;

  attr->type = pmu->type;
  attr->config = attr->config1 = attr->config2 = 0;
  /* As in "event=0x3c,umask=0x01,edge". */
  for (char *term; (term = strsep (&rest, ",")) != NULL;)
    {
      const char *name = strsep (&term, "=");
      char *end = NULL;
      uint64_t value = term != NULL ? strtoull (term, &end, 0) : 1;
      const char *format
          = plb_file_take (plb_file_open (pmus->root, DEVICES "/%s/format/%s", pmu->name, name), NULL);

      if ((term != NULL && (end == term || *end != '\0')) || format == NULL || !place (format, value, attr))
        return false;
    }
  return true;
}

void
plb_pmu_encode_generic (const PlbPmu *pmu, uint64_t event, struct perf_event_attr *attr)
{
  /* Intel's hybrids need the unit named. On Arm the event's core chooses it, and naming it fails before Linux
   * 6.6. */
  bool is_hybrid = pmu != NULL && strncmp (pmu->name, "cpu_", 4) == 0;

  attr->type = PERF_TYPE_HARDWARE;
  attr->config = event | (is_hybrid ? (uint64_t) pmu->type << PMU_TYPE_SHIFT : 0);
  attr->config1 = attr->config2 = 0;
}
