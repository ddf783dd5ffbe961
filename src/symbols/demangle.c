#include "symbols/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

/* A short symbol can stand for a name of gigabytes. */
#define MAX_LENGTH 8192

typedef struct
{
  GString *text;
  jmp_buf overflow;
} Output;

static void
append (const char *piece, size_t length, void *user_data)
{
  Output *output = user_data;

  g_string_append_len (output->text, piece, (gssize) length);
  if (output->text->len > MAX_LENGTH)
    longjmp (output->overflow, 1);
}

static gboolean
decode (const char *symbol, Output *output)
{
  if (setjmp (output->overflow) != 0)
    {
      g_string_append (g_string_truncate (output->text, MAX_LENGTH), "…");
      return TRUE;
    }
  /* Rust's older symbols are valid C++ ones too. */
  if (rust_demangle_callback (symbol, DMGL_PARAMS | DMGL_ANSI, append, output))
    return TRUE;
  g_string_truncate (output->text, 0);
  return cplus_demangle_v3_callback (symbol, DMGL_PARAMS | DMGL_ANSI, append, output);
}

char *
plb_demangle (const char *symbol)
{
  if (!g_str_has_prefix (symbol, "_Z") && !g_str_has_prefix (symbol, "_R"))
    return g_strdup (symbol);

  /* Such as "@plt". */
  const char *tail = symbol + strcspn (symbol, "@");
  g_autofree char *head = g_strndup (symbol, (gsize) (tail - symbol));
  Output output = { g_string_new (NULL) };

  if (!decode (head, &output))
    g_string_assign (output.text, head);
  return g_string_free (g_string_append (output.text, tail), FALSE);
}
