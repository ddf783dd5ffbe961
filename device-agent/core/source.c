#include "core/source.h"

#include "core/perf.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DENIED_FIX "Record as root (on Android, on a userdebug build)."
#define ABSENT_FIX "Leave it out: this device has no such sensor or driver."
#define UNKNOWN_FIX                                                                                          \
  "Run “plumbline-agent --print counters” for the list. GPU metrics such as gpu.usage are not in it: "   \
  "record mali.* or adreno.*, and apply a template to the capture."

static PlbSource *
create (const PlbSourceOps *ops, PlbContext *context)
{
  PlbSource *self = plb_alloc (sizeof *self);

  self->ops = ops;
  self->context = context;
  self->state = plb_alloc (ops->state_size);
  self->fds[0] = self->fds[1] = -1;
  self->counters = ops->counters;
  self->n_counters = ops->n_counters;
  if (ops->list != NULL)
    ops->list (self);
  self->tracks = plb_alloc (self->n_counters * sizeof *self->tracks);
  self->explained = plb_alloc (self->n_counters * sizeof *self->explained);
  self->refusals = plb_alloc (self->n_counters * sizeof *self->refusals);
  self->wanted = plb_alloc (self->n_counters * sizeof *self->wanted);
  return self;
}

static PlbSource *
probe (PlbSource *self)
{
  self->is_probed = true;
  if (self->ops->probe != NULL)
    self->ops->probe (self);
  return self;
}

PlbSource *
plb_source_new (const PlbSourceOps *ops, PlbContext *context)
{
  return probe (create (ops, context));
}

void
plb_source_free (PlbSource *self)
{
  if (self->ops->stop != NULL && (self->is_probed || self->ops->list != NULL))
    self->ops->stop (self);
  plb_buffer_clear (&self->facts);
  free (self->work_tracks);
  free (self->tracks);
  free (self->explained);
  free (self->refusals);
  free (self->wanted);
  free (self->state);
  free (self);
}

static void
refuse (PlbSource *self, int counter, PlbRefusal refusal)
{
  for (int i = 0; i < (int) self->n_counters; i++)
    if (counter == i || counter == PLB_ALL_COUNTERS)
      self->refusals[i] = refusal;
}

void
plb_source_refuse (PlbSource *self, int counter, int error, const char *path)
{
  refuse (self, counter, (PlbRefusal){ error != 0 ? error : ENODATA, path });
}

void
plb_source_refuse_for (PlbSource *self, int counter, const PlbObstacle *obstacle)
{
  refuse (self, counter, (PlbRefusal){ obstacle->is_denial ? EACCES : ENOENT, obstacle->cause, obstacle });
}

void
plb_source_add_fact (PlbSource *self, const char *format, ...)
{
  char line[1024];
  va_list arguments;

  va_start (arguments, format);
  vsnprintf (line, sizeof line, format, arguments);
  va_end (arguments);

  if (self->facts.size > 0)
    self->facts.data[self->facts.size - 1] = '\n';
  plb_put_words (&self->facts, (char *[]){ line, NULL });
}

int
plb_source_open (PlbSource *self, const char *path)
{
  int fd = plb_file_open (self->context->root, "%s", path);

  if (plb_file_read (fd) == NULL)
    {
      plb_source_refuse (self, PLB_ALL_COUNTERS, errno, path);
      plb_close (&fd);
    }
  return fd;
}

bool
plb_source_may_be_asked (const PlbSource *self, const char *prefix)
{
  const PlbRequestRecord *request = self->context->request;

  for (const char *at = NULL; request != NULL && (at = plb_strings_next (request->counters, at)) != NULL;)
    if (strncmp (at, prefix, PLB_MIN (strcspn (at, "*?[\\"), strlen (prefix))) == 0)
      return true;
  return request == NULL;
}

bool
plb_source_needs (const PlbSource *self, int counter)
{
  return self->context->request == NULL || self->wanted[counter];
}

bool
plb_source_records (const PlbSource *self, int counter)
{
  return self->wanted[counter] && self->refusals[counter].error == 0;
}

void
plb_source_hurry (PlbSource *self)
{
  self->due_ns = 0;
}

PlbTrackRecord
plb_source_describe (const PlbSource *self, int counter)
{
  const PlbCounterInfo *info = &self->counters[counter];

  return (PlbTrackRecord){
    .kind = info->kind,
    .name = info->name,
    .title = info->title,
    .description = info->description,
    .group = info->group != NULL ? info->group : self->ops->group,
    .unit = info->unit,
    .period_ns = self->period_ns,
  };
}

static PlbSinkTrack *
add_track (PlbSource *self, int counter, const PlbTrackRecord *definition)
{
  PlbSinkTrack *track = plb_sink_add_track (self->context->sink, definition);

  if (self->counters[counter].shows_work)
    {
      self->work_tracks = plb_resize (self->work_tracks, self->n_work_tracks + 1, sizeof *self->work_tracks);
      self->work_tracks[self->n_work_tracks++] = track;
    }
  return track;
}

PlbSinkTrack *
plb_source_add_instance (PlbSource *self, int counter, int instance, const char *label)
{
  PlbTrackRecord definition = plb_source_describe (self, counter);

  definition.parent = self->tracks[counter] != NULL ? plb_track_get_id (self->tracks[counter]) : 0;
  definition.has_instance = true;
  definition.instance = instance;
  definition.label = label;
  return add_track (self, counter, &definition);
}

/* Offers and refusals */

static bool
is_denial (PlbRefusal refusal)
{
  return plb_is_denial (refusal.error);
}

static const char *
cause_of (PlbRefusal refusal)
{
  if (refusal.obstacle != NULL)
    return "";
  if (is_denial (refusal))
    return "this user may not read ";
  return refusal.error == ENOENT ? "there is no " : "no value comes from ";
}

static const char *
code_of (PlbRefusal refusal)
{
  if (refusal.obstacle != NULL)
    return refusal.obstacle->code;
  return is_denial (refusal) ? "counter-denied" : "counter-not-present";
}

static const char *
fix_of (PlbRefusal refusal)
{
  if (refusal.obstacle != NULL)
    return refusal.obstacle->fix;
  return is_denial (refusal) ? DENIED_FIX : ABSENT_FIX;
}

void
plb_source_write_offers (const PlbSource *self, PlbBuffer *out)
{
  for (size_t i = 0; i < self->n_counters; i++)
    {
      const PlbCounterInfo *info = &self->counters[i];
      PlbRefusal refusal = self->refusals[i];
      bool has_fix = is_denial (refusal) || refusal.obstacle != NULL;
      char reason[1024] = "";

      if (!plb_source_needs (self, (int) i))
        continue;
      if (refusal.error != 0)
        snprintf (reason, sizeof reason, "%s: %s%s.%s%s", is_denial (refusal) ? "Denied" : "Not present",
                  cause_of (refusal), refusal.path, has_fix ? " " : "", has_fix ? fix_of (refusal) : "");

      PlbOfferRecord offer = {
        .name = info->name,
        .title = info->title,
        .description = info->description,
        .group = plb_source_describe (self, (int) i).group,
        .unit = info->unit,
        .kind = info->kind,
        .needs_target = self->ops->needs_target,
        .available = refusal.error == 0,
        .reason = reason,
        .follows_target = self->ops->follows_target,
        .is_foreign = self->ops->is_optional && refusal.error == ENOENT,
        .product = i == 0 ? self->product : NULL,
        .family = i == 0 ? self->family : NULL,
        .facts = i == 0 ? (const char *) self->facts.data : NULL,
      };
      plb_record_encode (out, &(PlbRecord){ .kind = PLB_RECORD_OFFER, .offer = offer });
    }
}

/* Counters that are missing for one reason share a warning. */
static void
warn_of_refusals (const PlbSource *self)
{
  bool *told = plb_alloc (self->n_counters * sizeof *told);

  for (size_t i = 0; i < self->n_counters; i++)
    {
      PlbRefusal refusal = self->refusals[i];
      char names[256] = "";

      for (size_t k = i; k < self->n_counters && refusal.error != 0; k++)
        if (self->wanted[k] && !told[k] && self->refusals[k].error == refusal.error
            && self->refusals[k].path == refusal.path)
          {
            plb_append_name (names, sizeof names, self->counters[k].name);
            told[k] = true;
          }
      if (names[0] != '\0')
        plb_sink_warn (self->context->sink, code_of (refusal), fix_of (refusal),
                       "%s could not be recorded: %s%s.", names, cause_of (refusal), refusal.path);
    }
  free (told);
}

static void
warn_if_idle (const PlbSource *self)
{
  bool has_value = false;
  char names[160] = "";

  for (size_t i = 0; i < self->n_work_tracks; i++)
    {
      if (plb_track_has_moved (self->work_tracks[i]))
        return;
      has_value |= !plb_track_is_empty (self->work_tracks[i]);
    }
  for (int i = 0; i < (int) self->n_counters; i++)
    if (self->counters[i].shows_work && plb_source_records (self, i))
      plb_append_name (names, sizeof names, self->counters[i].name);
  if (has_value && self->ops->idle_fix != NULL)
    plb_sink_warn (self->context->sink, "counter-zero", self->ops->idle_fix, "Zero throughout: %s.", names);
}

void
plb_sources_review (PlbSource *const *sources, size_t n_sources)
{
  char names[512] = "";

  for (size_t i = 0; i < n_sources; i++)
    warn_if_idle (sources[i]);
  for (PlbSource *const *source = sources; source < sources + n_sources; source++)
    for (size_t i = 0; i < (*source)->n_counters; i++)
      if ((*source)->tracks[i] != NULL && plb_track_is_empty ((*source)->tracks[i])
          && !(*source)->explained[i]
          && !((*source)->ops->needs_target && plb_family_is_awaited ((*source)->context->family)))
        plb_append_name (names, sizeof names, (*source)->counters[i].name);

  if (names[0] != '\0')
    plb_sink_warn (sources[0]->context->sink, "counter-empty", "Capture for longer.",
                   "The capture ended before %s had any value.", names);
}

/* Selection */

bool
plb_pattern_selects (const char *pattern, const char *name)
{
  size_t length = strlen (name);

  return fnmatch (pattern, name, 0) == 0 || (strncmp (pattern, name, length) == 0 && pattern[length] == '[');
}

static bool
is_requested (const PlbRequestRecord *request, const char *name)
{
  if (strcmp (name, PLB_SAMPLES_ID) == 0 && request->sample_rate_hz == 0)
    return false;
  for (const char *pattern = NULL; (pattern = plb_strings_next (request->counters, pattern)) != NULL;)
    if (plb_pattern_selects (pattern, name))
      return true;
  return false;
}

PlbSource *
plb_source_start (const PlbSourceOps *ops, PlbContext *context)
{
  PlbSource *self = create (ops, context);
  bool runs = ops->is_wanted != NULL && ops->is_wanted (context);
  bool is_asked = runs;
  bool lacks_target = ops->needs_target && context->family == NULL;

  for (size_t i = 0; i < self->n_counters; i++)
    is_asked |= self->wanted[i] = is_requested (context->request, self->counters[i].name);
  if (is_asked && lacks_target)
    plb_sink_warn (context->sink, "counter-needs-target", "Choose an app, a program or a process.",
                   "The process and thread counters were left out: the capture has no target.");
  if (!is_asked || lacks_target)
    {
      plb_source_free (self);
      return NULL;
    }

  probe (self);
  self->period_ns
      = PLB_MAX (ops->min_period_ns, self->n_counters > 0 ? PLB_SECOND / context->request->rate_hz : 0);
  warn_of_refusals (self);

  for (int i = 0; i < (int) self->n_counters; i++)
    if (plb_source_records (self, i))
      {
        PlbTrackRecord definition = plb_source_describe (self, i);

        if (!self->counters[i].has_own_tracks)
          self->tracks[i] = add_track (self, i, &definition);
        runs = true;
      }
  if (!runs)
    {
      plb_source_free (self);
      return NULL;
    }
  if (self->family != NULL)
    plb_sink_record (context->sink,
                     &(PlbRecord){ .kind = PLB_RECORD_NOTE, .note = { PLB_NOTE_GPU, self->family } });
  context->reads_family |= ops->needs_target || context->request->logcat;
  if (ops->start != NULL)
    ops->start (self);
  return self;
}

void
plb_source_try (const PlbSourceOps *ops, PlbContext *context, PlbBuffer *out)
{
  static const PlbObstacle foreign = { true, "target-denied", "this user may not watch that process",
                                       "Record as the process's own user, or as root." };
  struct perf_event_attr clock
      = { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .exclude_kernel = true };
  PlbSource *self = create (ops, context);
  int pid = (int) context->request->pid;
  bool is_asked = false;

  for (size_t i = 0; i < self->n_counters; i++)
    is_asked |= self->wanted[i] = is_requested (context->request, self->counters[i].name);
  if (is_asked)
    probe (self);
  /* A probe tries perf events on the agent itself. */
  if (is_asked && ops->uses_perf && pid > 0 && plb_is_denial (plb_perf_try_event (clock, pid, -1)))
    for (int i = 0; i < (int) self->n_counters; i++)
      if (plb_source_records (self, i))
        plb_source_refuse_for (self, i, &foreign);
  plb_source_write_offers (self, out);
  plb_source_free (self);
}

/* Returns: (transfer full): for each of the request's patterns, whether it matches a counter */
static bool *
find_known (const PlbContext *context)
{
  PlbStrings patterns = context->request->counters;
  PlbContext listing = { .root = context->root, .request = context->request };
  bool *known = plb_alloc (patterns.size * sizeof *known);
  bool has_unknown = true;

  for (const PlbSourceOps *const *ops = plb_sources; *ops != NULL && has_unknown; ops++)
    {
      PlbSource *source = create (*ops, &listing);
      bool *is_known = known;

      has_unknown = false;
      for (const char *pattern = NULL; (pattern = plb_strings_next (patterns, pattern)) != NULL; is_known++)
        {
          for (size_t i = 0; i < source->n_counters && !*is_known; i++)
            *is_known = plb_pattern_selects (pattern, source->counters[i].name);
          has_unknown |= !*is_known;
        }
      plb_source_free (source);
    }
  return known;
}

bool
plb_sources_check_request (const PlbContext *context, PlbProblem *problem)
{
  char unknown[512] = "";
  bool has_work = context->request->logcat;
  bool *known = find_known (context);
  size_t i = 0;

  for (const char *pattern = NULL;
       (pattern = plb_strings_next (context->request->counters, pattern)) != NULL;)
    if (known[i++])
      has_work = true;
    else
      plb_append_name (unknown, sizeof unknown, pattern);
  free (known);

  if (unknown[0] == '\0')
    return true;
  plb_problem_set (problem, "counter-unknown", UNKNOWN_FIX, "No counter matches %s.", unknown);
  plb_sink_warn (context->sink, problem->code, problem->fix, "%s", problem->message);
  return has_work;
}
