/* What code inside the program reports: its annotations, and the work that the GPU layers see. */
#include "sources/inside/door.h"
#include "sources/inside/kin.h"
#include "sources/inside/scribe.h"
#include "sources/sources.h"

#define BUSY_PERIOD_NS (10 * PLB_MS)
#define IDLE_PERIOD_NS (10 * PLB_SECOND)
#define ROLL_CALL_PERIOD_NS (100 * PLB_MS)
/* So that a flood does not hold up the counters. */
#define PASS_NS (20 * PLB_MS)
/* How long a capture of the whole system waits for the other agents to take or refuse a ring. */
#define DEFERENCE_NS (2 * PLB_SECOND)
/* An app's new process is known by its name, at a later scan. */
#define APP_PATIENCE_NS (2 * PLB_SECOND)
#define MAX_RINGS 4096
/* Enough to empty the socket's queue. */
#define LAST_ANSWERS 20

typedef struct
{
  PlbInlet inlet;
  int64_t came_ns;
} Offer;

typedef struct
{
  PlbDoor door;
  PlbGuests guests;
  Offer *offers; /* neither taken nor refused yet */
  size_t n_offers;
  PlbScribe **scribes;
  size_t n_scribes;
  size_t next_scribe; /* the first to read in the next pass */
  int64_t roll_called_ns;
  bool has_rival;
} Inside;

static const PlbCounterInfo counters[] = {
  [PLB_INSIDE_ANNOTATIONS]
  = { "app.annotations", PLB_TRACK_SLICES, "", N_ ("Annotations"),
      N_ ("The ranges, markers, counters and frames that a program reports with plumbline-annotate.h."),
      .has_own_tracks = true },
  [PLB_INSIDE_GPU]
  = { "gpu.timeline", PLB_TRACK_SLICES, "", N_ ("GPU Timeline Events"),
      N_ ("Each render pass, dispatch, kernel and transfer of a Vulkan or OpenCL program, and its frames."),
      .has_own_tracks = true, .group = N_ ("GPU Workloads") },
};

/* Meeting programs */

static void
warn_of_rival (PlbSource *source, int pid)
{
  Inside *self = source->state;

  if (!self->has_rival)
    plb_sink_warn (source->context->sink, "process-taken",
                   "Stop the other capture. This one then takes over.",
                   "Another capture is receiving the annotations and GPU work of process %d.", pid);
  self->has_rival = true;
}

static void
on_inlet (PlbInlet inlet, void *user_data)
{
  PlbSource *source = user_data;
  Inside *self = source->state;

  if (inlet.is_damaged)
    {
      if (plb_kin_includes (source->context, &inlet))
        plb_sink_warn (source->context->sink, "channel-version",
                       "Rebuild it with this Plumbline's plumbline-annotate.h.",
                       "A program reported in a form that this agent cannot read.");
      return;
    }
  if (inlet.is_held && source->context->family == NULL)
    {
      plb_sink_warn (
          source->context->sink, "process-held", "Record it with --pid, or start it with PLUMBLINE_WAIT=0.",
          "Process %d is waiting for a capture of its own, and this one does not release it.", inlet.pid);
      plb_inlet_refuse (&inlet);
      return;
    }
  if (self->n_offers + self->n_scribes == MAX_RINGS)
    {
      plb_sink_warn (source->context->sink, "too-many-tracks", "Annotate fewer threads.",
                     "More than %d threads report at once. Later ones are left out.", MAX_RINGS);
      plb_inlet_refuse (&inlet);
      return;
    }
  self->offers = plb_resize (self->offers, self->n_offers + 1, sizeof *self->offers);
  self->offers[self->n_offers++] = (Offer){ inlet, plb_now () };
}

/* An agent that launched the process is waited for however slow it is. */
static bool
must_defer (const Offer *offer, int64_t now_ns)
{
  return plb_inlet_is_contested (&offer->inlet)
         && (now_ns - offer->came_ns < DEFERENCE_NS || plb_kin_is_anothers (&offer->inlet));
}

/* Returns: (nullable): NULL while another agent has the process, or should have the chance */
static PlbGuest *
admit (PlbSource *source, const Offer *offer, int64_t now_ns)
{
  Inside *self = source->state;
  bool gives_way = source->context->family == NULL;

  if (plb_inlet_is_taken (&offer->inlet) || (gives_way && must_defer (offer, now_ns)))
    return NULL;

  int claim_fd = plb_door_claim (offer->inlet.pid, gives_way);
  return claim_fd >= 0 || errno != EADDRINUSE ? plb_guests_add (&self->guests, offer->inlet.pid, claim_fd)
                                              : NULL;
}

/* Returns: whether the offer has been taken or refused */
static bool
decide (PlbSource *source, Offer *offer, int64_t now_ns)
{
  Inside *self = source->state;
  const PlbContext *context = source->context;
  PlbGuest *guest = plb_table_get (&self->guests.by_pid, (uint32_t) offer->inlet.pid);

  if (guest == NULL && !plb_kin_includes (context, &offer->inlet))
    {
      if (context->request->target == PLB_TARGET_PACKAGE && now_ns - offer->came_ns < APP_PATIENCE_NS
          && !context->is_ending)
        return false;
      plb_inlet_refuse (&offer->inlet);
      return true;
    }

  if (guest == NULL)
    guest = admit (source, offer, now_ns);
  if (guest != NULL && !guest->is_yielded && plb_inlet_take (&offer->inlet))
    {
      self->scribes = plb_resize (self->scribes, self->n_scribes + 1, sizeof *self->scribes);
      self->scribes[self->n_scribes++] = plb_scribe_new (offer->inlet, guest);
      return true;
    }

  bool will_have_it = context->family != NULL && plb_door_ask_for (offer->inlet.pid) && !context->is_ending;
  if (!plb_inlet_is_taken (&offer->inlet) && !context->is_ending)
    return false;
  if (!will_have_it
      && plb_source_records (source, offer->inlet.is_layer ? PLB_INSIDE_GPU : PLB_INSIDE_ANNOTATIONS))
    warn_of_rival (source, offer->inlet.pid);
  plb_inlet_refuse (&offer->inlet);
  return true;
}

/* Returns: whether more may be waiting at the door */
static bool
meet (PlbSource *source, int64_t now_ns)
{
  Inside *self = source->state;
  bool has_more = plb_door_answer (&self->door, on_inlet, source);
  size_t kept = 0;

  source->fds[0] = self->door.is_starved ? -1 : self->door.fd;
  for (size_t i = 0; i < self->n_offers; i++)
    if (!decide (source, &self->offers[i], now_ns))
      self->offers[kept++] = self->offers[i];
  self->n_offers = kept;
  return has_more;
}

/* Reading */

static bool
check_guest (void *value, void *unused)
{
  PlbGuest *guest = value;

  guest->is_yielded = plb_door_is_asked_for (guest->claim_fd);
  guest->is_gone = guest->is_yielded || !plb_kin_is_running (guest->pid);
  return true;
}

/* Returns: whether the ring has more to give */
static bool
review (PlbSource *source, PlbScribe *scribe, int64_t now_ns)
{
  bool is_over = scribe->has_ended || scribe->guest->is_gone;

  if (scribe->inlet.is_damaged)
    plb_sink_warn (
        source->context->sink, "channel-damaged",
        "Look for a stray write in the program, or an annotation in a signal handler.",
        "A program overwrote the buffer that it reports through. What it reported afterwards is missing.");
  if (is_over || scribe->inlet.is_damaged || source->context->is_ending)
    plb_scribe_finish (scribe, is_over ? now_ns : 0);
  plb_scribe_mark_losses (scribe);
  return !is_over && !scribe->inlet.is_damaged && !source->context->is_ending;
}

/* While the link is slow the rings are left to fill, and their writers count what is lost. */
static void
read_rings (PlbSource *source)
{
  Inside *self = source->state;
  const PlbContext *context = source->context;
  size_t n_read = 0;
  size_t kept = 0;

  /* All at once, so that the threads' values are cut off at about the same time. */
  for (size_t i = 0; i < self->n_scribes; i++)
    plb_inlet_snap (&self->scribes[i]->inlet);

  int64_t now_ns = plb_now ();
  while (n_read < self->n_scribes
         && (context->is_ending || (!plb_sink_is_crowded (context->sink) && plb_now () - now_ns < PASS_NS)))
    plb_scribe_read (self->scribes[(self->next_scribe + n_read++) % self->n_scribes], now_ns);
  plb_guests_settle (&self->guests);

  for (size_t i = 0; i < n_read; i++)
    {
      PlbScribe **scribe = &self->scribes[(self->next_scribe + i) % self->n_scribes];

      if (review (source, *scribe, now_ns))
        continue;
      plb_scribe_free (*scribe);
      *scribe = NULL;
    }

  size_t next = self->n_scribes > 0 ? (self->next_scribe + n_read) % self->n_scribes : 0;
  for (size_t i = 0; i < self->n_scribes; i++)
    {
      if (i == next)
        self->next_scribe = kept;
      if (self->scribes[i] != NULL)
        self->scribes[kept++] = self->scribes[i];
    }
  self->n_scribes = kept;
}

/* The end */

static void
await_layers (Inside *self)
{
  int64_t deadline_ns = plb_now () + PLB_WIRE_FLUSH_NS;
  struct timespec pause = plb_timespec (PLB_MS);

  for (size_t i = 0; i < self->n_scribes; i++)
    plb_inlet_stop (&self->scribes[i]->inlet);
  for (size_t i = 0; i < self->n_scribes; i++)
    while (plb_inlet_is_stopping (&self->scribes[i]->inlet) && plb_now () < deadline_ns
           && plb_kin_is_running (self->scribes[i]->inlet.pid))
      nanosleep (&pause, NULL);
}

static const char *
advise (const PlbRequestRecord *request)
{
  if (request->target == PLB_TARGET_PROGRAM)
    return "If it does use one, set the GPU Timeline layer driver to Auto or On. Otherwise leave "
           "gpu.timeline out.";
  if (request->target == PLB_TARGET_PACKAGE)
    return "The layer is loaded only into a debuggable app, as it starts. For OpenGL ES, use the frames, the "
           "counters and the render stages.";
  return "The layer is loaded as a program starts: launch it from Plumbline, or start it with the layer and "
         "as the agent's user.";
}

/* A GPU's template has gpu.timeline, but no layer is loaded for a capture of the whole system. */
static bool
expects_gpu_api (const PlbSource *source)
{
  PlbStrings asked = source->context->request->counters;

  return plb_source_records (source, PLB_INSIDE_GPU)
         && (source->context->family != NULL
             || plb_strings_next (asked, plb_strings_next (asked, NULL)) == NULL);
}

static void
finish (PlbSource *source, int64_t now_ns)
{
  Inside *self = source->state;
  const PlbContext *context = source->context;

  for (int i = 0; i < LAST_ANSWERS && meet (source, now_ns); i++)
    continue;
  /* First, so that a writer whose ring closes finds no new one here. */
  plb_door_clear (&self->door);
  source->fds[0] = -1;
  await_layers (self);
  plb_table_sift (&self->guests.by_pid, check_guest, NULL);
  read_rings (source);
  plb_guests_clear (&self->guests);

  if (expects_gpu_api (source) && !self->guests.has_gpu_api && !self->has_rival)
    plb_sink_warn (context->sink, "no-gpu-api", advise (context->request),
                   "There are no GPU workloads: %s Vulkan or OpenCL, or the layer was not loaded.",
                   context->family != NULL ? "the program did not use" : "no program used");
}

/* The source */

static void
inside_probe (PlbSource *source)
{
  static const PlbObstacle crowd
      = { true, "channel-busy", "eight other captures are listening to programs", "Stop one of them." };
  static const PlbObstacle no_socket
      = { true, "counter-denied", "the agent may not listen on a Unix socket", "Record as root." };
  Inside *self = source->state;

  self->guests.source = source;
  self->door.fd = -1;
  /* Programs would hand their rings to an agent that is only asked what it could record. */
  if (source->context->sink == NULL)
    return;

  int error = plb_door_open (&self->door);
  if (error != 0)
    plb_source_refuse_for (source, PLB_ALL_COUNTERS, error == EADDRINUSE ? &crowd : &no_socket);
}

static void
inside_start (PlbSource *source)
{
  const PlbFamily *family = source->context->family;

  source->fds[0] = ((Inside *) source->state)->door.fd;
  /* A process that reports to another agent does not call on this one. */
  for (const PlbMember *member = family != NULL ? family->members : NULL; member != NULL;
       member = member->next)
    {
      int fd = plb_door_claim (member->pid, false);

      if (fd < 0 && errno == EADDRINUSE && !plb_door_ask_for (member->pid))
        warn_of_rival (source, member->pid);
      plb_close (&fd);
    }
}

static void
inside_poll (PlbSource *source, int64_t now_ns)
{
  Inside *self = source->state;
  bool calls_roll = now_ns - self->roll_called_ns >= ROLL_CALL_PERIOD_NS;

  if (self->door.fd < 0)
    return;
  if (source->context->is_ending)
    {
      finish (source, now_ns);
      return;
    }

  /* Before the door is answered and the rings are read, so that nothing of a dead process is still to come.
   */
  if (calls_roll)
    plb_table_sift (&self->guests.by_pid, check_guest, NULL);
  meet (source, now_ns);
  read_rings (source);
  if (calls_roll)
    {
      self->roll_called_ns = now_ns;
      plb_guests_sweep (&self->guests, plb_now ());
    }

  bool is_busy
      = self->guests.by_pid.count + self->n_offers + self->door.n_callers > 0 || self->door.is_starved;
  source->period_ns = is_busy ? BUSY_PERIOD_NS : IDLE_PERIOD_NS;
}

static void
inside_read (PlbSource *source, int64_t now_ns)
{
  plb_source_hurry (source);
}

static void
inside_stop (PlbSource *source)
{
  Inside *self = source->state;

  plb_door_clear (&self->door);
  for (size_t i = 0; i < self->n_offers; i++)
    plb_inlet_refuse (&self->offers[i].inlet);
  for (size_t i = 0; i < self->n_scribes; i++)
    plb_scribe_free (self->scribes[i]);
  free (self->offers);
  free (self->scribes);
  plb_guests_clear (&self->guests);
}

const PlbSourceOps plb_inside_source = {
  .group = N_ ("Annotations"),
  .counters = counters,
  .n_counters = PLB_COUNT (counters),
  .follows_target = true,
  .min_period_ns = BUSY_PERIOD_NS,
  .state_size = sizeof (Inside),
  .probe = inside_probe,
  .start = inside_start,
  .poll = inside_poll,
  .read = inside_read,
  .stop = inside_stop,
};
