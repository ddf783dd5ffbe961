#include "config.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "cli/cli.h"
#include "cli/grid.h"
#include "cli/kernel-json.h"
#include "kernels/analyzer.h"
#include "kernels/programs.h"
#include "kernels/source.h"

#define MAX_TIMEOUT_S 86400

typedef struct
{
  const char *path;
  char *device;
  char *options;
  char *cl_device;
  char *driver;
  char *program;
  char *source;
  int timeout_s;
  gboolean lists;
  gboolean json;
} Command;

static void
command_clear (Command *self)
{
  g_free (self->device);
  g_free (self->options);
  g_free (self->cl_device);
  g_free (self->driver);
  g_free (self->program);
  g_free (self->source);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Command, command_clear)

static gboolean
parse (Command *self, int argc, char **argv, GError **error)
{
  g_autofree char *timeout = NULL;
  const GOptionEntry entries[] = {
    PLB_DEVICE_OPTION (&self->device),
    { "options", 0, 0, G_OPTION_ARG_FILENAME, &self->options,
      N_ ("Build options; by default none, or those in the capture"), N_ ("STRING") },
    { "opencl-device", 0, 0, G_OPTION_ARG_FILENAME, &self->cl_device,
      N_ ("A number from --list, gpu, cpu, or part of a name; by default the first GPU"), N_ ("WHICH") },
    { "list", 0, 0, G_OPTION_ARG_NONE, &self->lists, N_ ("Only list the OpenCL devices"), NULL },
    { "program", 0, 0, G_OPTION_ARG_FILENAME, &self->program,
      N_ ("Which of a capture's programs: its id, or one of its kernels"), N_ ("WHICH") },
    { "driver", 0, 0, G_OPTION_ARG_FILENAME, &self->driver,
      N_ ("The OpenCL library on the device, if it is in an unusual place"), N_ ("PATH") },
    { "timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout,
      N_ ("Stop the compiler after this long; by default 60"), N_ ("SECONDS") },
    PLB_JSON_OPTION (&self->json),
    G_OPTION_ENTRY_NULL,
  };

  if (!plb_cli_parse (
          &argc, &argv, PLB_OPERANDS_PATH, entries,
          _ ("Compiles an OpenCL source file, or a program in a capture, with a device's own driver."), error)
      || !plb_cli_parse_integer ("--timeout", timeout, 1, MAX_TIMEOUT_S, &self->timeout_s, error))
    return FALSE;
  self->path = argc > 1 ? argv[1] : NULL;
  if (self->lists && self->path != NULL)
    return plb_cli_misuse (error, _ ("--list takes no file."));
  if (!self->lists && self->path == NULL)
    return plb_cli_misuse (error, _ ("Name the OpenCL source file to compile, or a capture."));
  return TRUE;
}

/* Returns: (nullable): the only one of @programs that the user may mean */
static const PlbClProgram *
choose_program (const GArray *programs, const char *wanted, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);
  const PlbClProgram *found = NULL;
  guint n_found = 0;

  for (guint i = 0; i < programs->len; i++)
    {
      const PlbClProgram *program = &g_array_index (programs, PlbClProgram, i);
      g_autofree char *title = plb_cl_program_dup_title (program);

      g_string_append_printf (list, "\n  %s  %s  %s", program->id, title,
                              program->options != NULL ? program->options : "");
      if (wanted == NULL || plb_cl_program_matches (program, wanted))
        {
          found = program;
          n_found++;
        }
    }
  if (n_found == 1)
    return found;
  if (programs->len == 0)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         _ ("The capture has no OpenCL source. Record with the template “opencl” while the "
                            "program builds its kernels from source."));
  else
    plb_cli_misuse (error, _ ("Choose one of the capture's programs with --program:%s"), list->str);
  return NULL;
}

static gboolean
read_capture (Command *self, GError **error)
{
  g_autoptr (PlbCapture) capture = plb_cli_open (self->path, PLB_OPEN_OUTLINE, error);
  g_autoptr (GArray) programs = capture != NULL ? plb_cl_programs_list (capture) : NULL;
  const PlbClProgram *program = programs != NULL ? choose_program (programs, self->program, error) : NULL;

  if (program == NULL)
    return FALSE;
  self->source = g_strdup (program->source);
  if (self->options == NULL)
    self->options = g_strdup (program->options);
  return TRUE;
}

static gboolean
is_from_capture (const Command *self)
{
  return self->program != NULL || g_str_has_suffix (self->path, PLB_CAPTURE_SUFFIX);
}

static gboolean
read_source (Command *self, GError **error)
{
  if (is_from_capture (self))
    return read_capture (self, error);

  self->source = plb_kernel_source_read (self->path, NULL, error);
  if (self->source != NULL && plb_kernel_source_check (self->source, error))
    return TRUE;
  g_prefix_error (error, _ ("Could not use %s: "), self->path);
  return FALSE;
}

static void
print_line (const char *text)
{
  g_autofree char *safe = plb_cli_defuse (text, FALSE);

  puts (safe);
}

static void
print_devices (const PlbKernelReport *report)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("rllll");

  plb_grid_add_row (grid, _ ("Number"), _ ("Name"), _ ("Type"), _ ("Platform"), _ ("Version"));
  for (guint i = 0; i < report->devices->len; i++)
    {
      const PlbClDevice *device = report->devices->pdata[i];
      g_autofree char *number = g_strdup_printf ("%u", i);

      plb_grid_add_row (grid, number, device->name, device->type, device->platform, device->version);
    }
  plb_grid_print (grid);
}

static void
print_kernels (const PlbKernelReport *report)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("lrrrrrl");

  for (guint column = 0; column < PLB_KERNEL_N_COLUMNS; column++)
    plb_grid_add (grid, plb_kernel_column_get_title (column));
  for (guint i = 0; i < report->kernels->len; i++)
    for (guint column = 0; column < PLB_KERNEL_N_COLUMNS; column++)
      {
        g_autofree char *text = plb_kernel_format (report->kernels->pdata[i], column);

        plb_grid_add (grid, text);
      }
  plb_grid_print (grid);
}

static void
print_text (const Command *self, const PlbKernelReport *report)
{
  for (guint i = 0; i < report->lines->len; i++)
    {
      g_autofree char *text = plb_build_line_format (
          report->lines->pdata[i], is_from_capture (self) ? PLB_KERNEL_NO_FILE : self->path);

      print_line (text);
    }
  if (report->outcome != PLB_KERNELS_OK)
    return;

  g_autofree char *summary = plb_kernel_report_dup_summary (report);
  print_line (summary);
  if (report->kernels->len > 0)
    print_kernels (report);
}

static int
finish (const Command *self, const PlbKernelReport *report)
{
  if (self->json)
    plb_cli_print_kernel_json (report, self->options);
  else if (!self->lists)
    print_text (self, report);
  else if (report->outcome == PLB_KERNELS_OK)
    print_devices (report);
  if (report->outcome == PLB_KERNELS_OK)
    return PLB_EXIT_DONE;

  plb_cli_tell ("plumbline-cli: %s", report->message);
  if (report->fix != NULL)
    plb_cli_tell ("%s", report->fix);
  if (plb_kernel_report_needs_output (report))
    plb_cli_tell (_ ("The driver printed:\n%s"), report->driver_output);
  return report->outcome == PLB_KERNELS_UNKNOWN_DEVICE ? PLB_EXIT_USAGE : PLB_EXIT_FAILED;
}

/* A script gets its JSON for every failure but bad usage. */
static int
fail (const Command *self, PlbKernelOutcome outcome, const GError *error)
{
  g_autoptr (PlbKernelReport) report = plb_kernel_report_new ();
  int status = plb_cli_fail (error);

  plb_kernel_report_fail (report, outcome, NULL, "%s", error->message);
  if (self->json && status == PLB_EXIT_FAILED)
    plb_cli_print_kernel_json (report, self->options);
  return status;
}

int
plb_cli_analyze_kernel (int argc, char **argv)
{
  g_auto (Command) self = { 0 };
  g_autoptr (GError) error = NULL;

  if (!parse (&self, argc, argv, &error))
    return plb_cli_fail (error);
  if (!self.lists && !read_source (&self, &error))
    return fail (&self, PLB_KERNELS_BAD_SOURCE, error);

  g_autoptr (PlbDevice) device = plb_cli_find_device (self.device, NULL, &error);
  if (device == NULL)
    return fail (&self, PLB_KERNELS_UNREACHABLE, error);

  PlbKernelRequest request = { self.source, self.options, self.cl_device, self.driver, self.timeout_s };
  g_autoptr (PlbKernelReport) report = plb_kernels_analyze (device, &request, NULL);
  return finish (&self, report);
}
