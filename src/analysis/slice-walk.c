#include "analysis/slice-walk.h"

#define SLICES_PER_STEP 8192

typedef struct
{
  gint64 from_ns;
  PlbRunFunc func;
  gpointer user_data;
} Step;

static void
take_run (const PlbRun *run, gpointer user_data)
{
  const Step *step = user_data;

  if (run->start_ns >= step->from_ns)
    step->func (run, step->user_data);
}

static void
fold_lanes (PlbCapture *capture, const PlbTrack *track, PlbRange range, Step step)
{
  for (guint lane = 0; lane < plb_capture_count_lanes (capture, track); lane++)
    plb_capture_fold (capture, track, lane, range.start_ns, range.end_ns, 0, PLB_SHARP, take_run, &step);
}

gint64
plb_slices_step (PlbCapture *capture, const PlbTrack *track, gint64 from_ns, gint64 to_ns, PlbRunFunc func,
                 gpointer user_data)
{
  PlbRange span = plb_capture_get_span (capture, track);
  gint64 n_steps = (gint64) (plb_capture_count (capture, track) / SLICES_PER_STEP) + 1;
  gint64 end_ns = MAX (from_ns, span.start_ns) + (span.end_ns - span.start_ns) / n_steps + 1;

  if (end_ns > span.end_ns || end_ns > to_ns)
    end_ns = to_ns;
  fold_lanes (capture, track, (PlbRange){ from_ns, end_ns }, (Step){ from_ns, func, user_data });
  return end_ns;
}

void
plb_slices_walk (PlbCapture *capture, const PlbTrack *track, PlbRange range, PlbRunFunc func,
                 gpointer user_data, GCancellable *cancellable)
{
  if (range.start_ns >= range.end_ns)
    return;

  /* With these come the ones that began earlier. */
  gint64 at_ns = range.start_ns + 1;
  fold_lanes (capture, track, (PlbRange){ range.start_ns, at_ns }, (Step){ G_MININT64, func, user_data });
  while (at_ns < range.end_ns && !g_cancellable_is_cancelled (cancellable))
    at_ns = plb_slices_step (capture, track, at_ns, range.end_ns, func, user_data);
}

typedef struct
{
  const char *name;
  char *text;
  gint64 integer;
} Lookup;

static void
look_up (const PlbSlice *slice, gpointer user_data)
{
  Lookup *self = user_data;

  for (const PlbArgument *at = slice->arguments; at != NULL && at < slice->arguments + slice->n_arguments;
       at++)
    if (at->type == PLB_ARGUMENT_STRING && self->text == NULL && g_str_equal (at->name, self->name))
      self->text = g_utf8_make_valid (at->string, -1);
    else if (at->type == PLB_ARGUMENT_INT && g_str_equal (at->name, self->name))
      self->integer = at->integer;
}

char *
plb_slice_dup_text (PlbCapture *capture, guint64 number, const char *name)
{
  Lookup lookup = { name };

  plb_capture_visit_slice (capture, number, look_up, &lookup);
  return lookup.text;
}

gint64
plb_slice_get_integer (PlbCapture *capture, guint64 number, const char *name)
{
  Lookup lookup = { name };

  plb_capture_visit_slice (capture, number, look_up, &lookup);
  g_free (lookup.text);
  return lookup.integer;
}
