#include "cli/signals.h"

#include <glib-unix.h>
#include <signal.h>

#include "cli/cli.h"

/* One press can arrive twice: from the terminal, and passed on by a wrapper such as `timeout`. */
#define SECOND_PRESS_US G_USEC_PER_SEC

/* Atomic. */
static GCancellable *afterwork;
static int recording_status;

/* For the signals' thread alone. */
static gint64 first_us;

static gboolean
is_second_press (void)
{
  if (first_us == 0)
    first_us = g_get_monotonic_time ();
  return g_get_monotonic_time () - first_us > SECOND_PRESS_US;
}

static gboolean
stop_afterwork (GCancellable *cancellable)
{
  /* An echo of the press that stopped the recording, or that cancelled this. */
  if (first_us != 0 && !is_second_press ())
    return G_SOURCE_CONTINUE;
  if (g_cancellable_is_cancelled (cancellable))
    _exit (g_atomic_int_get (&recording_status));
  first_us = g_get_monotonic_time ();
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

static gboolean
stop_recorder (gpointer recorder)
{
  if (g_atomic_pointer_get (&afterwork) != NULL)
    return stop_afterwork (afterwork);
  /* The file needs no closing, and a last word might block. */
  if (is_second_press () && plb_recorder_get_step (recorder) == PLB_STEP_RECORDING)
    _exit (PLB_EXIT_FAILED);
  plb_recorder_stop (recorder);
  return G_SOURCE_CONTINUE;
}

static gboolean
cancel (gpointer cancellable)
{
  if (is_second_press ())
    _exit (PLB_EXIT_FAILED);
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

static void
watch (GMainContext *context, int number, GSourceFunc func, gpointer object)
{
  g_autoptr (GSource) source = g_unix_signal_source_new (number);

  g_source_set_callback (source, func, g_object_ref (object), g_object_unref);
  g_source_attach (source, context);
}

static gpointer
dispatch (gpointer context)
{
  for (;;)
    g_main_context_iteration (context, TRUE);
  return NULL;
}

/* Unlike SIG_IGN, a handler is not passed on to the programs we start. */
static void
do_nothing (int number)
{
}

static void
catch_signals (GSourceFunc func, gpointer object)
{
  struct sigaction survive = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };
  struct sigaction hangup = { 0 };
  GMainContext *context = g_main_context_new ();

  /* With these, a closed pipe or a file size limit is a failed write, which can be explained. */
  sigaction (SIGPIPE, &survive, NULL);
  sigaction (SIGXFSZ, &survive, NULL);
  sigaction (SIGHUP, NULL, &hangup);

  watch (context, SIGINT, func, object);
  watch (context, SIGTERM, func, object);
  if (hangup.sa_handler != SIG_IGN) /* as under nohup */
    watch (context, SIGHUP, func, object);
  /* The main thread may be stuck, printing to a reader that has paused. */
  g_thread_unref (g_thread_new ("plb-signals", dispatch, context));
}

void
plb_signals_stop (PlbRecorder *recorder)
{
  catch_signals (stop_recorder, recorder);
}

GCancellable *
plb_signals_follow_recording (int status)
{
  g_atomic_int_set (&recording_status, status);
  g_atomic_pointer_set (&afterwork, g_cancellable_new ());
  return afterwork;
}

GCancellable *
plb_signals_cancel (void)
{
  GCancellable *cancellable = g_cancellable_new ();

  catch_signals (cancel, cancellable);
  return cancellable;
}
