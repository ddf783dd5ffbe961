#include "kernels/build-log.h"

#include <string.h>

/* A diagnostic's place and severity come within this many bytes, which keeps matching linear. */
#define MAX_HEAD 1024

#define SEVERITY "(?i:(?:fatal )?(?<severity>error|warning|note|remark))"
#define NUMBERS ":(?<line>[0-9]{1,9})(?::(?<column>[0-9]{1,9}))?"

enum
{
  /* Clang's own, which Mali, Adreno, Intel, NVIDIA, AMD and Mesa keep. Quoted source has "|" or a blank
     first. */
  FORM_CLANG,
  /* PoCL puts the severity first, and after the place that of a macro's text. */
  FORM_POCL,
  FORM_PLACELESS,
  N_FORMS,
  /* What drivers call the source that they were given. */
  SOURCE_NAMES = N_FORMS,
  N_PATTERNS,
};

static const char *const patterns[] = {
  [FORM_CLANG] = "^(?<file>(?:[^\\s:][^:]*)?)" NUMBERS ": " SEVERITY ": ?",
  [FORM_POCL] = "^" SEVERITY ": (?<file>[^:]+)" NUMBERS "(?: <Spelling=.*?>)?: ",
  [FORM_PLACELESS] = "^(?:ptxas(?: [^;]*;)? )?" SEVERITY " *: ",
  [SOURCE_NAMES] = ("^(?:[0-9]*|<(?:source|kernel|stdin|program source)>|BC-src-code|input\\.cl"
                    "|.*/(?:tempfile_\\w+\\.cl|CompileSource))$"),
};

static GRegex *
get_regex (guint index)
{
  static GRegex *regexes[N_PATTERNS];

  if (g_once_init_enter (&regexes[index]))
    g_once_init_leave (&regexes[index], g_regex_new (patterns[index], G_REGEX_RAW, 0, NULL));
  return regexes[index];
}

static void
line_free (gpointer data)
{
  PlbBuildLine *self = data;

  g_free (self->message);
  g_free (self->file);
  g_free (self);
}

static guint
fetch_number (const GMatchInfo *match, const char *name)
{
  g_autofree char *digits = g_match_info_fetch_named (match, name);

  return digits != NULL ? (guint) g_ascii_strtoull (digits, NULL, 10) : 0;
}

/* @is_alone: the source names no other file, so an unknown driver's word for it can be told too */
static gboolean
names_source (const char *file, gboolean is_alone)
{
  static const char *const others[] = { "<built-in>", "<command line>", "<scratch space>", NULL };

  return g_regex_match (get_regex (SOURCE_NAMES), file, 0, NULL)
         || (is_alone && !g_str_has_suffix (file, ".h") && !g_strv_contains (others, file));
}

static void
read_match (PlbBuildLine *self, const GMatchInfo *match, gboolean is_alone)
{
  g_autofree char *severity = g_match_info_fetch_named (match, "severity");
  g_autofree char *file = g_match_info_fetch_named (match, "file");
  char letter = g_ascii_tolower (severity[0]);
  int end = 0;

  g_match_info_fetch_pos (match, 0, NULL, &end);
  self->message = g_strdup (g_match_info_get_string (match) + end);
  self->severity = letter == 'e'   ? PLB_SEVERITY_ERROR
                   : letter == 'w' ? PLB_SEVERITY_WARNING
                                   : PLB_SEVERITY_NOTE;
  self->line = fetch_number (match, "line");
  self->column = fetch_number (match, "column");
  if (file != NULL && !names_source (file, is_alone))
    self->file = g_steal_pointer (&file);
}

static PlbBuildLine *
parse_line (const char *text, gboolean is_alone)
{
  PlbBuildLine *self = g_new0 (PlbBuildLine, 1);

  for (guint form = 0; form < N_FORMS && self->message == NULL; form++)
    {
      g_autoptr (GMatchInfo) match = NULL;

      if (g_regex_match_full (get_regex (form), text, (gssize) strnlen (text, MAX_HEAD), 0, 0, &match, NULL))
        read_match (self, match, is_alone);
    }
  if (self->message == NULL)
    self->message = g_strdup (text);
  return self;
}

GPtrArray *
plb_build_log_parse (const char *log, const char *source)
{
  GPtrArray *lines = g_ptr_array_new_with_free_func (line_free);
  gboolean is_alone = !g_regex_match_simple ("#[ \t]*(include|line|[0-9])", source, G_REGEX_RAW, 0);

  while (*log != '\0')
    {
      gsize size = strcspn (log, "\n");
      g_autofree char *text = g_strchomp (g_strndup (log, size));

      if (text[0] != '\0')
        g_ptr_array_add (lines, parse_line (text, is_alone));
      log += size + (log[size] != '\0');
    }
  return lines;
}

guint
plb_build_log_count (const GPtrArray *lines, PlbSeverity severity)
{
  guint n_placed = 0;
  guint n_all = 0;

  for (guint i = 0; i < lines->len; i++)
    {
      const PlbBuildLine *line = lines->pdata[i];

      n_all += line->severity == severity;
      n_placed += line->severity == severity && line->line > 0;
    }
  /* Mali sums its errors up in one more, which has no place. */
  return n_placed > 0 && severity == PLB_SEVERITY_ERROR ? n_placed : n_all;
}

gboolean
plb_build_line_is_in_source (const PlbBuildLine *self)
{
  return self->line > 0 && self->file == NULL;
}

char *
plb_build_line_format (const PlbBuildLine *self, const char *source_name)
{
  GString *text = g_string_new (NULL);

  if (self->line > 0)
    g_string_append_printf (text, "%s:%u:", self->file != NULL ? self->file : source_name, self->line);
  if (self->line > 0 && self->column > 0)
    g_string_append_printf (text, "%u:", self->column);
  if (self->severity != PLB_SEVERITY_NONE)
    g_string_append_printf (text, self->line > 0 ? " %s: " : "%s: ", plb_severity_get_word (self->severity));
  return g_string_free (g_string_append (text, self->message), FALSE);
}

const char *
plb_severity_get_word (PlbSeverity severity)
{
  static const char *const words[] = { NULL, "note", "warning", "error" };

  return words[severity];
}
