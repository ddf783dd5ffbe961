#include "config.h"

#include "kernels/analyzer.h"

#include <glib/gi18n.h>
#include <string.h>

#include "device/layers.h"
#include "kernels/source.h"
#include "kernels/verdict.h"
#include "layers/analyzer/protocol.h"

#define MAX_ANSWER (64u << 20)
/* For the analyzer to clear up and go, once its input has ended. */
#define FAREWELL_US (3 * G_TIME_SPAN_SECOND)

typedef struct
{
  PlbPipe *pipe;
  PlbAnswer *answer;
  gint64 deadline;
  gsize n_bytes;
  GCancellable *cancellable;
} Run;

/* Reads until the answer sets @until (nullable), or ends. */
static gboolean
listen_until (Run *run, const gboolean *until, GError **error)
{
  while (until == NULL || !*until)
    {
      char buffer[16384];
      int left_ms = MAX (run->deadline - g_get_monotonic_time (), 0) / G_TIME_SPAN_MILLISECOND;
      gssize count = plb_pipe_read (run->pipe, buffer, sizeof buffer, left_ms, run->cancellable, error);

      if (count <= 0)
        return count == 0;
      if ((run->n_bytes += count) > MAX_ANSWER)
        {
          g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                               _ ("The build log is too large to read. Add the option -w."));
          return FALSE;
        }
      plb_answer_feed (run->answer, buffer, count);
    }
  return TRUE;
}

guint
plb_kernels_choose_default (const GPtrArray *devices)
{
  for (guint i = 0; i < devices->len; i++)
    if (g_strcmp0 (((const PlbClDevice *) devices->pdata[i])->type, "gpu") == 0)
      return i;
  return 0;
}

static gboolean
mentions (const char *text, const char *part)
{
  g_autofree char *folded_text = g_utf8_casefold (text != NULL ? text : "", -1);
  g_autofree char *folded_part = g_utf8_casefold (part, -1);

  return strstr (folded_text, folded_part) != NULL;
}

/* Returns: a position, which is past the end if there is no such device */
static guint
find_device (const GPtrArray *devices, const char *wanted)
{
  guint64 position = 0;

  if (g_ascii_string_to_unsigned (wanted, 10, 0, G_MAXUINT, &position, NULL))
    return (guint) position;
  for (guint i = 0; i < devices->len; i++)
    if (g_strcmp0 (((const PlbClDevice *) devices->pdata[i])->type, wanted) == 0)
      return i;
  for (guint i = 0; i < devices->len; i++)
    {
      const PlbClDevice *device = devices->pdata[i];

      if (mentions (device->name, wanted) || mentions (device->platform, wanted))
        return i;
    }
  return devices->len;
}

static gboolean
choose_device (PlbKernelReport *report, const char *cl_device, guint *out_position)
{
  g_autofree char *wanted = g_utf8_make_valid (cl_device != NULL ? cl_device : "", -1);
  g_autoptr (GString) fix = g_string_new (_ ("Choose one of these:"));

  *out_position = wanted[0] != '\0' ? find_device (report->devices, wanted)
                                    : plb_kernels_choose_default (report->devices);
  if (*out_position < report->devices->len)
    {
      report->device = report->devices->pdata[*out_position];
      return TRUE;
    }
  for (guint i = 0; i < report->devices->len; i++)
    g_string_append_printf (fix, "\n  %u  %s", i, ((const PlbClDevice *) report->devices->pdata[i])->name);
  return plb_kernel_report_fail (report, PLB_KERNELS_UNKNOWN_DEVICE, fix->str,
                                 _ ("There is no OpenCL device “%s”."), wanted);
}

/* A failure shows in the next read, with its cause. */
static void
send_request (Run *run, guint position, const PlbKernelRequest *request)
{
  g_autofree char *text = g_strdup_printf ("%u %zu %zu\n%s%s", position, strlen (request->options),
                                           strlen (request->source), request->options, request->source);

  plb_pipe_write (run->pipe, text, strlen (text), run->cancellable, NULL);
}

static void
converse (Run *run, const PlbKernelRequest *request, GError **error)
{
  PlbAnswer *answer = run->answer;
  guint position = 0;

  if (listen_until (run, &answer->is_ready, error) && answer->is_ready && request->source != NULL
      && choose_device (answer->report, request->cl_device, &position))
    {
      send_request (run, position, request);
      listen_until (run, &answer->has_ended, error);
    }

  plb_pipe_close_input (run->pipe);
  run->deadline = g_get_monotonic_time () + FAREWELL_US;
  listen_until (run, NULL, NULL);
}

/* Returns: (transfer full) (nullable) */
static PlbPipe *
start (PlbDevice *device, const char *driver, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = plb_device_install_layer (device, PLB_ANALYZER, NULL, cancellable, error);

  return path != NULL ? plb_device_spawn (device, (const char *[]){ path, driver, NULL }, cancellable, error)
                      : NULL;
}

static void
run_analyzer (PlbDevice *device, const PlbKernelRequest *request, PlbKernelReport *report,
              GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_auto (PlbAnswer) answer = { .report = report };
  const PlbDeviceFacts *facts = plb_device_connect (device, cancellable, &error);
  g_autoptr (PlbPipe) pipe = facts != NULL ? start (device, request->driver, cancellable, &error) : NULL;
  PlbEnding ending = { device, facts != NULL && facts->is_android, request, &answer };

  if (pipe != NULL)
    {
      gint64 deadline = g_get_monotonic_time () + request->timeout_s * G_TIME_SPAN_SECOND;

      converse (&(Run){ pipe, &answer, deadline, 0, cancellable }, request, &error);
      report->driver_output = g_strstrip (plb_pipe_dup_stderr (pipe));
      if (report->driver_output[0] == '\0')
        g_clear_pointer (&report->driver_output, g_free);
      if (error == NULL && !answer.has_started)
        ending.exit_status = plb_pipe_get_exit_status (pipe);
    }

  g_ptr_array_unref (report->lines);
  report->lines = plb_build_log_parse (report->build_log, request->source != NULL ? request->source : "");
  ending.error = error;
  if (report->outcome == PLB_KERNELS_OK)
    plb_ending_judge (&ending);
}

PlbKernelReport *
plb_kernels_analyze (PlbDevice *device, const PlbKernelRequest *request, GCancellable *cancellable)
{
  PlbKernelReport *report = plb_kernel_report_new ();
  PlbKernelRequest full = *request;
  /* Drivers split options at spaces alone. */
  g_autofree char *options = g_strdup (request->options != NULL ? request->options : "");
  g_autoptr (GError) error = NULL;

  full.options = g_strstrip (g_strdelimit (options, "\t\r\n", ' '));
  full.timeout_s = request->timeout_s > 0 ? request->timeout_s : PLB_KERNELS_TIMEOUT_S;
  if (request->source != NULL && !plb_kernel_source_check (request->source, &error))
    plb_kernel_report_fail (report, PLB_KERNELS_BAD_SOURCE, NULL, "%s", error->message);
  /* PoCL, for one, reads past the end and crashes. */
  else if (g_regex_match_simple ("(^| )-[DIU]$", options, G_REGEX_RAW, 0))
    plb_kernel_report_fail (report, PLB_KERNELS_BAD_OPTIONS, _ ("Write -D NAME=VALUE, or -I FOLDER."),
                            _ ("The last of the options “%s” lacks its value."), options);
  else
    run_analyzer (device, &full, report, cancellable);

  /* Half a list would pass for a whole one. */
  if (report->outcome != PLB_KERNELS_OK)
    g_ptr_array_set_size (report->kernels, 0);
  return report;
}
