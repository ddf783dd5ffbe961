#include "sources/inside/guests.h"

#include <math.h>
#include <stdio.h>

#define COUNTER_PREFIX "app.counter."
#define MAX_COUNTER_NAMES 65536
/* So that a flood of them fits in a chunk. */
#define VALUES_PER_FLUSH 100000

typedef struct
{
  PlbGuestTrackKind kind;
  PlbSinkTrack *sink_track; /* a stream of frames has none until its first is complete */
  int64_t last_ns;          /* of its last value or mark; 0 before the first */
  uint64_t n_frame_losses;  /* the guest's, at that mark */
  bool is_layer;
  char label[];
} Track;

struct PlbGuestPoint
{
  PlbGuest *guest;
  Track *track; /* NULL for a loss of frame marks */
  int64_t time_ns;
  size_t order;
  double value;
  int64_t budget_ns;
};

static const struct
{
  size_t limit; /* for each process */
  const char *plural;
} kinds[PLB_GUEST_N_KINDS] = {
  [PLB_GUEST_THREAD] = { 16384, "annotated threads" },       [PLB_GUEST_COUNTER] = { 1024, "counters" },
  [PLB_GUEST_FRAMES] = { 256, "streams of frames" },         [PLB_GUEST_QUEUE] = { 1024, "GPU queues" },
  [PLB_GUEST_CALLS] = { 16384, "threads that use the GPU" },
};

PlbGuest *
plb_guests_add (PlbGuests *self, int pid, int claim_fd)
{
  PlbGuest *guest = plb_alloc (sizeof *guest);

  *guest = (PlbGuest){ .all = self, .pid = pid, .claim_fd = claim_fd };
  plb_table_set (&self->by_pid, (uint32_t) pid, guest);
  return guest;
}

static void
free_guest (void *value)
{
  PlbGuest *guest = value;

  plb_table_clear (&guest->tracks, free);
  plb_close (&guest->claim_fd);
  free (guest);
}

static bool
retire_track (void *value, void *now_ns)
{
  Track *track = value;

  if (track->kind == PLB_GUEST_COUNTER)
    plb_track_put_gap (track->sink_track, PLB_MAX (*(int64_t *) now_ns, track->last_ns + 1));
  if (track->sink_track != NULL)
    plb_track_retire (track->sink_track);
  free (track);
  return false;
}

static bool
keep_guest (void *value, void *now_ns)
{
  PlbGuest *guest = value;

  if (!guest->is_gone || guest->n_rings > 0)
    return true;
  plb_table_sift (&guest->tracks, retire_track, now_ns);
  free_guest (guest);
  return false;
}

void
plb_guests_sweep (PlbGuests *self, int64_t now_ns)
{
  plb_table_sift (&self->by_pid, keep_guest, &now_ns);
}

static void
keep (void *value)
{
}

void
plb_guests_clear (PlbGuests *self)
{
  plb_table_clear (&self->by_pid, free_guest);
  plb_table_clear (&self->counter_names, keep);
  plb_buffer_clear (&self->scratch);
  free (self->points);
  self->points = NULL;
}

/* Tracks */

/* FNV-1a, whose 64 bits make the names themselves needless as keys. */
static uint64_t
hash (const char *text)
{
  uint64_t sum = UINT64_C (0xcbf29ce484222325);

  for (; *text != '\0'; text++)
    sum = (sum ^ (uint8_t) *text) * UINT64_C (0x100000001b3);
  return sum;
}

/* Returns: (nullable) */
static Track *
obtain (PlbGuest *self, PlbGuestTrackKind kind, uint64_t id, const char *label)
{
  uint64_t key = id << 3 | kind;
  Track *track = plb_table_get (&self->tracks, key);

  if (track != NULL)
    return track;
  if (self->n_tracks[kind] >= kinds[kind].limit)
    {
      if (self->n_tracks[kind]++ == kinds[kind].limit)
        plb_sink_warn (self->all->source->context->sink, "too-many-tracks",
                       "Use fewer. A name should not hold a number that keeps changing.",
                       "A process has more than %zu %s. What the others report is counted as lost.",
                       kinds[kind].limit, kinds[kind].plural);
      return NULL;
    }

  size_t size = strlen (label) + 1;
  track = plb_alloc (sizeof *track + size);
  track->kind = kind;
  memcpy (track->label, label, size);
  self->n_tracks[kind]++;
  plb_table_set (&self->tracks, key, track);
  return track;
}

static PlbSinkTrack *
add_instance (const PlbGuest *self, PlbTrackRecord definition, int instance, const char *label)
{
  definition.kind = PLB_TRACK_SLICES;
  definition.has_instance = true;
  definition.instance = instance;
  definition.label = label;
  definition.period_ns = 0;
  return plb_sink_add_track (self->all->source->context->sink, &definition);
}

PlbSinkTrack *
plb_guest_get_thread (PlbGuest *self, PlbGuestTrackKind kind, int tid, int64_t time_ns)
{
  static const PlbTrackRecord calls = {
    .name = "gpu.calls",
    .title = N_ ("GPU Calls"),
    .description = N_ ("A thread's submits, builds and waits, linked to the work that they concern."),
    .group = N_ ("GPU Workloads"),
  };
  const PlbSource *source = self->all->source;
  PlbOwners *owners = source->context->owners;
  Track *track = obtain (self, kind, (uint32_t) tid, "");

  if (track != NULL && track->sink_track == NULL)
    {
      PlbTrackRecord definition
          = kind == PLB_GUEST_CALLS ? calls : plb_source_describe (source, PLB_INSIDE_ANNOTATIONS);

      definition.owner = plb_owners_get_thread (owners, self->pid, tid, time_ns);
      track->sink_track
          = add_instance (self, definition, tid, plb_owners_get_name (owners, self->pid, tid, time_ns));
    }
  return track != NULL ? track->sink_track : NULL;
}

PlbSinkTrack *
plb_guest_get_queue (PlbGuest *self, uint64_t id, const char *label)
{
  static const PlbTrackRecord queue = {
    .name = "gpu.workload",
    .title = N_ ("GPU Workloads"),
    .description = N_ ("The work on one Vulkan or OpenCL queue, as the GPU timed it."),
    .group = N_ ("GPU Workloads"),
  };
  Track *track = obtain (self, PLB_GUEST_QUEUE, id, label);

  if (track != NULL && track->sink_track == NULL)
    track->sink_track = add_instance (self, queue, self->all->n_queues++, label);
  return track != NULL ? track->sink_track : NULL;
}

/* The first process to use a name has it bare, so that an expression holds from one run to the next. */
static PlbSinkTrack *
add_counter (PlbGuest *self, const char *name, int64_t time_ns)
{
  PlbGuests *all = self->all;
  char id[sizeof COUNTER_PREFIX + PLUMBLINE_MAX_NAME];
  PlbTrackRecord definition = {
    .kind = PLB_TRACK_GAUGE,
    .name = id,
    .title = name,
    .description = N_ ("A value that the program reports."),
    .group = all->source->ops->group,
  };

  snprintf (id, sizeof id, COUNTER_PREFIX "%s", name);
  if (plb_table_get (&all->counter_names, hash (name)) == NULL
      && all->counter_names.count < MAX_COUNTER_NAMES)
    plb_table_set (&all->counter_names, hash (name), all);
  else
    {
      definition.has_instance = true;
      definition.instance = self->pid;
      definition.owner = plb_owners_get_process (all->source->context->owners, self->pid, time_ns);
    }
  return plb_sink_add_track (all->source->context->sink, &definition);
}

/* Values and frame marks */

static void
gather (PlbGuests *self, PlbGuestPoint point)
{
  if (self->n_points == self->points_capacity)
    {
      self->points_capacity = PLB_MAX (64, 2 * self->points_capacity);
      self->points = plb_resize (self->points, self->points_capacity, sizeof *self->points);
    }
  point.order = self->n_points;
  self->points[self->n_points++] = point;
}

bool
plb_guest_count (PlbGuest *self, const char *name, int64_t time_ns, double value)
{
  const char *title = *name != '\0' ? name : "unnamed";
  Track *track = obtain (self, PLB_GUEST_COUNTER, hash (title), "");

  if (track == NULL)
    return false;
  if (track->sink_track == NULL)
    track->sink_track = add_counter (self, title, time_ns);
  gather (self->all, (PlbGuestPoint){ self, track, time_ns, .value = value });
  return true;
}

bool
plb_guest_mark_frame (PlbGuest *self, bool is_layer, const char *stream, int64_t time_ns, int64_t budget_ns)
{
  const char *label = *stream != '\0' ? stream : "Frames";
  Track *track = obtain (self, PLB_GUEST_FRAMES, hash (label) << 1 | is_layer, label);

  if (track == NULL)
    return false;
  track->is_layer = is_layer;
  gather (self->all, (PlbGuestPoint){ self, track, time_ns, .budget_ns = budget_ns });
  return true;
}

void
plb_guest_break_frames (PlbGuest *self, int64_t time_ns)
{
  gather (self->all, (PlbGuestPoint){ self, NULL, time_ns });
}

/* Each value is kept, though the clock may not have moved since the last. */
static void
put_value (const PlbGuestPoint *point)
{
  Track *track = point->track;
  double value = point->value;

  track->last_ns = PLB_MAX (point->time_ns, track->last_ns + 1);
  if (!isfinite (value))
    plb_track_put_gap (track->sink_track, track->last_ns);
  else
    plb_track_put_double (track->sink_track, track->last_ns, value);
  if (++point->guest->all->n_values % VALUES_PER_FLUSH == 0)
    plb_sink_flush (point->guest->all->source->context->sink, plb_now (), false);
}

static void
put_frame (const PlbGuestPoint *point)
{
  static const PlbTrackRecord frames = {
    .name = "frame.interval",
    .title = N_ ("Frames"),
    .description = N_ ("The time from each frame to the next."),
    .group = N_ ("Frames"),
  };
  PlbGuest *guest = point->guest;
  Track *track = point->track;
  int64_t end_ns = PLB_MAX (point->time_ns, track->last_ns);
  PlbArgument arguments[] = {
    { "source", PLB_ARGUMENT_STRING, .string = track->is_layer ? "vulkan" : "annotation" },
    { "budget_ns", PLB_ARGUMENT_INT, .integer = point->budget_ns },
  };

  if (track->last_ns != 0 && track->n_frame_losses == guest->n_frame_losses)
    {
      if (track->sink_track == NULL)
        track->sink_track = add_instance (guest, frames, guest->all->n_streams++, track->label);
      plb_track_put_slice (track->sink_track, &(PlbSlice){ .time_ns = track->last_ns,
                                                           .duration_ns = end_ns - track->last_ns,
                                                           .name = "Frame",
                                                           .arguments = arguments,
                                                           .n_arguments = point->budget_ns > 0 ? 2 : 1 });
    }
  track->last_ns = end_ns;
  track->n_frame_losses = guest->n_frame_losses;
}

static int
compare_points (const void *a, const void *b)
{
  const PlbGuestPoint *first = a;
  const PlbGuestPoint *second = b;

  if (first->time_ns != second->time_ns)
    return first->time_ns < second->time_ns ? -1 : 1;
  return first->order < second->order ? -1 : 1;
}

void
plb_guests_settle (PlbGuests *self)
{
  size_t n_ordered = 1;

  while (n_ordered < self->n_points && self->points[n_ordered - 1].time_ns <= self->points[n_ordered].time_ns)
    n_ordered++;
  if (n_ordered < self->n_points)
    qsort (self->points, self->n_points, sizeof *self->points, compare_points);

  for (size_t i = 0; i < self->n_points; i++)
    if (self->points[i].track == NULL)
      self->points[i].guest->n_frame_losses++;
    else
      (self->points[i].track->kind == PLB_GUEST_COUNTER ? put_value : put_frame) (&self->points[i]);
  self->n_points = 0;
}

/* Losses */

typedef struct
{
  PlbSink *sink;
  PlbGuestTrackKind kind;
  PlbLossRecord *loss;
} Marking;

static bool
mark_track (void *value, void *user_data)
{
  const Track *track = value;
  const Marking *marking = user_data;

  if (track->kind == marking->kind && track->sink_track != NULL)
    {
      marking->loss->track = plb_track_get_id (track->sink_track);
      plb_sink_record (marking->sink, &(PlbRecord){ .kind = PLB_RECORD_LOSS, .loss = *marking->loss });
      marking->loss->slices = marking->loss->points = 0;
    }
  return true;
}

void
plb_guest_mark_loss (PlbGuest *self, PlbGuestTrackKind kind, PlbLossRecord *loss)
{
  plb_table_sift (&self->tracks, mark_track, &(Marking){ self->all->source->context->sink, kind, loss });
}
