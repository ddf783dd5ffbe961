/* Files that hold the kernel's trace as text: plain, packed by `atrace -z`, or inside systrace's page. */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/formats.h"
#include "exchange/system/ftrace-line.h"
#include "exchange/system/ftrace-text.h"

#define LINES_PER_CHECK 4096
#define MAX_SNIFFED_LINES 200

typedef struct
{
  PlbInput *input;
  PlbBuilder *builder;
  PlbFtraceText *text;
  guint64 n_lines;
} Import;

typedef enum
{
  IN_PAGE,
  IN_NEW_ELEMENT,
  IN_TEXT,
  IN_JSON,
  IN_STRING, /* until 2014, the trace was a string in a script */
} Place;

static gboolean
contains (PlbText text, const char *needle)
{
  return plb_text_find (text, needle) < text.size;
}

static PlbText
skip_mark (const guint8 *head, gsize size)
{
  PlbText text = { (const char *) head, size };

  plb_text_eat (&text, "\xef\xbb\xbf");
  return text;
}

static gboolean
is_page (PlbText head)
{
  head = plb_text_trim (head);
  return (plb_text_starts (head, "<!") || plb_text_starts (head, "<html") || plb_text_starts (head, "<HTML"))
         && (contains (head, "Android System Trace") || contains (head, "class=\"trace-data\"")
             || contains (head, "var linuxPerfData"));
}

/* Returns: how many bytes come before the zlib stream of `atrace -z`, or 0 */
static gsize
find_packed (PlbText head)
{
  PlbText rest = plb_text_after (head, plb_text_find ((PlbText){ head.at, MIN (head.size, 256) }, "TRACE:"));

  if (!plb_text_eat (&rest, "TRACE:\n") || !plb_text_starts (rest, "x") || rest.size < 2
      || ('x' << 8 | (guint8) rest.at[1]) % 31 != 0 || rest.at[1] == ' ')
    return 0;
  return head.size - rest.size;
}

static gboolean
recognises (const guint8 *head, gsize size)
{
  PlbText text = skip_mark (head, size);
  PlbFtraceLine parsed;

  if (is_page (text) || find_packed (text) > 0)
    return TRUE;
  for (guint i = 0; i < MAX_SNIFFED_LINES && text.size > 0; i++)
    {
      PlbText line = plb_text_trim (plb_text_cut (&text, '\n'));

      /* Other formats hold such lines in their strings. */
      if (memchr (line.at, '\0', line.size) != NULL || plb_text_starts (line, "{")
          || plb_text_starts (line, "[{") || plb_text_is (line, "["))
        return FALSE;
      if (plb_text_starts (line, "# tracer: ") || plb_text_is (line, "PROCESS DUMP")
          || plb_ftrace_line_parse (line, &parsed))
        return TRUE;
    }
  return FALSE;
}

/* Returns: FALSE to stop */
static gboolean
count_line (Import *self)
{
  return ++self->n_lines % LINES_PER_CHECK != 0 || plb_builder_check (self->builder, NULL);
}

static void
mark_cut (Import *self)
{
  g_autofree char *message
      = g_strdup_printf (_ ("The trace is cut off in line %llu."), (unsigned long long) self->n_lines);

  plb_builder_mark_cut (self->builder, message);
}

/* Without its line feed, a line's last number may lack digits. */
static void
take_line (Import *self, PlbText line, gboolean is_cut)
{
  if (!is_cut)
    plb_ftrace_text_take_line (self->text, line.at, line.size);
  else if (line.size >= PLB_FTRACE_MAX_LINE)
    plb_builder_skip (self->builder, _ ("lines longer than 16 KiB"), 1);
  else if (plb_text_trim (line).size > 0)
    mark_cut (self);
}

static gboolean
read_line (Import *self, PlbText *out_line, gboolean *out_is_cut)
{
  out_line->at = plb_input_read_line (self->input, PLB_FTRACE_MAX_LINE, &out_line->size, out_is_cut);
  return out_line->at != NULL && count_line (self);
}

static void
read_plain (Import *self)
{
  PlbText line;
  gboolean is_cut;

  while (read_line (self, &line, &is_cut))
    take_line (self, line, is_cut);
}

/* @line holds what has no line feed yet. */
static gboolean
split_lines (Import *self, GString *line, PlbText text)
{
  while (text.size > 0)
    {
      gsize size = text.size;
      PlbText part = plb_text_cut (&text, '\n');

      g_string_append_len (line, part.at, (gssize) MIN (part.size, PLB_FTRACE_MAX_LINE - line->len));
      if (part.size == size)
        break;
      if (!count_line (self))
        return FALSE;
      take_line (self, (PlbText){ line->str, line->len }, line->len == PLB_FTRACE_MAX_LINE);
      g_string_truncate (line, 0);
    }
  return TRUE;
}

static void
read_packed (Import *self)
{
  g_autoptr (GZlibDecompressor) zlib = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
  g_autoptr (GString) line = g_string_new (NULL);
  GConverterResult result = G_CONVERTER_CONVERTED;
  char out[16384];

  while (result == G_CONVERTER_CONVERTED)
    {
      gsize size;
      gsize n_read = 0;
      gsize n_written = 0;
      const guint8 *in = plb_input_peek (self->input, 1, &size);

      result = g_converter_convert (G_CONVERTER (zlib), in, size, out, sizeof out,
                                    size == 0 ? G_CONVERTER_INPUT_AT_END : G_CONVERTER_NO_FLAGS, &n_read,
                                    &n_written, NULL);
      plb_input_skip (self->input, n_read);
      if (!split_lines (self, line, (PlbText){ out, n_written }) || !plb_builder_check (self->builder, NULL))
        return;
    }
  self->n_lines++;
  if (result != G_CONVERTER_FINISHED || line->len > 0)
    mark_cut (self);
}

static Place
take_element_line (Import *self, Place place, PlbText line, gboolean is_cut)
{
  gsize end = plb_text_find (line, "</script>");
  gboolean is_last = end < line.size;

  line = plb_text_trim ((PlbText){ line.at, end });
  if (place == IN_NEW_ELEMENT && line.size > 0)
    {
      place = plb_text_starts (line, "{") || plb_text_starts (line, "[") ? IN_JSON : IN_TEXT;
      plb_builder_skip (self->builder, _ ("JSON parts of the page"), place == IN_JSON);
    }
  if (place == IN_TEXT)
    take_line (self, line, is_cut && !is_last && line.size < PLB_FTRACE_MAX_LINE / 2);
  /* The viewer's own script is in the page, so an element's end may hide in a line that is too long. */
  return is_last || (place == IN_JSON && is_cut) ? IN_PAGE : place;
}

/* Each line ends in "\n\", unless a tool has taken that off, and the last in a quote. */
static Place
take_string_line (Import *self, PlbText line, gboolean is_cut)
{
  gboolean is_last = contains (line, "\\n\";") || plb_text_starts (line, "\";");

  if (plb_text_starts (line, "</script>"))
    return IN_PAGE;
  line.size = MIN (plb_text_find (line, "\\n\\"), plb_text_find (line, "\\n\";"));
  if (!plb_text_starts (line, "\";"))
    take_line (self, line, is_cut);
  return is_last && !is_cut ? IN_PAGE : IN_STRING;
}

/* Returns: whether the page has a trace */
static gboolean
read_page (Import *self)
{
  Place place = IN_PAGE;
  gboolean has_trace = FALSE;
  PlbText line;
  gboolean is_cut;

  while (read_line (self, &line, &is_cut))
    {
      PlbText trimmed = plb_text_trim (line);

      if (place == IN_PAGE && plb_text_starts (trimmed, "<script class=\"trace-data\""))
        {
          plb_text_cut (&trimmed, '>');
          place = take_element_line (self, IN_NEW_ELEMENT, trimmed, is_cut);
        }
      else if (place == IN_PAGE && plb_text_starts (trimmed, "var linuxPerfData = \"\\"))
        place = IN_STRING;
      else if (place == IN_STRING)
        place = take_string_line (self, trimmed, is_cut);
      else if (place != IN_PAGE)
        place = take_element_line (self, place, line, is_cut);
      has_trace |= place == IN_TEXT || place == IN_STRING;
    }
  if (place != IN_PAGE)
    mark_cut (self);
  return has_trace;
}

static gboolean
read_text (PlbInput *input, PlbBuilder *builder, GError **error)
{
  g_autoptr (PlbFtraceText) text = plb_ftrace_text_new (builder);
  Import self = { input, builder, text };
  gboolean has_trace = TRUE;
  gsize size;
  const guint8 *bytes = plb_input_peek (input, PLB_SNIFF_SIZE, &size);
  PlbText head = { (const char *) bytes, MIN (size, PLB_SNIFF_SIZE) };
  gsize packed = find_packed (head);

  if (is_page (skip_mark (bytes, head.size)))
    has_trace = read_page (&self);
  else if (packed > 0 && plb_input_skip (input, packed))
    read_packed (&self);
  else
    read_plain (&self);
  plb_ftrace_text_finish (text);

  if (!plb_input_check (input, error) || !plb_builder_check (builder, error))
    return FALSE;
  if (!has_trace)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         _ ("This systrace page holds no kernel trace. If it is cut off, copy it again; "
                            "otherwise record again with categories such as sched and gfx."));
  else if (plb_input_is_cut (input))
    mark_cut (&self);
  return has_trace;
}

const PlbImporter plb_ftrace_text_importer
    = { "ftrace-text", N_ ("Kernel trace text"), recognises, read_text };
