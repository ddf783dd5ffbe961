#include "kernels/answer.h"

#include <string.h>

#include "layers/analyzer/protocol.h"

typedef struct
{
  const char *key;
  const char *value;
} Line;

/* Each of these returns whether @line has @key, and if so stores its value. */

static gboolean
take_text (Line line, const char *key, char **out)
{
  if (!g_str_equal (line.key, key))
    return FALSE;
  g_free (*out);
  *out = g_strdup (line.value);
  return TRUE;
}

static gboolean
take_figure (Line line, const char *key, gint64 *out)
{
  if (!g_str_equal (line.key, key))
    return FALSE;
  g_ascii_string_to_signed (line.value, 10, 0, G_MAXINT64, out, NULL);
  return TRUE;
}

static gboolean
take_code (Line line, const char *key, int *out)
{
  if (!g_str_equal (line.key, key))
    return FALSE;
  *out = (int) g_ascii_strtoll (line.value, NULL, 10);
  return TRUE;
}

static gboolean
take_flag (Line line, const char *key, gboolean *out)
{
  if (!g_str_equal (line.key, key))
    return FALSE;
  *out = TRUE;
  return TRUE;
}

static gpointer
get_last (GPtrArray *array)
{
  return array->len > 0 ? array->pdata[array->len - 1] : NULL;
}

static gboolean
read_device (PlbKernelReport *report, Line line)
{
  PlbClDevice *device
      = g_str_equal (line.key, "device") ? plb_kernel_report_add_device (report) : get_last (report->devices);

  return device != NULL
         && (take_text (line, "device", &device->name) || take_text (line, "type", &device->type)
             || take_text (line, "platform", &device->platform)
             || take_text (line, "version", &device->version)
             || take_text (line, "driver-version", &device->driver_version)
             || take_code (line, "compiler", &device->has_compiler));
}

static gboolean
read_argument (PlbKernel *kernel, Line line)
{
  PlbKernelArgument *argument
      = g_str_equal (line.key, "argument") ? plb_kernel_add_argument (kernel) : get_last (kernel->arguments);

  return argument != NULL
         && (take_text (line, "argument", &argument->name)
             || take_text (line, "argument-type", &argument->type)
             || take_text (line, "argument-space", &argument->address_space)
             || take_text (line, "argument-access", &argument->access)
             || take_code (line, "argument-qualifiers", (int *) &argument->qualifiers));
}

static gboolean
read_required_size (PlbKernel *kernel, Line line)
{
  g_auto (GStrv) words = g_str_equal (line.key, "required") ? g_strsplit (line.value, " ", -1) : NULL;

  for (guint i = 0; words != NULL && g_strv_length (words) == 3 && i < 3; i++)
    g_ascii_string_to_signed (words[i], 10, 0, G_MAXINT64, &kernel->required_size[i], NULL);
  return words != NULL;
}

static gboolean
read_kernel (PlbKernelReport *report, Line line)
{
  PlbKernel *kernel
      = g_str_equal (line.key, "kernel") ? plb_kernel_report_add_kernel (report) : get_last (report->kernels);

  return kernel != NULL
         && (take_text (line, "kernel", &kernel->name)
             || take_figure (line, "work-group", &kernel->work_group_size)
             || take_figure (line, "multiple", &kernel->preferred_multiple)
             || take_figure (line, "local", &kernel->local_memory)
             || take_figure (line, "private", &kernel->private_memory)
             || take_figure (line, "arguments", &kernel->n_arguments) || read_required_size (kernel, line)
             || read_argument (kernel, line));
}

static gboolean
read_search (PlbAnswer *self, Line line)
{
  if (self->empty_loader == NULL && g_str_equal (line.key, "no-platform"))
    self->empty_loader = g_strdup (self->loading);
  else if (self->empty_driver == NULL && take_code (line, "no-device", &self->empty_code))
    self->empty_driver = g_strdup (self->loading);
  else if (self->report->library == NULL && take_flag (line, "ready", &self->is_ready))
    self->report->library = g_strdup (self->loading);
  else
    return take_text (line, "loading", &self->loading)
           || (self->unusable == NULL && take_text (line, "unusable", &self->unusable));
  return TRUE;
}

static gboolean
read_progress (PlbAnswer *self, Line line)
{
  if (take_code (line, "built", &self->build_code))
    self->is_built = TRUE;
  else if (take_code (line, "signal", &self->signal) || take_code (line, "exit", &self->exit_status))
    self->has_ended = TRUE;
  else if (take_text (line, "refused", &self->refused_call))
    {
      gsize size = strcspn (line.value, " ");

      self->refused_call[size] = '\0';
      self->refused_code = (int) g_ascii_strtoll (line.value + size, NULL, 10);
    }
  else
    return take_flag (line, "hello", &self->has_started) || take_flag (line, "done", &self->is_done)
           || take_text (line, "no-process", &self->no_process)
           || take_text (line, "log", &self->report->build_log)
           || take_figure (line, "binary", &self->report->binary_size);
  return TRUE;
}

static void
read_line (PlbAnswer *self, char *text)
{
  char *space = g_str_has_prefix (text, PLB_ANALYZER_PREFIX) ? strchr (text, ' ') : NULL;
  g_autofree char *bytes = space != NULL ? g_uri_unescape_string (space + 1, NULL) : NULL;

  if (bytes == NULL)
    return;
  *space = '\0';

  g_autofree char *value = g_utf8_make_valid (bytes, -1);
  Line line = { text + strlen (PLB_ANALYZER_PREFIX), value };
  if (!read_progress (self, line) && !read_search (self, line) && !read_device (self->report, line))
    read_kernel (self->report, line);
}

void
plb_answer_feed (PlbAnswer *self, const char *bytes, gsize size)
{
  if (self->partial_line == NULL)
    self->partial_line = g_string_new (NULL);
  for (gsize i = 0; i < size; i++)
    if (bytes[i] == '\n')
      {
        read_line (self, self->partial_line->str);
        g_string_truncate (self->partial_line, 0);
      }
    else if (bytes[i] != '\r')
      g_string_append_c (self->partial_line, bytes[i]);
}

void
plb_answer_clear (PlbAnswer *self)
{
  if (self->partial_line != NULL)
    g_string_free (self->partial_line, TRUE);
  g_free (self->no_process);
  g_free (self->loading);
  g_free (self->unusable);
  g_free (self->empty_loader);
  g_free (self->empty_driver);
  g_free (self->refused_call);
}
