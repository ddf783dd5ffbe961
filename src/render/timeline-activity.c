/* A lane of a thread or a core, in words and under the pointer. */
#include "config.h"

#include "render/timeline-private.h"

#include <glib/gi18n.h>

const char *
plb_timeline_name_state (const PlbTimeline *self, PlbThreadState state)
{
  if (state == PLB_THREAD_RUNNING)
    return _ ("Running");
  if (state == PLB_THREAD_WAITING)
    return _ ("Waiting for a core");
  return plb_activity_has_wakeups (self->capture) ? _ ("Sleeping") : _ ("Sleeping, or woken and waiting");
}

/* What the column under the pointer holds of one track. */
typedef struct
{
  PlbRange column;
  guint64 count;
  PlbRun longest; /* its name is not valid */
  char name[128];
} Finding;

static void
consider_run (const PlbRun *run, gpointer user_data)
{
  Finding *self = user_data;

  if (self->count == 0 || run->longest_ns > self->longest.longest_ns)
    {
      self->longest = *run;
      g_strlcpy (self->name, run->name, sizeof self->name);
    }
  self->count += run->count;
}

static Finding
look (const PlbTimeline *self, const PlbTrack *track, double x)
{
  gint64 from_ns = plb_timeline_get_time_at (self, x);
  Finding finding = { { from_ns, MAX (plb_timeline_get_time_at (self, x + 1), from_ns + 1) } };

  if (track != NULL)
    plb_capture_fold (self->capture, track, 0, from_ns, finding.column.end_ns,
                      (finding.column.end_ns - from_ns) / 16, PLB_SHARP, consider_run, &finding);
  return finding;
}

static const PlbTrack *
get_track (const PlbChartSeries *series, PlbThreadState state)
{
  return state == PLB_THREAD_RUNNING ? series->track : series->activity.states[state];
}

gboolean
plb_timeline_pick_activity (const PlbTimeline *self, const PlbChartSeries *series, double x,
                            PlbRange *out_range)
{
  for (PlbThreadState state = 0; state < PLB_N_THREAD_STATES; state++)
    {
      Finding finding = look (self, get_track (series, state), x);

      *out_range = (PlbRange){ finding.longest.start_ns, finding.longest.end_ns };
      if (finding.count > 0)
        return TRUE;
    }
  return FALSE;
}

static void
take_core (const PlbSlice *slice, void *user_data)
{
  if (slice->n_arguments > 0 && slice->arguments[0].type == PLB_ARGUMENT_INT)
    *(gint64 *) user_data = slice->arguments[0].integer;
}

static char *
name_slice (const PlbTimeline *self, const PlbChartSeries *series, PlbThreadState state,
            const Finding *finding)
{
  gint64 core = -1;

  if (series->activity.states[PLB_THREAD_RUNNING] == NULL)
    return g_utf8_make_valid (finding->name, -1);
  plb_capture_visit_slice (self->capture, finding->longest.number, take_core, &core);
  if (state == PLB_THREAD_RUNNING && core >= 0)
    return g_strdup_printf (_ ("Running on core %d"), (int) core);
  return g_strdup (plb_timeline_name_state (self, state));
}

static void
append_finding (const PlbTimeline *self, const PlbChartSeries *series, PlbThreadState state,
                const Finding *finding, GString *text)
{
  g_autofree char *name = name_slice (self, series, state, finding);
  g_autofree char *duration = plb_format_duration (finding->longest.longest_ns);
  g_autofree char *time = plb_timeline_format_time (self, finding->longest.start_ns);
  double busy_ns = (double) plb_activity_estimate (self->capture, get_track (series, state), finding->column);
  g_autofree char *share = plb_format_value (
      "%", FALSE, 100 * busy_ns / (double) (finding->column.end_ns - finding->column.start_ns));
  gboolean is_thread = series->activity.states[PLB_THREAD_RUNNING] != NULL;

  g_string_append_c (text, '\n');
  if (finding->count == 1)
    /* Translators: a state or a thread's name, a duration and a time. */
    g_string_append_printf (text, _ ("%s: %s, from %s"), name, duration, time);
  else if (is_thread)
    /* Translators: a state, a percentage and a duration. */
    g_string_append_printf (text, _ ("%s: %s of the time here, for at most %s at once"),
                            plb_timeline_name_state (self, state), share, duration);
  else
    /* Translators: a percentage, a thread's name and a duration. */
    g_string_append_printf (text, _ ("Busy for %s of the time here\nThe longest turn: %s, %s"), share, name,
                            duration);
}

static gboolean
is_lost (const PlbTimeline *self, const PlbTrack *track, PlbRange column)
{
  g_autoptr (GArray) losses = plb_track_dup_losses (self->capture, track);

  for (guint i = 0; i < losses->len; i++)
    if (g_array_index (losses, PlbRange, i).start_ns < column.end_ns
        && g_array_index (losses, PlbRange, i).end_ns > column.start_ns)
      return TRUE;
  return FALSE;
}

char *
plb_timeline_describe_activity (const PlbTimeline *self, const PlbChartSeries *series, double x)
{
  GString *text = g_string_new (series->name);
  gsize length = text->len;

  for (PlbThreadState state = 0; state < PLB_N_THREAD_STATES; state++)
    {
      Finding finding = look (self, get_track (series, state), x);

      if (finding.count > 0)
        append_finding (self, series, state, &finding, text);
    }
  if (is_lost (self, series->track, look (self, NULL, x).column))
    g_string_append_printf (text, "\n%s", _ ("Records were lost here"));
  else if (text->len == length)
    g_string_append_printf (
        text, "\n%s",
        series->activity.states[PLB_THREAD_RUNNING] != NULL ? _ ("No data") : _ ("No recorded thread ran"));
  return g_string_free (text, FALSE);
}
