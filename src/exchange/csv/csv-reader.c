#include "config.h"

#include "exchange/csv/csv-reader.h"

#include <glib/gi18n.h>

#include "exchange/csv/csv.h"
#include "exchange/csv/text-input.h"

#define BUFFER_SIZE (1 << 20)
#define MAX_ROW_SIZE (4 << 20)
#define MAX_EXCERPT 40
#define END (-1)

/* A row with several has the first as its separator: a comma may also be part of a number. */
static const char separators[] = "\t;|,";

struct PlbCsvReader
{
  PlbTextInput *input; /* NULL in a fork */
  gboolean is_over;
  gboolean is_quote_cut;
  char *buffer;
  const char *at;
  const char *end;
  char separator;
  guint64 line;
  /* The row being read: its cells' text, each with a NUL. One that is too long stops growing. */
  char *text;
  gsize size;
  GPtrArray *cells;
};

gboolean
plb_csv_refuse (guint64 line, guint column, GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("Line %llu, column %u: %s"),
               (unsigned long long) line, column + 1, text);
  return FALSE;
}

char *
plb_csv_excerpt (const char *cell)
{
  g_autofree char *valid = g_utf8_make_valid (cell, -1);

  if (g_utf8_strlen (valid, -1) <= MAX_EXCERPT)
    return g_steal_pointer (&valid);
  *g_utf8_offset_to_pointer (valid, MAX_EXCERPT) = '\0';
  return g_strconcat (valid, "…", NULL);
}

static gboolean
fill (PlbCsvReader *self)
{
  gsize size = 0;

  while (!self->is_over && BUFFER_SIZE - size >= 8)
    {
      gsize count = plb_text_input_read (self->input, self->buffer + size, BUFFER_SIZE - size);

      size += count;
      self->is_over = count == 0;
    }
  self->at = self->buffer;
  self->end = self->buffer + size;
  return size > 0;
}

static inline int
peek (PlbCsvReader *self)
{
  return self->at < self->end || fill (self) ? (guchar) *self->at : END;
}

static gboolean
begins_like_a_number (const char *line, const char *end)
{
  while (line < end && (*line == ' ' || *line == '"'))
    line++;
  return line < end && *line != '\0' && strchr ("0123456789+-.", *line) != NULL;
}

/* A header may hold any character, so the first row of numbers has the last word. */
static char
find_separator (const char *start, const char *end)
{
  char fallback = ',';

  for (const char *line = start, *line_end; line < end; line = line_end + (line_end < end))
    {
      for (line_end = line; line_end < end && *line_end != '\n' && *line_end != '\r';)
        line_end++;

      for (const char *c = separators; *c != '\0'; c++)
        if (memchr (line, *c, (gsize) (line_end - line)) != NULL)
          {
            if (fallback == ',')
              fallback = *c;
            if (begins_like_a_number (line, line_end) && memchr (start, *c, (gsize) (line - start)) != NULL)
              return *c;
          }
    }
  return fallback;
}

static gboolean
begins_like_markup (const char *text)
{
  text += strspn (text, " \t\r\n");
  return *text == '{' || *text == '<' || (*text == '[' && strchr ("[{\"] \t\r\n", text[1]) != NULL);
}

/* A table that is at fault passes too, so that its reader can say how. */
gboolean
plb_csv_recognises (const guint8 *head, gsize size)
{
  g_autoptr (GString) text = plb_text_decode_head (head, size);
  const char *end = text->str + text->len;

  if (begins_like_markup (text->str))
    return FALSE;
  for (const char *line = text->str, *line_end; *line != '\0'; line = line_end + (*line_end != '\0'))
    {
      line_end = line + strcspn (line, "\r\n");
      for (const char *c = line; c < line_end; c++)
        if ((guchar) *c < ' ' && *c != '\t')
          return FALSE;
        else if (line > text->str && strchr (separators, *c) != NULL
                 && (begins_like_a_number (line, end) || (c[1] != ' ' && begins_like_a_number (c + 1, end))))
          return TRUE;
    }
  return FALSE;
}

static PlbCsvReader *
allocate (void)
{
  PlbCsvReader *self = g_new0 (PlbCsvReader, 1);

  self->buffer = g_malloc (BUFFER_SIZE);
  self->text = g_malloc (MAX_ROW_SIZE + 1);
  self->cells = g_ptr_array_new ();
  self->line = 1;
  return self;
}

PlbCsvReader *
plb_csv_reader_new (PlbInput *input)
{
  PlbCsvReader *self = allocate ();

  self->input = plb_text_input_new (input);
  fill (self);
  self->separator = find_separator (self->at, self->end);
  return self;
}

PlbCsvReader *
plb_csv_reader_fork (const PlbCsvReader *self)
{
  PlbCsvReader *fork = allocate ();
  const char *end = self->end;

  /* The buffer may end in the middle of a number. */
  while ((!self->is_over || plb_csv_reader_is_cut (self)) && end > self->at && end[-1] != '\n'
         && end[-1] != '\r')
    end--;
  fork->at = memcpy (fork->buffer, self->at, (gsize) (end - self->at));
  fork->end = fork->at + (end - self->at);
  fork->separator = self->separator;
  fork->line = self->line;
  fork->is_over = TRUE;
  return fork;
}

void
plb_csv_reader_free (PlbCsvReader *self)
{
  g_clear_pointer (&self->input, plb_text_input_free);
  g_free (self->buffer);
  g_free (self->text);
  g_ptr_array_unref (self->cells);
  g_free (self);
}

char
plb_csv_reader_get_separator (const PlbCsvReader *self)
{
  return self->separator;
}

gboolean
plb_csv_reader_is_cut (const PlbCsvReader *self)
{
  return self->is_quote_cut || (self->input != NULL && plb_text_input_is_cut (self->input));
}

static inline gboolean
is_padding (const PlbCsvReader *self, int c)
{
  return c == ' ' || (c == '\t' && self->separator != '\t');
}

static inline gboolean
ends_cell (const PlbCsvReader *self, int c)
{
  return c == self->separator || c == '\n' || c == '\r' || c == END;
}

static inline gboolean
keep (PlbCsvReader *self, int c)
{
  if (c == '\0' || self->size >= MAX_ROW_SIZE)
    return FALSE;
  self->text[self->size++] = (char) c;
  self->at++;
  return TRUE;
}

/* Explains why keep() failed. */
static gboolean
refuse_byte (PlbCsvReader *self, GError **error)
{
  if (peek (self) == '\0')
    return plb_csv_refuse (self->line, self->cells->len, error,
                           _ ("This is not text. Unpack the file if it is compressed, or save it as CSV in "
                              "UTF-8."));
  return plb_csv_refuse (self->line, self->cells->len, error,
                         _ ("The row is over 4 MiB long. Check that the file is CSV."));
}

static gboolean
read_quoted (PlbCsvReader *self, GError **error)
{
  guint64 first_line = self->line;

  for (self->at++;;)
    {
      int c = peek (self);

      if (c == END && (self->line == first_line || plb_csv_reader_is_cut (self)))
        {
          self->is_quote_cut = TRUE;
          return TRUE;
        }
      if (c == END || self->size >= MAX_ROW_SIZE)
        return plb_csv_refuse (first_line, self->cells->len, error,
                               _ ("This quote is never closed. Close it, or remove it."));
      if (c == '"' && (self->at++, peek (self) != '"'))
        break;
      if (!keep (self, c))
        return refuse_byte (self, error);
      self->line += c == '\n' || (c == '\r' && peek (self) != '\n');
    }

  while (is_padding (self, peek (self)))
    self->at++;
  return ends_cell (self, peek (self))
         || plb_csv_refuse (
             self->line, self->cells->len, error,
             _ ("There is more after the closing quote. Write a quote inside quotes as \"\"."));
}

/* Stops before the separator or the line's end. */
static gboolean
read_cell (PlbCsvReader *self, GError **error)
{
  char *cell = self->text + self->size;
  int c = 0;

  while (is_padding (self, c = peek (self)))
    self->at++;
  if (c == '"' && !read_quoted (self, error))
    return FALSE;
  while (!ends_cell (self, c = peek (self)))
    if (!keep (self, c))
      return refuse_byte (self, error);
  if (self->size >= MAX_ROW_SIZE)
    return refuse_byte (self, error);

  while (self->text + self->size > cell && g_ascii_isspace (self->text[self->size - 1]))
    self->size--;
  self->text[self->size++] = '\0';
  while (g_ascii_isspace (*cell))
    cell++;
  g_ptr_array_add (self->cells, cell);
  return TRUE;
}

static gboolean
read_row (PlbCsvReader *self, PlbCsvRow *row, GError **error)
{
  int c = (guchar) self->separator;

  *row = (PlbCsvRow){ .line = self->line };
  self->size = 0;
  g_ptr_array_set_size (self->cells, 0);
  while (c == self->separator)
    {
      if (!read_cell (self, error))
        return FALSE;
      row->n_filled += *(char *) self->cells->pdata[self->cells->len - 1] != '\0';
      c = peek (self);
      self->at += c != END;
    }
  if (c == '\r' && peek (self) == '\n')
    self->at++;
  self->line += c != END;

  row->is_open = c == END;
  row->is_cut = c == END && plb_csv_reader_is_cut (self);
  row->cells = (char **) self->cells->pdata;
  row->n_cells = self->cells->len;
  return TRUE;
}

gboolean
plb_csv_reader_next (PlbCsvReader *self, PlbCsvRow *out_row, GError **error)
{
  gboolean ok = TRUE;

  *out_row = (PlbCsvRow){ 0 };
  while (ok && out_row->n_filled == 0 && peek (self) != END)
    ok = read_row (self, out_row, error);
  if (out_row->n_filled == 0)
    *out_row = (PlbCsvRow){ .line = self->line };

  g_autoptr (GError) failure = NULL;
  if (self->at < self->end || self->input == NULL || plb_text_input_check (self->input, &failure))
    return ok;

  /* What looked like the file's end was this failure. */
  g_clear_error (error);
  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_INVALID_DATA))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _ ("From line %llu on, it is not in the encoding that it began in. Save it as UTF-8."),
                 (unsigned long long) self->line);
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
