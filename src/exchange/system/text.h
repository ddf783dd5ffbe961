/* Runs of text that need not end in a NUL. */
#pragma once

#include <glib.h>
#include <string.h>

/* Names of threads, tracks and devices are cut to fit this. */
#define PLB_NAME_SIZE 256

typedef struct
{
  const char *at;
  gsize size;
} PlbText;

/* @string: (nullable) */
static inline PlbText
plb_text_of (const char *string)
{
  return string != NULL ? (PlbText){ string, strlen (string) } : (PlbText){ "", 0 };
}

static inline PlbText
plb_text_after (PlbText text, gsize size)
{
  return size < text.size ? (PlbText){ text.at + size, text.size - size } : (PlbText){ "", 0 };
}

static inline gboolean
plb_text_starts (PlbText text, const char *prefix)
{
  return text.size >= strlen (prefix) && memcmp (text.at, prefix, strlen (prefix)) == 0;
}

static inline gboolean
plb_text_is (PlbText text, const char *string)
{
  return text.size == strlen (string) && plb_text_starts (text, string);
}

/* Returns: whether @text began with @prefix, which is then gone */
static inline gboolean
plb_text_eat (PlbText *text, const char *prefix)
{
  if (!plb_text_starts (*text, prefix))
    return FALSE;
  *text = plb_text_after (*text, strlen (prefix));
  return TRUE;
}

/* Takes off what comes before the first @separator, or else everything, and the separator too. */
PlbText plb_text_cut (PlbText *text, char separator);
/* The same for a word between spaces. */
PlbText plb_text_cut_word (PlbText *text);
/* Returns: where @needle first is, or @text's size */
gsize plb_text_find (PlbText text, const char *needle);
/* Returns: @text without the white space and NULs around it */
PlbText plb_text_trim (PlbText text);
/* Takes off an integer: decimal, or hexadecimal after "0x". It wraps around at 64 bits. */
gboolean plb_text_eat_integer (PlbText *text, gint64 *out_value);
/* Returns: @buffer, with as much of @text as fits and a NUL */
const char *plb_text_copy (PlbText text, char *buffer, gsize size);
