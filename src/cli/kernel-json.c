#include "cli/kernel-json.h"

#include "cli/cli.h"

typedef void (*AddFunc) (JsonBuilder *builder, gconstpointer item);

static void
add_figure (JsonBuilder *builder, const char *name, gint64 value)
{
  if (value == PLB_UNTOLD)
    plb_json_add_nullable (builder, name, NULL);
  else
    plb_json_add_integer (builder, name, value);
}

static void
add_object (JsonBuilder *builder, AddFunc add_members, gconstpointer item)
{
  json_builder_begin_object (builder);
  add_members (builder, item);
  json_builder_end_object (builder);
}

static void
add_array (JsonBuilder *builder, const char *name, AddFunc add_members, const GPtrArray *items)
{
  json_builder_begin_array (json_builder_set_member_name (builder, name));
  for (guint i = 0; i < items->len; i++)
    add_object (builder, add_members, items->pdata[i]);
  json_builder_end_array (builder);
}

static void
add_argument (JsonBuilder *builder, gconstpointer item)
{
  const PlbKernelArgument *argument = item;

  plb_json_add_string (builder, "name", argument->name);
  plb_json_add_nullable (builder, "type", argument->type);
  plb_json_add_nullable (builder, "address_space", argument->address_space);
  plb_json_add_nullable (builder, "access", argument->access);
  plb_json_add_boolean (builder, "const", (argument->qualifiers & PLB_QUALIFIER_CONST) != 0);
  plb_json_add_boolean (builder, "restrict", (argument->qualifiers & PLB_QUALIFIER_RESTRICT) != 0);
  plb_json_add_boolean (builder, "volatile", (argument->qualifiers & PLB_QUALIFIER_VOLATILE) != 0);
}

static void
add_required_size (JsonBuilder *builder, const gint64 *size)
{
  json_builder_set_member_name (builder, "required_work_group_size");
  if (size[0] <= 0)
    {
      json_builder_add_null_value (builder);
      return;
    }
  json_builder_begin_array (builder);
  for (guint i = 0; i < 3; i++)
    json_builder_add_int_value (builder, size[i]);
  json_builder_end_array (builder);
}

static void
add_kernel (JsonBuilder *builder, gconstpointer item)
{
  const PlbKernel *kernel = item;

  plb_json_add_string (builder, "name", kernel->name);
  add_figure (builder, "work_group_size", kernel->work_group_size);
  add_figure (builder, "preferred_multiple", kernel->preferred_multiple);
  add_required_size (builder, kernel->required_size);
  add_figure (builder, "local_memory", kernel->local_memory);
  add_figure (builder, "private_memory", kernel->private_memory);
  add_figure (builder, "argument_count", kernel->n_arguments);
  if (kernel->n_arguments == kernel->arguments->len)
    add_array (builder, "arguments", add_argument, kernel->arguments);
  else
    plb_json_add_nullable (builder, "arguments", NULL);
}

static void
add_diagnostic (JsonBuilder *builder, gconstpointer item)
{
  const PlbBuildLine *line = item;

  plb_json_add_string (builder, "severity", plb_severity_get_word (line->severity));
  plb_json_add_nullable (builder, "file", line->file);
  add_figure (builder, "line", line->line > 0 ? (gint64) line->line : PLB_UNTOLD);
  add_figure (builder, "column", line->column > 0 ? (gint64) line->column : PLB_UNTOLD);
  plb_json_add_string (builder, "message", line->message);
}

static void
add_device (JsonBuilder *builder, gconstpointer item)
{
  const PlbClDevice *device = item;

  plb_json_add_string (builder, "name", device->name);
  plb_json_add_nullable (builder, "type", device->type);
  plb_json_add_nullable (builder, "platform", device->platform);
  plb_json_add_nullable (builder, "version", device->version);
  plb_json_add_nullable (builder, "driver_version", device->driver_version);
}

static void
add_error (JsonBuilder *builder, gconstpointer item)
{
  const PlbKernelReport *report = item;

  plb_json_add_string (builder, "code", plb_kernel_outcome_get_code (report->outcome));
  plb_json_add_string (builder, "message", report->message);
  plb_json_add_nullable (builder, "fix", report->fix);
}

void
plb_cli_print_kernel_json (const PlbKernelReport *report, const char *options)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();
  g_autoptr (GPtrArray) diagnostics = g_ptr_array_new ();

  for (guint i = 0; i < report->lines->len; i++)
    if (((const PlbBuildLine *) report->lines->pdata[i])->severity != PLB_SEVERITY_NONE)
      g_ptr_array_add (diagnostics, report->lines->pdata[i]);

  json_builder_begin_object (builder);
  plb_json_add_boolean (builder, "ok", report->outcome == PLB_KERNELS_OK);
  if (report->outcome != PLB_KERNELS_OK)
    add_object (json_builder_set_member_name (builder, "error"), add_error, report);
  plb_json_add_string (builder, "build_log", report->build_log);
  add_array (builder, "diagnostics", add_diagnostic, diagnostics);
  add_array (builder, "kernels", add_kernel, report->kernels);
  add_figure (builder, "binary_size", report->binary_size);
  plb_json_add_string (builder, "options", options != NULL ? options : "");
  if (report->device != NULL)
    add_object (json_builder_set_member_name (builder, "opencl_device"), add_device, report->device);
  add_array (builder, "opencl_devices", add_device, report->devices);
  plb_json_add_string (builder, "driver", report->library);
  plb_json_add_string (builder, "driver_output", report->driver_output);
  json_builder_end_object (builder);
  plb_cli_print_json (builder);
}
