#include "cli/signals.h"

#include <glib-unix.h>
#include <signal.h>

#include "cli/cli.h"

/* One press can arrive twice: from the terminal, and passed on by a wrapper such as `timeout`. */
#define SECOND_PRESS_US G_USEC_PER_SEC

static gboolean
on_signal (gpointer recorder)
{
  static gint64 first_us;

  if (first_us == 0)
    first_us = g_get_monotonic_time ();
  /* The file needs no closing, and a last word might block. */
  else if (g_get_monotonic_time () - first_us > SECOND_PRESS_US
           && plb_recorder_get_step (recorder) == PLB_STEP_RECORDING)
    _exit (PLB_EXIT_FAILED);
  plb_recorder_stop (recorder);
  return G_SOURCE_CONTINUE;
}

static void
watch (GMainContext *context, int number, PlbRecorder *recorder)
{
  g_autoptr (GSource) source = g_unix_signal_source_new (number);

  g_source_set_callback (source, on_signal, g_object_ref (recorder), g_object_unref);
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

void
plb_signals_stop (PlbRecorder *recorder)
{
  struct sigaction survive = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };
  struct sigaction hangup = { 0 };
  GMainContext *context = g_main_context_new ();

  /* With these, a closed pipe or a file size limit is a failed write, which can be explained. */
  sigaction (SIGPIPE, &survive, NULL);
  sigaction (SIGXFSZ, &survive, NULL);
  sigaction (SIGHUP, NULL, &hangup);

  watch (context, SIGINT, recorder);
  watch (context, SIGTERM, recorder);
  if (hangup.sa_handler != SIG_IGN) /* as under nohup */
    watch (context, SIGHUP, recorder);
  /* The main thread may be stuck, printing to a reader that has paused. */
  g_thread_unref (g_thread_new ("plb-signals", dispatch, context));
}
