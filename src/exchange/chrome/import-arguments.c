/* An event's "args" as a slice's arguments. What is nested gets a path for a name: "data.frames[0].url". */
#include "config.h"

#include <glib/gi18n.h>

#include "catalog/decimal.h"
#include "exchange/chrome/import-private.h"

#define MAX_TEXT_SIZE 65536
#define MAX_BODY_SIZE (1u << 20)

static PlbArgument
read_argument (const char *name, const PlbJson *value)
{
  PlbArgument argument = { name, PLB_ARGUMENT_STRING, .string = value->text };
  gint64 integer = 0;

  if (value->type != PLB_JSON_NUMBER)
    return argument;
  if (strpbrk (value->text, ".eE") != NULL)
    {
      argument.type = PLB_ARGUMENT_DOUBLE;
      plb_parse_real (value->text, &argument.real);
    }
  /* A larger one is an id or an address, whose digits all matter. */
  else if ((plb_parse_scaled (value->text, 0, &integer) && ABS (integer) < G_MAXINT64)
           || g_ascii_string_to_signed (value->text, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    {
      argument.type = PLB_ARGUMENT_INT;
      argument.integer = integer;
    }
  return argument;
}

static void
pack_text (PlbBuffer *out, const char *text)
{
  gsize size = strnlen (text, MAX_TEXT_SIZE);

  plb_buffer_put_varint (out, size + 1);
  plb_buffer_put (out, text, size);
  plb_buffer_put (out, "", 1);
}

static void
pack_argument (PlbBuffer *out, PlbArgument argument)
{
  plb_buffer_put_varint (out, argument.type);
  pack_text (out, argument.name);
  if (argument.type == PLB_ARGUMENT_INT)
    plb_buffer_put_signed (out, argument.integer);
  else if (argument.type == PLB_ARGUMENT_DOUBLE)
    plb_buffer_put_double (out, argument.real);
  else
    pack_text (out, argument.string);
}

typedef struct
{
  PlbBuffer *out;
  GString *path;
  guint max_packed;
  guint n_packed;
  guint n_left_out;
} Packing;

static void
pack_members (Packing *self, const PlbJson *value, guint depth)
{
  gsize length = self->path->len;
  gint64 index = 0;

  PLB_JSON_FOREACH (member, value)
    {
      char digits[PLB_DECIMAL_SIZE];

      g_string_truncate (self->path, length);
      if (value->type == PLB_JSON_ARRAY)
        {
          plb_print_integer (digits, index++);
          g_string_append (g_string_append (g_string_append (self->path, "["), digits), "]");
        }
      else
        g_string_append_len (g_string_append (self->path, length > 0 ? "." : ""), member->key,
                             (gssize) strnlen (member->key, MAX_TEXT_SIZE));

      if (member->text == NULL && depth < PLB_JSON_MAX_DEPTH)
        pack_members (self, member, depth + 1);
      else if (member->text == NULL || self->n_packed++ >= self->max_packed
               || self->out->size > MAX_BODY_SIZE)
        self->n_left_out++;
      else
        pack_argument (self->out, read_argument (self->path->str, member));
    }
}

void
plb_chrome_pack_body (PlbChromeImport *self, const char *name, const char *category, const PlbJson *args,
                      guint max_arguments)
{
  Packing packing = { &self->record, g_string_truncate (self->name, 0), max_arguments };

  pack_text (&self->record, name);
  if (*category != '\0')
    pack_argument (&self->record, (PlbArgument){ "category", PLB_ARGUMENT_STRING, .string = category });
  pack_members (&packing, args, 2);
  if (packing.n_left_out > 0)
    plb_builder_skip (self->builder, _ ("arguments past an event's limit of 256, or 32 levels deep"),
                      packing.n_left_out);
}

void
plb_chrome_unpack_body (PlbChromeImport *self, PlbCursor body, PlbSlice *slice)
{
  const char *name = plb_cursor_string (&body);

  if (slice->name == NULL || *slice->name == '\0')
    slice->name = name;
  g_array_set_size (self->arguments, (guint) slice->n_arguments);
  while (body.left > 0)
    {
      PlbArgument argument = { .type = (PlbArgumentType) plb_cursor_varint (&body) };

      argument.name = plb_cursor_string (&body);
      if (argument.type == PLB_ARGUMENT_INT)
        argument.integer = plb_cursor_signed (&body);
      else if (argument.type == PLB_ARGUMENT_DOUBLE)
        argument.real = plb_cursor_double (&body);
      else
        argument.string = plb_cursor_string (&body);
      g_array_append_val (self->arguments, argument);
    }
  slice->arguments = (PlbArgument *) self->arguments->data;
  slice->n_arguments = self->arguments->len;
}
