/* A slice's arguments. Names such as "data.frames[0].url" are nested again, since DevTools gives up on a
 * trace whose events lack the objects that their names promise. The importer turns both forms into the same
 * name. */
#include <math.h>

#include "catalog/decimal.h"
#include "exchange/chrome/export-private.h"

#define MAX_PARTS 16
#define MAX_INDEX_DIGITS 3

typedef struct
{
  const char *key;
  gsize size;
  int index; /* -1 for a key */
} Part;

typedef struct
{
  Part parts[MAX_PARTS];
  guint n_parts;
} Path;

static Path
keep_whole (const char *name)
{
  return (Path){ { { name, strlen (name), -1 } }, 1 };
}

static Path
split (const char *name)
{
  Path path = { { { name, strcspn (name, ".["), -1 } }, 1 };
  const char *at = name + path.parts[0].size;

  while (*at != '\0' && at > name && path.n_parts < MAX_PARTS)
    {
      Part part = { at + 1, *at == '.' ? strcspn (at + 1, ".[") : strspn (at + 1, "0123456789"), -1 };

      if (*at == '[' && part.size > 0 && part.size <= MAX_INDEX_DIGITS && part.key[part.size] == ']'
          && (*part.key != '0' || part.size == 1))
        part.index = (int) g_ascii_strtoll (part.key, NULL, 10);
      else if (*at != '.')
        break;
      path.parts[path.n_parts++] = part;
      at = part.key + part.size + (part.index >= 0);
    }
  return *at == '\0' ? path : keep_whole (name);
}

/* Returns: how many of the arrays and objects that @last is in hold @path too, or -1 if @path would go back
 * in an array */
static int
count_shared (const Path *last, const Path *path)
{
  guint count = 0;

  for (; count + 1 < MIN (last->n_parts, path->n_parts); count++)
    {
      const Part *a = &last->parts[count];
      const Part *b = &path->parts[count];

      if (a->size != b->size || memcmp (a->key, b->key, a->size) != 0 || (a[1].index < 0) != (b[1].index < 0))
        break;
    }
  return path->parts[count].index >= 0 && path->parts[count].index <= last->parts[count].index ? -1
                                                                                               : (int) count;
}

static void
close_to (GString *out, const Path *path, guint depth)
{
  for (guint i = path->n_parts; i-- > depth + 1;)
    g_string_append_c (out, path->parts[i].index >= 0 ? ']' : '}');
}

static void
put_value (GString *out, const char *key, const PlbArgument *argument)
{
  char digits[PLB_DECIMAL_SIZE];

  if (argument->type == PLB_ARGUMENT_INT)
    plb_json_put_integer (out, key, argument->integer);
  else if (argument->type == PLB_ARGUMENT_STRING)
    plb_json_put_text (out, key, argument->string);
  else if (!isfinite (argument->real))
    plb_json_put_text (out, key,
                       isnan (argument->real) ? "NaN"
                       : argument->real > 0   ? "Infinity"
                                              : "-Infinity");
  else
    {
      plb_print_real (digits, argument->real);
      plb_json_put (out, key, digits);
      if (strpbrk (digits, ".e") == NULL)
        g_string_append (out, ".0");
    }
}

static void
put_argument (GString *out, const PlbArgument *argument, Path *last)
{
  Path path = split (argument->name);
  int n_shared = count_shared (last, &path);

  if (n_shared < 0)
    path = keep_whole (argument->name);

  guint depth = (guint) MAX (n_shared, 0);
  close_to (out, last, depth);
  for (guint i = depth; i < path.n_parts; i++)
    {
      const Part *part = &path.parts[i];
      g_autofree char *key = part->index < 0 ? g_strndup (part->key, part->size) : NULL;

      for (int index = i == depth ? last->parts[i].index + 1 : 0; index < part->index; index++)
        plb_json_put (out, NULL, "null");
      if (i + 1 < path.n_parts)
        plb_json_open (out, key, part[1].index >= 0 ? '[' : '{');
      else
        put_value (out, key, argument);
    }
  *last = path;
}

void
plb_chrome_put_arguments (GString *out, const PlbSlice *slice)
{
  Path last = keep_whole ("");

  plb_json_open (out, "args", '{');
  for (gsize i = 0; i < slice->n_arguments; i++)
    put_argument (out, &slice->arguments[i], &last);
  close_to (out, &last, 0);
  g_string_append_c (out, '}');
}

void
plb_chrome_put_non_finite (GString *out, const PlbSlice *slice)
{
  gboolean is_open = FALSE;

  for (gsize i = 0; i < slice->n_arguments; i++)
    if (slice->arguments[i].type == PLB_ARGUMENT_DOUBLE && !isfinite (slice->arguments[i].real))
      {
        if (!is_open)
          plb_json_open (out, "non_finite", '[');
        is_open = TRUE;
        plb_json_put_integer (out, NULL, (gint64) i);
      }
  if (is_open)
    g_string_append_c (out, ']');
}
