#include "symbols/name-lists.h"

/* The list gives no sizes, and after the last function of a module there may be code that is in no list. */
#define MAX_KERNEL_FUNCTION_SIZE (128u << 10)
#define UNKNOWN_TYPE '?'

/* Returns: (nullable): the line at *@text, without its end */
static char *
cut_line (char **text)
{
  char *line = *text;
  char *end = line + strcspn (line, "\r\n");

  *text = *end != '\0' ? end + 1 : end;
  *end = '\0';
  return *text != line ? line : NULL;
}

/* Reads a hexadecimal number and the blanks after it. */
static gboolean
take_number (char **text, guint64 *out_number)
{
  char *end = *text + (g_ascii_strncasecmp (*text, "0x", 2) == 0 ? 2 : 0);
  guint64 number = 0;

  if (!g_ascii_isxdigit (*end))
    return FALSE;
  /* strtoull() would take a third of the time for the kernel's list. */
  for (; g_ascii_isxdigit (*end); end++)
    number = number >> 60 != 0 ? G_MAXUINT64 : number << 4 | (guint) ((*end & 15) + (*end > '9' ? 9 : 0));
  *out_number = number;
  *text = end + strspn (end, " \t");
  return *text != end && **text != '\0';
}

void
plb_kallsyms_parse (char *text, GArray *names)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (PlbName));

  for (char *line; (line = cut_line (&text)) != NULL;)
    {
      guint64 start = 0;

      /* Those who may not know are shown zeros. */
      if (!take_number (&line, &start) || start == 0 || line[1] != ' ' || line[2] == '$')
        continue;

      PlbName name = { { start, start + MIN (MAX_KERNEL_FUNCTION_SIZE, G_MAXUINT64 - start) },
                       strchr ("tTwW", *line) != NULL && line[2] != '\0' ? line + 2 : NULL,
                       *line == 'T'   ? STB_GLOBAL
                       : *line == 't' ? STB_LOCAL
                                      : STB_WEAK,
                       .is_label = TRUE };
      line[2 + strcspn (line + 2, " \t")] = '\0';
      g_array_append_val (all, name);
    }

  /* Data ends a function too. */
  plb_spans_sort (all);
  for (guint i = 0, next = 0; i < all->len; i++)
    {
      PlbName name = g_array_index (all, PlbName, i);

      while (next < all->len && g_array_index (all, PlbName, next).span.start <= name.span.start)
        next++;
      if (next < all->len)
        name.span.end = MIN (name.span.end, g_array_index (all, PlbName, next).span.start);
      if (name.symbol != NULL && !g_str_equal (name.symbol, "_etext"))
        g_array_append_val (names, name);
    }
}

char *
plb_kallsyms_drop_modules (char *text)
{
  GString *kept = g_string_new (NULL);

  for (char *line; (line = cut_line (&text)) != NULL;)
    {
      char *type = strchr (line, ' ');

      if (type != NULL && type[1] != '\0' && strchr (line, '[') != NULL)
        type[1] = UNKNOWN_TYPE;
      g_string_append_c (g_string_append (kept, line), '\n');
    }
  return g_string_free (kept, FALSE);
}

/* Lines come in the order of time, so of two names the older has its text first. */
static void
read_perf_map (char *text, GArray *names, gboolean keeps_latest)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (PlbName));
  g_autoptr (GPtrArray) open = g_ptr_array_new ();

  for (char *line; (line = cut_line (&text)) != NULL;)
    {
      guint64 start = 0;
      guint64 size = 0;

      if (take_number (&line, &start) && take_number (&line, &size) && start + size > start)
        g_array_append_vals (all, &(PlbName){ { start, start + size }, line, STB_GLOBAL }, 1);
    }
  plb_spans_sort (all);

  g_autofree gboolean *is_dropped = g_new0 (gboolean, all->len);
  PlbName *first = (PlbName *) all->data;
  for (guint i = 0; i < all->len; i++)
    {
      for (guint j = open->len; j-- > 0;)
        {
          PlbName *other = open->pdata[j];
          PlbName *older = other->symbol < first[i].symbol ? other : &first[i];

          if (other->span.end > first[i].span.start)
            {
              is_dropped[older - first] = TRUE;
              if (!keeps_latest && !g_str_equal (other->symbol, first[i].symbol))
                is_dropped[i] = is_dropped[other - first] = TRUE;
            }
          /* One that this outlasts and replaces has nothing more to say. */
          if (other->span.end <= first[i].span.start
              || (older == other && other->span.end <= first[i].span.end
                  && (keeps_latest || g_str_equal (other->symbol, first[i].symbol))))
            g_ptr_array_remove_index_fast (open, j);
        }
      g_ptr_array_add (open, &first[i]);
    }

  for (guint i = 0; i < all->len; i++)
    if (!is_dropped[i])
      g_array_append_val (names, first[i]);
  plb_spans_sort (names);
}

void
plb_perf_map_parse (char *text, GArray *names)
{
  read_perf_map (text, names, TRUE);
}

char *
plb_perf_map_drop_reused (char *text)
{
  g_autoptr (GArray) names = g_array_new (FALSE, FALSE, sizeof (PlbName));
  GString *kept = g_string_new (NULL);

  read_perf_map (text, names, FALSE);
  for (guint i = 0; i < names->len; i++)
    {
      const PlbName *name = &g_array_index (names, PlbName, i);

      g_string_append_printf (kept, "%" G_GINT64_MODIFIER "x %" G_GINT64_MODIFIER "x %s\n", name->span.start,
                              name->span.end - name->span.start, name->symbol);
    }
  return g_string_free (kept, FALSE);
}
