#include "config.h"

#include "analysis/frames.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/slice-walk.h"
#include "catalog/units.h"
#include "format/frames.h"

#define SECOND_NS 1000000000
/* A frame is slow beyond this many times what is expected. One missed refresh makes a frame at half the
 * display's rate 1.5 times as long, so this is a little less. */
#define SLACK 1.4
/* The pace is the median of this many frames. */
#define PACE_FRAMES 15
#define N_STATED_SAMPLES 5
#define N_SPACING_SAMPLES 255
#define USUAL_HZ 60
#define RATE_TOLERANCE 0.03
#define JITTER_TOLERANCE 0.1
#define FANOUT 8
#define N_LEVELS 7

typedef struct
{
  gint64 start_ns;
  gint64 duration_ns;
  guint64 number : 56; /* its slice's */
  guint64 verdict : 8;
} Entry;

/* FANOUT entries, or blocks of the level below. */
typedef struct
{
  gint64 total_ns;
  gint64 longest_ns;
  guint32 longest;
  guint32 n_janks;
} Block;

struct PlbFrames
{
  GMutex mutex;
  PlbCapture *capture; /* which owns them */
  const PlbTrack *track;
  PlbFrameSource source;
  int has_thread; /* atomic */

  GArray *entries;
  GArray *levels[N_LEVELS]; /* Block: only whole ones */
  PlbFrameBudget budget;
  guint budget_basis; /* how many frames it was found from */

  gint64 next_ns;   /* where reading goes on */
  gint64 newest_ns; /* the latest start that was read */
  guint64 n_read;
  guint64 n_wanted; /* the track's count as this pass began */
  gboolean is_in_pass;
  gboolean is_from_start;

  /* Of the frame timeline's last entry. */
  gint64 vsync_ns;
  gboolean is_unshown;
};

#define ENTRY(self, index) (&g_array_index ((self)->entries, Entry, index))

static const char *const verdicts[][2] = {
  { "ok", N_ ("OK") },
  { "over-budget", N_ ("Over budget") },
  { "jank", N_ ("Jank") },
  { "dropped", N_ ("Dropped") },
};

const char *
plb_verdict_get_name (PlbVerdict verdict)
{
  return verdicts[verdict][0];
}

const char *
plb_verdict_get_title (PlbVerdict verdict)
{
  return _ (verdicts[verdict][1]);
}

char *
plb_frame_budget_format (PlbFrameBudget budget)
{
  g_autofree char *time = plb_format_value ("ns", FALSE, (double) budget.refresh_ns);

  /* Translators: the time that the display gives a frame, as in “16.7 ms budget”. */
  return g_strdup_printf (budget.is_inferred ? _ ("%s budget (inferred)") : _ ("%s budget"), time);
}

/* The budget */

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

static gint64
take_median (gint64 *times, guint count)
{
  qsort (times, count, sizeof *times, compare_times);
  return count > 0 ? times[count / 2] : 0;
}

static guint
get_sample (guint basis, guint sample, guint n_samples)
{
  return (guint) ((guint64) basis * (2 * sample + 1) / (2 * (guint64) n_samples));
}

/* Returns: 0 if the frames do not say */
static gint64
read_stated_budget (const PlbFrames *self, guint basis)
{
  gint64 stated[N_STATED_SAMPLES];
  guint count = 0;

  for (guint i = 0; i < N_STATED_SAMPLES; i++)
    {
      const Entry *entry = ENTRY (self, get_sample (basis, i, N_STATED_SAMPLES));

      stated[count] = plb_slice_get_integer (self->capture, entry->number, PLB_FRAME_BUDGET);
      count += stated[count] > 0 && stated[count] <= SECOND_NS;
    }
  return take_median (stated, count);
}

/* The median of a program that waits for no display falls near some rate by chance. */
static gboolean
keeps_time (const gint64 *spacings, guint count, int rate)
{
  guint n_in_time = 0;

  for (guint i = 0; i < count; i++)
    {
      double refreshes = (double) spacings[i] * rate / SECOND_NS;

      n_in_time += ABS (refreshes - MAX (round (refreshes), 1)) < JITTER_TOLERANCE;
    }
  return 3 * n_in_time >= 2 * count;
}

static gint64
infer_budget (const PlbFrames *self, guint basis)
{
  static const int rates[] = { 72, 75, 90, 120, 144, 165, 240 };
  guint count = MIN (basis - 1, N_SPACING_SAMPLES);
  gint64 spacings[N_SPACING_SAMPLES];
  int rate = USUAL_HZ;

  for (guint i = 0; i < count; i++)
    {
      const Entry *entry = ENTRY (self, get_sample (basis - 1, i, count));

      spacings[i] = entry[1].start_ns - entry->start_ns;
    }

  double seconds = (double) take_median (spacings, count) / SECOND_NS;
  double least = RATE_TOLERANCE;

  for (gsize i = 0; i < G_N_ELEMENTS (rates); i++)
    if (ABS (seconds * rates[i] - 1) < least && keeps_time (spacings, count, rates[i]))
      {
        least = ABS (seconds * rates[i] - 1);
        rate = rates[i];
      }
  return (SECOND_NS + rate / 2) / rate;
}

/* It is found again each time that the frames have grown by a fifth or so, from a number of them that does
 * not depend on how they arrived. Returns: whether it changed */
static gboolean
update_budget (PlbFrames *self)
{
  guint shift = MAX (g_bit_storage (self->entries->len), 3) - 3;
  guint basis = self->entries->len >> shift << shift;
  gint64 before_ns = self->budget.refresh_ns;

  if (basis == self->budget_basis || basis == 0)
    return FALSE;

  gint64 stated_ns = read_stated_budget (self, basis);

  self->budget_basis = basis;
  self->budget = (PlbFrameBudget){ stated_ns > 0 ? stated_ns : infer_budget (self, basis), stated_ns == 0 };
  return self->budget.refresh_ns != before_ns;
}

/* Verdicts and sums */

/* The first frames have too few before them, so they are held against each other. */
static PlbVerdict
judge (const PlbFrames *self, guint index)
{
  gint64 expected_ns = (gint64) ((double) ENTRY (self, index)->duration_ns / SLACK);
  guint first = MAX (index, PACE_FRAMES) - PACE_FRAMES;
  guint end = MIN (first + PACE_FRAMES, self->entries->len);
  guint n_quicker = 0;

  if (expected_ns <= self->budget.refresh_ns)
    return PLB_VERDICT_OK;
  for (guint i = first; i < end; i++)
    n_quicker += ENTRY (self, i)->duration_ns < expected_ns;
  return 2 * n_quicker > end - first ? PLB_VERDICT_JANK : PLB_VERDICT_OVER_BUDGET;
}

/* @level: -1 for an entry */
static Block
get_block (const PlbFrames *self, int level, guint index)
{
  if (level >= 0)
    return g_array_index (self->levels[level], Block, index);

  const Entry *entry = ENTRY (self, index);

  return (Block){ entry->duration_ns, entry->duration_ns, index, entry->verdict >= PLB_VERDICT_JANK };
}

static void
merge (Block *self, Block other)
{
  /* Frames from a file may be of any length. */
  self->total_ns = MIN (self->total_ns, G_MAXINT64 - other.total_ns) + other.total_ns;
  self->n_janks += other.n_janks;
  if (other.longest_ns > self->longest_ns)
    {
      self->longest_ns = other.longest_ns;
      self->longest = other.longest;
    }
}

static void
review_from (PlbFrames *self, guint first)
{
  guint count = self->entries->len;

  for (guint i = first; i < count && !plb_frame_source_judges (self->source); i++)
    ENTRY (self, i)->verdict = judge (self, i);

  for (int level = 0; level < N_LEVELS; level++)
    {
      first /= FANOUT;
      count /= FANOUT;
      g_array_set_size (self->levels[level], count);
      for (guint i = first; i < count; i++)
        {
          Block block = { .longest_ns = -1 };

          for (guint k = 0; k < FANOUT; k++)
            merge (&block, get_block (self, level - 1, i * FANOUT + k));
          g_array_index (self->levels[level], Block, i) = block;
        }
    }
}

static PlbTimedFrame
get_frame (const PlbFrames *self, guint index)
{
  const Entry *entry = ENTRY (self, index);

  return (PlbTimedFrame){ entry->start_ns, entry->duration_ns, index, entry->verdict };
}

static PlbFrameSum
sum (const PlbFrames *self, guint first, guint end)
{
  Block all = { .longest_ns = -1 };
  guint count = end - first;

  if (first >= end)
    return (PlbFrameSum){ 0 };
  for (int level = -1; first < end; level++, first /= FANOUT, end /= FANOUT)
    {
      while (first < end && (first % FANOUT != 0 || level == N_LEVELS - 1))
        merge (&all, get_block (self, level, first++));
      while (first < end && end % FANOUT != 0)
        merge (&all, get_block (self, level, --end));
    }
  return (PlbFrameSum){ count, all.n_janks, all.total_ns, get_frame (self, all.longest) };
}

/* Returns: the first frame from @low on that begins at @time_ns or later; it is quickest near @low */
static guint
find (const PlbFrames *self, guint low, gint64 time_ns)
{
  guint high = low;

  for (guint stride = 1; high < self->entries->len && ENTRY (self, high)->start_ns < time_ns; stride *= 2)
    {
      low = high + 1;
      high += MIN (stride, self->entries->len - high);
    }
  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (ENTRY (self, middle)->start_ns < time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* The same, in few steps if it is near @guess. Each step is a miss in the processor's cache. */
static guint
find_near (const PlbFrames *self, guint low, guint guess, gint64 time_ns)
{
  guess = MIN (guess, self->entries->len);
  for (guint stride = 1; guess > low && ENTRY (self, guess - 1)->start_ns >= time_ns; stride *= 2)
    guess -= MIN (stride, guess - low);
  return find (self, guess, time_ns);
}

/* Reading */

static void
take_slice (const PlbRun *run, gpointer user_data)
{
  PlbFrames *self = user_data;
  Entry entry = { run->start_ns, MAX (run->end_ns - run->start_ns, 0), run->number };

  self->n_read++;
  self->newest_ns = MAX (self->newest_ns, run->start_ns);
  if (plb_frame_source_judges (self->source))
    entry.verdict = g_str_equal (run->name, PLB_FRAME_JANKY_NAME)     ? PLB_VERDICT_JANK
                    : g_str_equal (run->name, PLB_FRAME_DROPPED_NAME) ? PLB_VERDICT_DROPPED
                                                                      : PLB_VERDICT_OK;
  if (!run->is_open)
    g_array_append_val (self->entries, entry);
}

static void
sort_from (PlbFrames *self, guint first)
{
  for (guint i = first + 1; i < self->entries->len; i++)
    if (ENTRY (self, i)->start_ns < ENTRY (self, i - 1)->start_ns)
      {
        /* An entry begins with its time. */
        qsort (ENTRY (self, first), self->entries->len - first, sizeof (Entry), compare_times);
        return;
      }
}

/* Returns: whether @work, as the frame timeline timed it, became a part of @last */
static gboolean
join (PlbFrames *self, Entry *last, Entry *work)
{
  gint64 last_end_ns = last->start_ns + last->duration_ns;
  gint64 end_ns = work->start_ns + work->duration_ns;
  gboolean is_dropped = work->verdict == PLB_VERDICT_DROPPED;
  /* Each of an app's windows has a slice of its own. */
  gboolean is_twin = work->start_ns == self->vsync_ns || end_ns <= last_end_ns;

  if (!is_twin && work->start_ns - last_end_ns > PLB_FRAME_PAUSE_NS)
    return FALSE;
  if (!is_twin && !self->is_unshown)
    {
      work->start_ns = last_end_ns;
      work->duration_ns = end_ns - last_end_ns;
      return FALSE;
    }
  last->duration_ns = MAX (end_ns, last_end_ns) - last->start_ns;
  last->verdict = MAX (last->verdict, work->verdict);
  self->is_unshown &= is_dropped;
  return TRUE;
}

/* The frame timeline has the work on each frame, which may be brief or overlap the next. A frame is made to
 * run from the end of the last that was shown. */
static void
chain_from (PlbFrames *self, guint first)
{
  guint count = first;

  for (guint i = first; i < self->entries->len; i++)
    {
      Entry work = *ENTRY (self, i);
      gint64 vsync_ns = work.start_ns;

      if (count == 0 || !join (self, ENTRY (self, count - 1), &work))
        {
          *ENTRY (self, count++) = work;
          self->is_unshown = work.verdict == PLB_VERDICT_DROPPED;
        }
      self->vsync_ns = vsync_ns;
    }
  g_array_set_size (self->entries, count);
}

static void
start_over (PlbFrames *self)
{
  g_array_set_size (self->entries, 0);
  self->next_ns = self->newest_ns = G_MININT64;
  self->n_read = self->budget_basis = 0;
  self->is_from_start = TRUE;
}

/* Returns: whether they are up to date */
static gboolean
advance (PlbFrames *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  guint64 count = plb_capture_count (self->capture, self->track);
  guint first = self->entries->len;

  if (!self->is_in_pass && count == self->n_wanted)
    return TRUE;
  if (!self->is_in_pass)
    self->n_wanted = count;
  if (self->source == PLB_FRAMES_NONE)
    self->source = plb_track_get_frame_source (self->capture, self->track);

  self->next_ns = plb_slices_step (self->capture, self->track, self->next_ns, G_MAXINT64, take_slice, self);
  self->is_in_pass = self->next_ns < G_MAXINT64;
  sort_from (self, first);
  if (self->source == PLB_FRAMES_TIMELINE || self->source == PLB_FRAMES_DISPLAY)
    chain_from (self, first);
  /* The last entry may have grown. */
  review_from (self, update_budget (self) || first < PACE_FRAMES ? 0 : first - 1);
  if (self->is_in_pass)
    return FALSE;

  /* Some have come late, and lie among those that were read. */
  self->is_in_pass = self->n_read < self->n_wanted && !self->is_from_start;
  self->is_from_start = FALSE;
  self->next_ns = self->newest_ns + 1;
  if (self->is_in_pass)
    start_over (self);
  return !self->is_in_pass;
}

void
plb_frames_catch_up (PlbFrames *self, GCancellable *cancellable)
{
  while (!g_cancellable_is_cancelled (cancellable) && !advance (self))
    g_thread_yield ();
}

static void
catch_up_in_thread (GTask *task, gpointer capture, gpointer frames, GCancellable *cancellable)
{
  PlbFrames *self = frames;

  plb_frames_catch_up (self, NULL);
  g_atomic_int_set (&self->has_thread, FALSE);
  g_task_return_boolean (task, TRUE);
}

static gboolean
is_up_to_date (PlbFrames *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return !self->is_in_pass && plb_capture_count (self->capture, self->track) == self->n_wanted;
}

gboolean
plb_frames_follow (PlbFrames *self)
{
  if (g_atomic_int_get (&self->has_thread))
    return is_up_to_date (self);
  if (advance (self))
    return TRUE;

  g_autoptr (GTask) task = g_task_new (self->capture, NULL, NULL, NULL);

  g_atomic_int_set (&self->has_thread, TRUE);
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, catch_up_in_thread);
  return FALSE;
}

static void
free_frames (gpointer data)
{
  PlbFrames *self = data;

  g_array_unref (self->entries);
  for (int level = 0; level < N_LEVELS; level++)
    g_array_unref (self->levels[level]);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

static PlbFrames *
new_frames (PlbCapture *capture, const PlbTrack *track)
{
  PlbFrames *self = g_new0 (PlbFrames, 1);

  g_mutex_init (&self->mutex);
  self->capture = capture;
  self->track = track;
  self->source = PLB_FRAMES_NONE;
  self->budget = (PlbFrameBudget){ (SECOND_NS + USUAL_HZ / 2) / USUAL_HZ, TRUE };
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  for (int level = 0; level < N_LEVELS; level++)
    self->levels[level] = g_array_new (FALSE, FALSE, sizeof (Block));
  start_over (self);
  return self;
}

PlbFrames *
plb_frames_get (PlbCapture *capture, const PlbTrack *track)
{
  static GMutex mutex;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  GHashTable *by_track = g_object_get_data (G_OBJECT (capture), "plb-frames");

  if (by_track == NULL)
    g_object_set_data_full (G_OBJECT (capture), "plb-frames",
                            by_track = g_hash_table_new_full (NULL, NULL, NULL, free_frames),
                            (GDestroyNotify) g_hash_table_unref);
  if (!g_hash_table_contains (by_track, track))
    g_hash_table_insert (by_track, (gpointer) track, new_frames (capture, track));
  return g_hash_table_lookup (by_track, track);
}

/* Asking */

PlbFrameSource
plb_frames_get_source (PlbFrames *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->source != PLB_FRAMES_NONE ? self->source : PLB_FRAMES_OTHER;
}

PlbFrameBudget
plb_frames_get_budget (PlbFrames *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->budget;
}

GArray *
plb_frames_dup (PlbFrames *self, PlbRange range)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  guint first = find (self, 0, range.start_ns);
  guint count = find (self, first, range.end_ns) - first;
  GArray *frames = g_array_set_size (g_array_sized_new (FALSE, FALSE, sizeof (PlbTimedFrame), count), count);

  for (guint i = 0; i < count; i++)
    g_array_index (frames, PlbTimedFrame, i) = get_frame (self, first + i);
  return frames;
}

PlbFrameSum
plb_frames_sum (PlbFrames *self, PlbRange range)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  guint first = find (self, 0, range.start_ns);

  return sum (self, first, find (self, first, range.end_ns));
}

void
plb_frames_sum_columns (PlbFrames *self, PlbRange range, guint n_columns, PlbFrameSum *out_columns)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  double column_ns = (double) (range.end_ns - range.start_ns) / n_columns;
  gint64 from_ns = range.start_ns;
  guint first = find (self, 0, from_ns);
  guint stride = 0;

  for (guint x = 0; x < n_columns; x++)
    {
      gint64 to_ns = range.start_ns + (gint64) ((x + 1) * column_ns + 0.5);
      guint end = find_near (self, first, first + stride, to_ns);
      const Entry *before = first == end && first > 0 ? ENTRY (self, first - 1) : NULL;

      out_columns[x]
          = sum (self, first - (before != NULL && before->duration_ns > from_ns - before->start_ns), end);
      stride = end - first;
      first = end;
      from_ns = to_ns;
    }
}
