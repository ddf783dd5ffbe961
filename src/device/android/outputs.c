#include "device/android/outputs.h"

static GStrv
split_lines (const char *text)
{
  return g_strsplit_set (text, "\r\n", -1);
}

static gboolean
has_match (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, 0, 0);
}

gboolean
plb_android_is_package_name (const char *name)
{
  return g_ascii_isalpha (*name) && name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.")] == '\0';
}

GHashTable *
plb_android_parse_packages (const char *text)
{
  GHashTable *uids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (GStrv) lines = split_lines (text);

  for (char **line = lines; *line != NULL; line++)
    {
      const char *uid_field = strstr (*line, " uid:");
      gint64 uid = uid_field == NULL ? 0 : g_ascii_strtoll (uid_field + strlen (" uid:"), NULL, 10);
      char *name;

      if (!g_str_has_prefix (*line, "package:"))
        continue;
      name = *line + strlen ("package:");
      name[strcspn (name, " \t")] = '\0';
      /* With -f the APK's path comes first, and has '=' signs of its own. */
      if (strchr (name, '=') != NULL)
        name = strrchr (name, '=') + 1;
      if (plb_android_is_package_name (name))
        g_hash_table_insert (uids, g_strdup (name), GINT_TO_POINTER (uid > 0 && uid <= G_MAXINT ? uid : 0));
    }
  return uids;
}

static gboolean
is_heading (const char *line)
{
  return *line != '\0' && !g_ascii_isspace (*line);
}

GHashTable *
plb_android_parse_debuggable (const char *text)
{
  GHashTable *debuggable = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (GStrv) lines = split_lines (text);
  const char *package = NULL;
  gboolean in_packages = FALSE;

  for (char **line = lines; *line != NULL; line++)
    {
      char *start = *line + strspn (*line, " \t");

      /* An updated system app appears again, as it first was, under "Hidden system packages:". */
      if (is_heading (*line))
        {
          in_packages = g_str_has_prefix (*line, "Packages:");
          package = NULL;
        }
      else if (in_packages && g_str_has_prefix (start, "Package ["))
        {
          start[strcspn (start, "]")] = '\0';
          package = start + strlen ("Package [");
        }
      else if (package != NULL
               && (g_str_has_prefix (start, "flags=[") || g_str_has_prefix (start, "pkgFlags=[")))
        {
          g_hash_table_insert (debuggable, g_strdup (package),
                               GINT_TO_POINTER (strstr (start, " DEBUGGABLE ") != NULL));
          package = NULL;
        }
    }
  return debuggable;
}

GStrv
plb_android_parse_components (const char *text)
{
  g_autoptr (GRegex) pattern = g_regex_new ("^[A-Za-z][\\w.]*/[^\\s/]+$", 0, 0, NULL);
  g_autoptr (GStrvBuilder) components = g_strv_builder_new ();
  g_auto (GStrv) lines = split_lines (text);

  for (char **line = lines; *line != NULL; line++)
    if (g_regex_match (pattern, g_strstrip (*line), 0, NULL))
      g_strv_builder_add (components, *line);
  return g_strv_builder_end (components);
}

static void
add_once (GPtrArray *strings, const char *text)
{
  if (!g_ptr_array_find_with_equal_func (strings, text, g_str_equal, NULL))
    g_ptr_array_add (strings, g_strdup (text));
}

static int
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

GStrv
plb_android_parse_activities (const char *text, const char *package, GStrv known)
{
  g_autoptr (GRegex) pattern = g_regex_new ("^\\s+[[:xdigit:]]+ (([\\w.]+)/\\S+)", 0, 0, NULL);
  g_auto (GStrv) lines = split_lines (text);
  GPtrArray *activities = g_ptr_array_new ();
  gboolean in_table = FALSE;

  for (char **line = lines; *line != NULL; line++)
    {
      g_autoptr (GMatchInfo) match = NULL;

      /* The tables of receivers and services look just the same. */
      if (is_heading (*line))
        in_table = g_str_has_prefix (*line, "Activity Resolver Table:");
      else if (in_table && g_regex_match (pattern, *line, 0, &match))
        {
          g_autofree char *component = g_match_info_fetch (match, 1);
          g_autofree char *owner = g_match_info_fetch (match, 2);

          if (g_str_equal (owner, package))
            add_once (activities, component);
        }
    }
  for (; known != NULL && *known != NULL; known++)
    add_once (activities, *known);
  g_ptr_array_sort (activities, compare_strings);
  g_ptr_array_add (activities, NULL);
  return (GStrv) g_ptr_array_free (activities, FALSE);
}

PlbStartOutcome
plb_android_parse_start (const char *text, int status, char **out_quote)
{
  /* Most telling first. Each begins a line, because the "Starting:" line repeats the user's own words. */
  static const struct
  {
    const char *pattern;
    PlbStartOutcome outcome;
  } failures[] = {
    { "^Error: Activity class .* does not exist", PLB_START_UNKNOWN_ACTIVITY },
    { "^(Security exception|java.lang.SecurityException): .* not exported from", PLB_START_NOT_EXPORTED },
    { "^(Security exception|java.lang.SecurityException): ", PLB_START_DENIED },
    { "^Error: Activity not started, you do not have permission", PLB_START_DENIED },
    { "^java.(lang.(IllegalArgument|NumberFormat)|net.URISyntax)Exception", PLB_START_BAD_ARGUMENTS },
    { "^Error: (Unknown option|Bad component|Argument expected|Invalid)", PLB_START_BAD_ARGUMENTS },
    { "^Error: ", PLB_START_FAILED },
    { "^(java|android)\\.[\\w.$]+(Exception|Error)\\b", PLB_START_FAILED },
    { "^(Error type|Exception occurred|cmd: )", PLB_START_FAILED },
  };
  g_auto (GStrv) lines = split_lines (text);

  *out_quote = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (failures); i++)
    for (char **line = lines; *line != NULL; line++)
      if (is_heading (*line) && has_match (failures[i].pattern, *line))
        {
          *out_quote = g_strchomp (g_strdup (*line));
          return failures[i].outcome;
        }
  return status == 0 ? PLB_START_OK : PLB_START_FAILED;
}

PlbScreenState
plb_android_parse_screen (const char *text)
{
  /* Older versions lack the field that answers the question outright. */
  const char *locked = has_match ("\\bisKeyguardShowing=", text) ? "\\bisKeyguardShowing=true"
                                                                 : "\\bm(Showing|Dreaming)Lockscreen=true";

  return (PlbScreenState){
    .is_asleep = has_match ("\\bmWakefulness=(Asleep|Dozing|Dreaming)", text),
    .is_locked = has_match (locked, text),
  };
}
