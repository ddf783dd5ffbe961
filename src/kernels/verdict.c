#include "config.h"

#include "kernels/verdict.h"

#include <glib/gi18n.h>
#include <string.h>

enum
{
  CL_COMPILER_NOT_AVAILABLE = -3,
  CL_BUILD_PROGRAM_FAILURE = -11,
  CL_INVALID_BUILD_OPTIONS = -43,
};

/* Returns: (transfer full): "CL_OUT_OF_RESOURCES" */
static char *
name_error (int code)
{
  switch (code)
    {
    case -1:
      return g_strdup ("CL_DEVICE_NOT_FOUND");
    case -2:
      return g_strdup ("CL_DEVICE_NOT_AVAILABLE");
    case -5:
      return g_strdup ("CL_OUT_OF_RESOURCES");
    case -6:
      return g_strdup ("CL_OUT_OF_HOST_MEMORY");
    case -30:
      return g_strdup ("CL_INVALID_VALUE");
    default:
      return g_strdup_printf (_ ("OpenCL error %d"), code);
    }
}

static void
judge_start (const PlbEnding *self, PlbKernelReport *report)
{
  const char *words = self->answer->no_process != NULL ? self->answer->no_process : report->driver_output;
  /* A login shell may have spoken first. */
  const char *last_break = words != NULL ? strrchr (words, '\n') : NULL;
  g_autofree char *cause = words != NULL ? g_strdup (last_break != NULL ? last_break + 1 : words)
                                         : g_strdup_printf (_ ("exit status %d"), self->exit_status);
  const char *fix
      = self->answer->no_process != NULL ? _ ("End some of its programs, and try again.")
        : self->is_android
            ? _ ("It needs Android 8 or later, and a shell that may run programs in /data/local/tmp.")
            : _ ("It needs glibc 2.17 or later, as vendors’ drivers do, and a folder that is not "
                 "mounted noexec.");

  plb_kernel_report_fail (report, PLB_KERNELS_CANNOT_START, fix, _ ("%s could not start the analyzer: %s."),
                          plb_device_get_name (self->device), cause);
}

static void
judge_no_driver (const PlbEnding *self, PlbKernelReport *report)
{
  const PlbAnswer *answer = self->answer;
  const char *name = plb_device_get_name (self->device);
  const char *fix = self->is_android
                        ? _ ("Only its maker can add one. Choose another device, or if the driver is "
                             "in an unusual place, name it with “analyze-kernel --driver”.")
                        : _ ("Install its GPU’s OpenCL driver, or pocl-opencl-icd to compile for its "
                             "CPU.");

  if (answer->empty_loader != NULL)
    plb_kernel_report_fail (report, PLB_KERNELS_NO_DRIVER, fix,
                            _ ("%s has an OpenCL loader, %s, but that finds no driver."), name,
                            answer->empty_loader);
  else if (answer->unusable != NULL)
    plb_kernel_report_fail (report, PLB_KERNELS_NO_DRIVER,
                            _ ("Install what it lacks, or the driver that was made for this system."),
                            _ ("The OpenCL driver of %s could not be loaded: %s."), name, answer->unusable);
  else if (self->request->driver != NULL)
    plb_kernel_report_fail (report, PLB_KERNELS_NO_DRIVER, _ ("Give the library’s path on that device."),
                            _ ("%s has no library “%s”."), name, self->request->driver);
  else
    plb_kernel_report_fail (report, PLB_KERNELS_NO_DRIVER, fix, _ ("%s has no OpenCL driver."), name);
}

static void
judge_no_device (const PlbEnding *self, PlbKernelReport *report)
{
  g_autofree char *error = name_error (self->answer->empty_code);

  plb_kernel_report_fail (
      report, PLB_KERNELS_NO_DEVICE,
      _ ("Check that the GPU’s kernel driver is loaded, and that this user may open its node: "
         "/dev/mali0, /dev/kgsl-3d0 or one in /dev/dri."),
      _ ("The OpenCL driver of %s, %s, offers no device (%s)."), plb_device_get_name (self->device),
      self->answer->empty_driver, error);
}

static void
judge_crash (const PlbEnding *self, PlbKernelReport *report)
{
  const PlbAnswer *answer = self->answer;
  /* Signals have the same numbers on all three architectures. */
  g_autofree char *how = !answer->has_ended   ? g_strdup (_ ("its process was ended"))
                         : answer->signal > 0 ? g_strdup_printf (_ ("signal %d, %s"), answer->signal,
                                                                 g_strsignal (answer->signal))
                                              : g_strdup_printf (_ ("exit status %d"), answer->exit_status);

  if (report->device == NULL)
    plb_kernel_report_fail (report, PLB_KERNELS_CRASH,
                            _ ("Check that it matches the GPU’s kernel driver, and restart the device."),
                            _ ("The OpenCL driver of %s crashed as it started (%s)."),
                            plb_device_get_name (self->device), how);
  else
    plb_kernel_report_fail (
        report, PLB_KERNELS_CRASH,
        !answer->has_ended || answer->signal == SIGKILL
            ? _ ("The device may have run out of memory. Compile less at once.")
            : _ ("That is a fault of the driver. Try the option -cl-opt-disable, cut the source "
                 "down to find what causes it, or update the driver."),
        _ ("The compiler for %s crashed (%s)."), report->device->name, how);
}

static void
judge_timeout (const PlbEnding *self, PlbKernelReport *report)
{
  if (report->device != NULL)
    plb_kernel_report_fail (report, PLB_KERNELS_TIMEOUT,
                            _ ("Unroll less, try the option -cl-opt-disable, or allow more time with "
                               "“analyze-kernel --timeout”."),
                            _ ("The compiler for %s had not finished after %d s, and was stopped."),
                            report->device->name, self->request->timeout_s);
  else
    plb_kernel_report_fail (report, PLB_KERNELS_TIMEOUT, _ ("Check that the device is awake, or restart it."),
                            _ ("The OpenCL driver of %s had not started after %d s, and was stopped."),
                            plb_device_get_name (self->device), self->request->timeout_s);
}

static void
judge_build_failure (PlbKernelReport *report)
{
  guint n_errors = plb_build_log_count (report->lines, PLB_SEVERITY_ERROR);
  const char *fix = strstr (report->build_log, "' file not found") != NULL
                        ? _ ("Headers are read on the device. Put them there, and name their folder with -I.")
                    : report->lines->len == 0
                        ? _ ("The driver gave no log. Cut the source down to find the cause.")
                        : NULL;

  if (n_errors == 0)
    plb_kernel_report_fail (report, PLB_KERNELS_BUILD_FAILED, fix, _ ("The build for %s failed."),
                            report->device->name);
  else
    plb_kernel_report_fail (report, PLB_KERNELS_BUILD_FAILED, fix,
                            ngettext ("The build for %s failed with %u error.",
                                      "The build for %s failed with %u errors.", n_errors),
                            report->device->name, n_errors);
}

static void
judge_refusal (PlbKernelReport *report, const char *call, int code)
{
  g_autofree char *error = name_error (code);

  plb_kernel_report_fail (
      report, PLB_KERNELS_DRIVER_ERROR,
      _ ("Check that this user may use the GPU and that memory is free, or choose another "
         "OpenCL device."),
      _ ("The driver of %s failed in %s (%s)."), report->device->name, call, error);
}

/* Drivers that hand their options on to clang fail the build, with its words. */
static gboolean
blames_options (const PlbAnswer *answer)
{
  return answer->build_code == CL_INVALID_BUILD_OPTIONS
         || (answer->build_code == CL_BUILD_PROGRAM_FAILURE
             && g_regex_match_simple ("^error: (unknown argument|invalid value '.*' in '-)",
                                      answer->report->build_log, G_REGEX_MULTILINE, 0));
}

static void
judge_build (const PlbEnding *self, PlbKernelReport *report)
{
  const PlbAnswer *answer = self->answer;

  if (answer->build_code == CL_COMPILER_NOT_AVAILABLE
      || (!report->device->has_compiler && answer->build_code != 0))
    plb_kernel_report_fail (report, PLB_KERNELS_NO_COMPILER, _ ("Choose another OpenCL device."),
                            _ ("The driver of %s has no compiler: it runs only ready-made binaries."),
                            report->device->name);
  else if (answer->refused_call != NULL)
    judge_refusal (report, answer->refused_call, answer->refused_code);
  else if (blames_options (answer))
    plb_kernel_report_fail (
        report, PLB_KERNELS_BAD_OPTIONS,
        _ ("Every driver takes -D NAME=VALUE, -I FOLDER, -w, -Werror and -cl-fast-relaxed-math. "
           "Remove the others one by one."),
        _ ("The compiler for %s does not take the options “%s”."), report->device->name,
        self->request->options);
  else if (answer->build_code == CL_BUILD_PROGRAM_FAILURE)
    judge_build_failure (report);
  else if (answer->build_code != 0)
    judge_refusal (report, "clBuildProgram", answer->build_code);
}

static void
judge_error (const PlbEnding *self, PlbKernelReport *report)
{
  if (g_error_matches (self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    plb_kernel_report_fail (report, PLB_KERNELS_CANCELLED, NULL, _ ("The build was cancelled."));
  else if (self->answer->has_started
           && g_error_matches (self->error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED))
    judge_timeout (self, report);
  else if (self->error->domain == G_SPAWN_ERROR)
    {
      report->driver_output = g_utf8_make_valid (self->error->message, -1);
      judge_start (self, report);
    }
  else if (g_error_matches (self->error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED)
           || g_error_matches (self->error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NO_AGENT))
    plb_kernel_report_fail (report, PLB_KERNELS_CANNOT_START, NULL, "%s", self->error->message);
  else
    plb_kernel_report_fail (report, PLB_KERNELS_UNREACHABLE, NULL, "%s", self->error->message);
}

void
plb_ending_judge (const PlbEnding *self)
{
  const PlbAnswer *answer = self->answer;
  PlbKernelReport *report = answer->report;

  if (self->error != NULL && !answer->is_done)
    judge_error (self, report);
  else if (!answer->has_started || answer->no_process != NULL)
    judge_start (self, report);
  else if (answer->is_ready && self->request->source == NULL)
    return;
  else if (!answer->is_done)
    judge_crash (self, report);
  else if (report->device != NULL)
    judge_build (self, report);
  else if (answer->empty_driver != NULL)
    judge_no_device (self, report);
  else
    judge_no_driver (self, report);
}
