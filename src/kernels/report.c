#include "config.h"

#include "kernels/report.h"

#include <glib/gi18n.h>

#include "catalog/units.h"

static const struct
{
  const char *code;
  const char *title;
} outcomes[] = {
  [PLB_KERNELS_OK] = { "ok", N_ ("Compiled") },
  [PLB_KERNELS_BAD_SOURCE] = { "bad-source", N_ ("Nothing to Compile") },
  [PLB_KERNELS_UNREACHABLE] = { "unreachable", N_ ("Could Not Use the Device") },
  [PLB_KERNELS_CANNOT_START] = { "cannot-start", N_ ("Could Not Start the Analyzer") },
  [PLB_KERNELS_NO_DRIVER] = { "no-driver", N_ ("No OpenCL Driver") },
  [PLB_KERNELS_NO_DEVICE] = { "no-device", N_ ("No OpenCL Device") },
  [PLB_KERNELS_UNKNOWN_DEVICE] = { "unknown-device", N_ ("No Such OpenCL Device") },
  [PLB_KERNELS_NO_COMPILER] = { "no-compiler", N_ ("No OpenCL Compiler") },
  [PLB_KERNELS_BAD_OPTIONS] = { "bad-options", N_ ("The Options Were Refused") },
  [PLB_KERNELS_BUILD_FAILED] = { "build-failed", N_ ("The Build Failed") },
  [PLB_KERNELS_DRIVER_ERROR] = { "driver-error", N_ ("The Driver Failed") },
  [PLB_KERNELS_CRASH] = { "crash", N_ ("The Driver Crashed") },
  [PLB_KERNELS_TIMEOUT] = { "timeout", N_ ("The Driver Took Too Long") },
  [PLB_KERNELS_CANCELLED] = { "cancelled", N_ ("Cancelled") },
};

const char *
plb_kernel_outcome_get_code (PlbKernelOutcome outcome)
{
  return outcomes[outcome].code;
}

const char *
plb_kernel_outcome_get_title (PlbKernelOutcome outcome)
{
  return _ (outcomes[outcome].title);
}

static void
device_free (gpointer data)
{
  PlbClDevice *self = data;

  g_free (self->name);
  g_free (self->type);
  g_free (self->platform);
  g_free (self->version);
  g_free (self->driver_version);
  g_free (self);
}

static void
argument_free (gpointer data)
{
  PlbKernelArgument *self = data;

  g_free (self->name);
  g_free (self->type);
  g_free (self->address_space);
  g_free (self->access);
  g_free (self);
}

static void
kernel_free (gpointer data)
{
  PlbKernel *self = data;

  g_free (self->name);
  g_ptr_array_unref (self->arguments);
  g_free (self);
}

PlbKernelReport *
plb_kernel_report_new (void)
{
  PlbKernelReport *self = g_new0 (PlbKernelReport, 1);

  self->devices = g_ptr_array_new_with_free_func (device_free);
  self->build_log = g_strdup ("");
  self->lines = g_ptr_array_new ();
  self->kernels = g_ptr_array_new_with_free_func (kernel_free);
  self->binary_size = PLB_UNTOLD;
  return self;
}

void
plb_kernel_report_free (PlbKernelReport *self)
{
  g_free (self->message);
  g_free (self->fix);
  g_ptr_array_unref (self->devices);
  g_free (self->library);
  g_free (self->build_log);
  g_ptr_array_unref (self->lines);
  g_free (self->driver_output);
  g_ptr_array_unref (self->kernels);
  g_free (self);
}

gboolean
plb_kernel_report_fail (PlbKernelReport *self, PlbKernelOutcome outcome, const char *fix, const char *format,
                        ...)
{
  va_list arguments;

  g_return_val_if_fail (self->outcome == PLB_KERNELS_OK, FALSE);

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  self->outcome = outcome;
  self->message = g_utf8_make_valid (message, -1);
  self->fix = g_strdup (fix);
  return FALSE;
}

PlbClDevice *
plb_kernel_report_add_device (PlbKernelReport *self)
{
  PlbClDevice *device = g_new0 (PlbClDevice, 1);

  device->has_compiler = TRUE;
  g_ptr_array_add (self->devices, device);
  return device;
}

PlbKernel *
plb_kernel_report_add_kernel (PlbKernelReport *self)
{
  PlbKernel *kernel = g_new (PlbKernel, 1);

  *kernel = (PlbKernel){
    .work_group_size = PLB_UNTOLD,
    .preferred_multiple = PLB_UNTOLD,
    .required_size = { PLB_UNTOLD, PLB_UNTOLD, PLB_UNTOLD },
    .local_memory = PLB_UNTOLD,
    .private_memory = PLB_UNTOLD,
    .n_arguments = PLB_UNTOLD,
    .arguments = g_ptr_array_new_with_free_func (argument_free),
  };
  g_ptr_array_add (self->kernels, kernel);
  return kernel;
}

PlbKernelArgument *
plb_kernel_add_argument (PlbKernel *self)
{
  PlbKernelArgument *argument = g_new0 (PlbKernelArgument, 1);

  g_ptr_array_add (self->arguments, argument);
  return argument;
}

char *
plb_kernel_report_dup_summary (const PlbKernelReport *self)
{
  guint n_kernels = self->kernels->len;
  guint n_warnings = plb_build_log_count (self->lines, PLB_SEVERITY_WARNING);
  GString *text = g_string_new (self->message);

  if (self->outcome != PLB_KERNELS_OK)
    return g_string_free (text, FALSE);

  if (n_kernels == 0)
    g_string_printf (text, _ ("Compiled for %s, but no function is marked __kernel."), self->device->name);
  else
    g_string_printf (text, ngettext ("Compiled %u kernel for %s.", "Compiled %u kernels for %s.", n_kernels),
                     n_kernels, self->device->name);
  if (n_warnings > 0)
    g_string_append_printf (g_string_append_c (text, ' '),
                            ngettext ("%u warning.", "%u warnings.", n_warnings), n_warnings);
  if (self->binary_size != PLB_UNTOLD)
    {
      g_autofree char *size = plb_format_value ("bytes", FALSE, (double) self->binary_size);

      g_string_append_printf (g_string_append_c (text, ' '), _ ("Binary size: %s."), size);
    }
  return g_string_free (text, FALSE);
}

gboolean
plb_kernel_report_needs_output (const PlbKernelReport *self)
{
  /* An analyzer that could not start has it in its message. */
  return self->driver_output != NULL && self->lines->len == 0 && self->outcome != PLB_KERNELS_OK
         && self->outcome != PLB_KERNELS_CANNOT_START;
}

const char *
plb_kernel_column_get_title (guint column)
{
  static const char *const titles[PLB_KERNEL_N_COLUMNS] = {
    N_ ("Kernel"),       N_ ("Max Work-Group"), N_ ("Multiple"),  N_ ("Required Size"),
    N_ ("Local Memory"), N_ ("Private Memory"), N_ ("Arguments"),
  };

  return _ (titles[column]);
}

static void
append_argument (GString *text, const PlbKernelArgument *self)
{
  /* As it would be written: an image's address space and a value's are implied, as is a constant's const. */
  if (self->access != NULL && !g_str_equal (self->access, "none"))
    g_string_append_printf (text, "%s ", self->access);
  else if (self->address_space != NULL && !g_str_equal (self->address_space, "private"))
    g_string_append_printf (text, "%s ", self->address_space);
  if (self->qualifiers & PLB_QUALIFIER_CONST && g_strcmp0 (self->address_space, "constant") != 0)
    g_string_append (text, "const ");
  if (self->qualifiers & PLB_QUALIFIER_VOLATILE)
    g_string_append (text, "volatile ");
  if (self->qualifiers & PLB_QUALIFIER_PIPE)
    g_string_append (text, "pipe ");
  g_string_append_printf (text, "%s %s%s", self->type != NULL ? self->type : "?",
                          self->qualifiers & PLB_QUALIFIER_RESTRICT ? "restrict " : "", self->name);
}

static char *
format_figure (gint64 value, gboolean is_bytes)
{
  return value == PLB_UNTOLD ? g_strdup (_ ("unknown"))
         : is_bytes          ? plb_format_value ("bytes", FALSE, (double) value)
                             : g_strdup_printf ("%" G_GINT64_FORMAT, value);
}

static char *
format_arguments (const PlbKernel *self)
{
  if (self->n_arguments <= 0)
    return g_strdup (self->n_arguments == 0 ? _ ("none") : _ ("unknown"));
  if (self->arguments->len == 0)
    return g_strdup_printf (_ ("%u, which the driver does not describe"), (guint) self->n_arguments);

  GString *text = g_string_new (NULL);
  for (guint i = 0; i < self->arguments->len; i++)
    append_argument (g_string_append (text, i > 0 ? ", " : ""), self->arguments->pdata[i]);
  return g_string_free (text, FALSE);
}

static char *
format_required (const gint64 *size)
{
  if (size[0] <= 0)
    return g_strdup (size[0] == 0 ? _ ("any") : _ ("unknown"));
  return g_strdup_printf ("%" G_GINT64_FORMAT "×%" G_GINT64_FORMAT "×%" G_GINT64_FORMAT, size[0], size[1],
                          size[2]);
}

char *
plb_kernel_format (const PlbKernel *self, guint column)
{
  switch (column)
    {
    case PLB_KERNEL_NAME:
      return g_strdup (self->name);
    case PLB_KERNEL_WORK_GROUP:
      return format_figure (self->work_group_size, FALSE);
    case PLB_KERNEL_MULTIPLE:
      return format_figure (self->preferred_multiple, FALSE);
    case PLB_KERNEL_REQUIRED:
      return format_required (self->required_size);
    case PLB_KERNEL_LOCAL:
      return format_figure (self->local_memory, TRUE);
    case PLB_KERNEL_PRIVATE:
      return format_figure (self->private_memory, TRUE);
    default:
      return format_arguments (self);
    }
}
