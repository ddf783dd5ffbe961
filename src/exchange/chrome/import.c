/* The outer levels of a Chrome trace: an array of events, or an object that holds one. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/chrome/import-private.h"
#include "exchange/chrome/json-stream.h"
#include "exchange/formats.h"
#include "exchange/system/ftrace-text.h"

#define SORTER_SIZE (32u << 20)
#define SPACE " \t\r\n"
#define VALUES_PER_CHECK 1024

typedef struct
{
  PlbChromeImport import;
  PlbJsonStream stream;
  guint64 n_values;
  guint64 first_broken_line; /* 0 for none */
  gboolean has_trace;        /* an object has had a member that only traces have */
  gboolean is_cut;
  gboolean is_unclosed;
} Reader;

typedef void (*TakeFunc) (Reader *self, const PlbJson *value);

static gboolean
is_utf16_without_mark (const guint8 *head, gsize size)
{
  return size >= 4 && (head[0] == '[' || head[0] == '{') && head[1] == 0 && head[2] != 0 && head[3] == 0;
}

/* Other JSON passes too, since what tells a trace may come megabytes later. The reader says what it lacks. */
static gboolean
recognises (const guint8 *head, gsize size)
{
  g_autoptr (GString) text = plb_text_decode_head (head, MIN (size, 4096));
  const char *first = text->str + strspn (text->str, SPACE);

  if (*first != '[' && *first != '{')
    return FALSE;

  const char *second = first + 1 + strspn (first + 1, SPACE ",");
  return (*second != '\0' && strchr (*first == '[' ? "{]" : "\"}", *second) != NULL)
         || is_utf16_without_mark (head, size);
}

static gboolean
can_go_on (Reader *self)
{
  self->is_cut |= plb_json_stream_peek (&self->stream) == PLB_JSON_END;
  return !self->is_cut && self->import.error == NULL
         && (++self->n_values % VALUES_PER_CHECK != 0
             || plb_builder_check (self->import.builder, &self->import.error));
}

static gboolean
cut_value (Reader *self)
{
  self->is_cut |= !plb_json_stream_cut_value (&self->stream);
  return !self->is_cut;
}

static void
note_damage (Reader *self, guint64 line)
{
  if (self->first_broken_line == 0)
    self->first_broken_line = line;
  plb_builder_skip (self->import.builder, _ ("pieces of text that are not JSON"), 1);
}

/* Returns: (transfer none) (nullable) */
static const PlbJson *
read_value (Reader *self)
{
  guint64 line = self->stream.line;
  const GString *text = self->stream.text;
  const PlbJson *value = NULL;

  if (!cut_value (self))
    return NULL;
  if (text->len == 0)
    plb_builder_skip (self->import.builder, _ ("events that are over 32 MiB long"), 1);
  else if ((value = plb_json_parse (self->import.parser, text->str, text->len)) == NULL)
    note_damage (self, line);
  return value;
}

/* Returns: (transfer full) (nullable): the key of the object's next member, or NULL after its last */
static char *
read_key (Reader *self)
{
  while (can_go_on (self) && !plb_json_stream_pass (&self->stream, '}'))
    {
      const PlbJson *key = read_value (self);

      if (key != NULL && key->text != NULL && plb_json_stream_pass (&self->stream, ':'))
        return g_strdup (key->text);
      if (key != NULL && can_go_on (self))
        note_damage (self, self->stream.line);
    }
  return NULL;
}

/* Returns: whether the file ends between two elements */
static gboolean
read_elements (Reader *self, TakeFunc take)
{
  while (!self->is_cut && plb_json_stream_peek (&self->stream) != PLB_JSON_END)
    {
      if (!can_go_on (self) || plb_json_stream_pass (&self->stream, ']'))
        return FALSE;

      const PlbJson *value = read_value (self);
      if (value != NULL)
        take (self, value);
    }
  return !self->is_cut;
}

static void
take_event (Reader *self, const PlbJson *event)
{
  plb_chrome_take_event (&self->import, event, self->stream.text);
}

static void
take_sample (Reader *self, const PlbJson *sample)
{
  gint64 time_ns = 0;

  if (plb_json_read (plb_json_find (sample, "ts"), 3, &time_ns))
    {
      self->has_trace = TRUE;
      plb_chrome_postpone (&self->import, time_ns, self->stream.text);
    }
  else
    plb_builder_skip (self->import.builder, _ ("events without a time"), 1);
}

static void
read_stack_frames (Reader *self)
{
  for (char *id; (id = read_key (self)) != NULL; g_free (id))
    plb_chrome_take_stack_frame (&self->import, id, read_value (self));
}

static void
read_system_trace (Reader *self)
{
  g_autoptr (PlbFtraceText) ftrace = plb_ftrace_text_new (self->import.builder);
  const GString *text = self->stream.text;

  self->has_trace = TRUE;
  for (int end = '\n'; end == '\n' && self->import.error == NULL;)
    {
      end = plb_json_stream_cut_line (&self->stream, PLB_FTRACE_MAX_LINE);
      self->is_cut = end == PLB_JSON_END;

      const PlbJson *line = self->is_cut ? NULL : plb_json_parse (self->import.parser, text->str, text->len);
      if (line != NULL && *plb_json_text (line) != '\0')
        plb_ftrace_text_take_line (ftrace, line->text, strlen (line->text));
      else if (line == NULL && !self->is_cut)
        plb_builder_skip (self->import.builder, _ ("overlong lines of the system trace"), 1);
      if (++self->n_values % VALUES_PER_CHECK == 0)
        plb_builder_check (self->import.builder, &self->import.error);
    }
  plb_ftrace_text_finish (ftrace);
}

static void
read_members (Reader *self)
{
  PlbJsonStream *stream = &self->stream;

  for (char *key; (key = read_key (self)) != NULL; g_free (key))
    if (g_str_equal (key, "traceEvents") && plb_json_stream_pass (stream, '['))
      {
        self->has_trace = TRUE;
        read_elements (self, take_event);
      }
    else if (g_str_equal (key, "samples") && plb_json_stream_pass (stream, '['))
      read_elements (self, take_sample);
    else if (g_str_equal (key, "stackFrames") && plb_json_stream_pass (stream, '{'))
      read_stack_frames (self);
    else if (g_str_equal (key, "systemTraceEvents") && plb_json_stream_pass (stream, '"'))
      read_system_trace (self);
    else if (cut_value (self) && g_str_equal (key, "systemTraceEvents"))
      plb_builder_skip (self->import.builder, _ ("system traces that are not Linux's"), 1);
}

/* Several traces may follow one another. */
static void
read_all (Reader *self)
{
  while (!self->is_cut && self->import.error == NULL && plb_json_stream_peek (&self->stream) != PLB_JSON_END)
    if (plb_json_stream_pass (&self->stream, '['))
      self->is_unclosed = read_elements (self, take_event);
    else if (plb_json_stream_pass (&self->stream, '{'))
      read_members (self);
    else
      {
        note_damage (self, self->stream.line);
        return;
      }
}

static gboolean
refuse (const Reader *self, GError **error)
{
  g_autofree char *broken = g_strdup_printf (
      _ ("Line %llu is not valid JSON, and no event could be read. Check how it was written."),
      (unsigned long long) self->first_broken_line);

  g_set_error_literal (
      error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
      self->first_broken_line != 0 ? broken
      : self->is_cut
          ? _ ("The JSON is cut off before its first event. Copy the file again, or stop the tracer "
               "before copying it.")
      : self->has_trace || self->import.n_events > 0
          ? _ ("The trace has no event with a time. Check that the tracer was on while the program ran.")
          : _ ("It is JSON, but not a trace. A trace is an array of events that have “ph” and “ts”, or an "
               "object with such an array in “traceEvents”."));
  return FALSE;
}

static void
tell_ending (const Reader *self)
{
  PlbBuilder *builder = self->import.builder;
  g_autofree char *broken = g_strdup_printf (_ ("The file is damaged: line %llu is not valid JSON."),
                                             (unsigned long long) self->first_broken_line);
  g_autofree char *cut
      = g_strdup_printf (_ ("The file is cut off in line %llu."), (unsigned long long) self->stream.line);

  if (self->first_broken_line != 0)
    plb_builder_mark_cut (builder, broken);
  else if (self->is_cut)
    plb_builder_mark_cut (builder, cut);
  else if (self->is_unclosed)
    plb_builder_warn (
        builder, "import-unterminated",
        _ ("The array of events is not closed. The format allows that, so the file may be whole."),
        _ ("If its end seems to be missing, stop the tracer before copying the file."));
}

static gboolean
run (Reader *self, GError **error)
{
  PlbChromeImport *import = &self->import;

  read_all (self);
  if (!plb_text_input_check (self->stream.input, error))
    return FALSE;
  self->is_cut |= plb_text_input_is_cut (self->stream.input);
  plb_chrome_drain (import);
  if (import->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&import->error));
      return FALSE;
    }

  plb_chrome_apply_labels (import);
  plb_chrome_threads_finish (import);
  plb_chrome_samples_finish (import);
  plb_chrome_own_finish (import);
  if (plb_builder_count_events (import->builder) == 0 && import->own == NULL)
    return refuse (self, error);
  tell_ending (self);
  return plb_builder_check (import->builder, error);
}

static gboolean
read_trace (PlbInput *input, PlbBuilder *builder, GError **error)
{
  gsize size = 0;
  const guint8 *head = plb_input_peek (input, 4, &size);

  if (is_utf16_without_mark (head, size))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("It is UTF-16 without a byte order mark. Save it as UTF-8."));
      return FALSE;
    }

  Reader self = { {
      builder,
      plb_json_parser_new (),
      plb_sorter_new (SORTER_SIZE),
      .made_up_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
      .labels = g_hash_table_new_full (NULL, NULL, NULL, g_free),
      .name = g_string_new (NULL),
      .arguments = g_array_new (FALSE, FALSE, sizeof (PlbArgument)),
      .span = { G_MAXINT64, 0 },
      .threads = plb_chrome_threads_new (),
      .async = plb_chrome_async_new (),
      .samples = plb_chrome_samples_new (),
  } };
  PlbChromeImport *import = &self.import;

  plb_json_stream_init (&self.stream, input);

  gboolean ok = run (&self, error);

  plb_json_stream_clear (&self.stream);
  plb_json_parser_free (import->parser);
  plb_sorter_free (import->sorter);
  g_clear_error (&import->error);
  plb_buffer_clear (&import->record);
  g_hash_table_unref (import->made_up_ids);
  g_hash_table_unref (import->labels);
  g_string_free (import->name, TRUE);
  g_array_unref (import->arguments);
  plb_chrome_threads_free (import->threads);
  plb_chrome_async_free (import->async);
  plb_chrome_samples_free (import->samples);
  g_clear_pointer (&import->own, plb_chrome_own_free);
  return ok;
}

const PlbImporter plb_chrome_json_importer
    = { "chrome-json", N_ ("Chrome JSON trace"), recognises, read_trace };
