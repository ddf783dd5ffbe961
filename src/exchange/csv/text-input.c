#include "config.h"

#include "exchange/csv/text-input.h"

#include <glib/gi18n.h>

#define MAX_CHARACTER_SIZE 4

struct PlbTextInput
{
  PlbInput *input;
  GCharsetConverter *converter; /* NULL for UTF-8 */
  GError *error;
  gboolean is_cut;
};

/* Returns: (nullable): the encoding, unless it is UTF-8 */
static const char *
read_mark (const guint8 *head, gsize size, gsize *out_size)
{
  static const struct
  {
    const char *mark;
    gsize size;
    const char *charset;
  } marks[] = {
    { "\xef\xbb\xbf", 3, NULL },   { "\xff\xfe\0\0", 4, "UTF-32LE" }, { "\0\0\xfe\xff", 4, "UTF-32BE" },
    { "\xff\xfe", 2, "UTF-16LE" }, { "\xfe\xff", 2, "UTF-16BE" },
  };

  *out_size = 0;
  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    if (size >= marks[i].size && memcmp (head, marks[i].mark, marks[i].size) == 0)
      {
        *out_size = marks[i].size;
        return marks[i].charset;
      }
  return NULL;
}

PlbTextInput *
plb_text_input_new (PlbInput *input)
{
  PlbTextInput *self = g_new0 (PlbTextInput, 1);
  gsize size = 0;
  const guint8 *head = plb_input_peek (input, MAX_CHARACTER_SIZE, &size);
  const char *charset = read_mark (head, size, &size);

  self->input = input;
  if (charset != NULL)
    self->converter = g_charset_converter_new ("UTF-8", charset, &self->error);
  plb_input_skip (input, size);
  return self;
}

void
plb_text_input_free (PlbTextInput *self)
{
  g_clear_object (&self->converter);
  g_clear_error (&self->error);
  g_free (self);
}

gsize
plb_text_input_read (PlbTextInput *self, char *buffer, gsize size)
{
  g_autoptr (GError) error = NULL;
  gsize n_read = 0;
  const guint8 *data = plb_input_peek (self->input, MAX_CHARACTER_SIZE, &n_read);

  if (n_read == 0 || self->error != NULL)
    return 0;
  if (self->converter == NULL)
    memcpy (buffer, data, n_read = size = MIN (size, n_read));
  else if (g_converter_convert (G_CONVERTER (self->converter), data, n_read, buffer, size,
                                G_CONVERTER_NO_FLAGS, &n_read, &size, &error)
           == G_CONVERTER_ERROR)
    {
      self->is_cut = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT);
      if (!self->is_cut)
        g_set_error_literal (&self->error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                             _ ("It does not keep to the encoding that it began in. Save it as UTF-8."));
      return 0;
    }
  plb_input_skip (self->input, n_read);
  return size;
}

gboolean
plb_text_input_check (PlbTextInput *self, GError **error)
{
  if (!plb_input_check (self->input, error))
    return FALSE;
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error == NULL;
}

gboolean
plb_text_input_is_cut (PlbTextInput *self)
{
  return self->is_cut || plb_input_is_cut (self->input);
}

GString *
plb_text_decode_head (const guint8 *head, gsize size)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (head, (gssize) size, NULL);
  g_autoptr (PlbInput) input = plb_input_new (stream, NULL);
  g_autoptr (PlbTextInput) self = plb_text_input_new (input);
  GString *text = g_string_new (NULL);
  char buffer[4096];

  for (gsize count; text->len < 2 * size && (count = plb_text_input_read (self, buffer, sizeof buffer)) > 0;)
    g_string_append_len (text, buffer, (gssize) count);
  return text;
}
