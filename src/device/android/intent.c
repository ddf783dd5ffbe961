#include "config.h"

#include "device/android/intent.h"

#include "adb/shell.h"

#include <glib/gi18n.h>

G_DEFINE_QUARK (PlbIntentError, plb_intent_error)

/* The options of Android's Intent.parseCommandArgs() and of `am start`, by the number of words they take. */
static const char *const flags[] = {
  "-D",
  "-N",
  "-W",
  "--suspend",
  "--streaming",
  "--track-allocation",
  "--task-overlay",
  "--lock-task",
  "--splashscreen-show-icon",
  "--dismiss-keyguard",
  "--dismiss-keyguard-if-insecure",
  "--selector",
  "--exclude-stopped-packages",
  "--include-stopped-packages",
  "--debug-log-resolution",
  "--allow-background-activity-starts",
  NULL,
};
static const char *const flag_families[] = { "--activity-", "--grant-", "--receiver-", NULL };
static const char *const options[] = {
  "-a",
  "-c",
  "-d",
  "-f",
  "-i",
  "-p",
  "-t",
  "-P",
  "-R",
  "--esn",
  "--start-profiler",
  "--sampling",
  "--clock-type",
  "--profiler-output-version",
  "--attach-agent",
  "--attach-agent-bind",
  "--display",
  "--task-display-area-feature-id",
  "--windowingMode",
  "--activityType",
  "--task",
  "--stack",
  "--receiver-permission",
  NULL,
};
static const char *const extras[] = {
  "-e",     "--es",  "--ez",   "--ei",  "--el",   "--ef",  "--ed",   "--eu",  "--ecn",  "--eia",
  "--eial", "--ela", "--elal", "--efa", "--efal", "--eda", "--edal", "--esa", "--esal", NULL,
};

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

char *
plb_intent_resolve_component (const char *package, const char *activity, GError **error)
{
  g_autofree char *typed = g_strstrip (g_utf8_make_valid (activity, -1));
  char *slash = strchr (typed, '/');
  const char *name = slash == NULL ? typed : slash + 1;

  if (!matches ("^\\.?[\\pL_$][\\pL\\pN\\pM_$]*(\\.[\\pL_$][\\pL\\pN\\pM_$]*)*$", name))
    {
      g_set_error (error, PLB_INTENT_ERROR, PLB_INTENT_ERROR_ACTIVITY,
                   _ ("“%s” is not the name of an activity. Write it as .Main, com.example.Main or "
                      "com.example/.Main."),
                   typed);
      return NULL;
    }
  if (slash != NULL)
    {
      *slash = '\0';
      if (!g_str_equal (typed, package))
        {
          g_set_error (error, PLB_INTENT_ERROR, PLB_INTENT_ERROR_ACTIVITY,
                       _ ("That activity is in “%s”, but the application is %s. Write it as %s/%s, or choose "
                          "the other application."),
                       typed, package, package, name);
          return NULL;
        }
    }
  /* `am` completes only a name that begins with a dot. */
  return g_strconcat (package, strchr (name, '.') == NULL ? "/." : "/", name, NULL);
}

/* Returns: how many words follow @word when it is an option of `am start`, else -1 */
static int
count_values (const char *word)
{
  if (g_strv_contains (extras, word))
    return 2;
  if (g_strv_contains (options, word))
    return 1;
  for (const char *const *family = flag_families; *family != NULL; family++)
    if (g_str_has_prefix (word, *family))
      return 0;
  return g_strv_contains (flags, word) ? 0 : -1;
}

static gboolean
check_not_ours (const char *word, GError **error)
{
  const char *why = NULL;

  if (g_str_equal (word, "-n"))
    why = _ ("Remove -n from the arguments, and give its class as the activity.");
  else if (g_str_equal (word, "--user"))
    why = _ ("Remove --user from the arguments: the application’s own is used, which the profile chooser or "
             "the option --user picks.");
  else if (g_str_equal (word, "-S"))
    why = _ ("Remove -S from the arguments: the application is always stopped first, and stopping it again "
             "would end the agent.");
  if (why != NULL)
    g_set_error_literal (error, PLB_INTENT_ERROR, PLB_INTENT_ERROR_ARGUMENTS, why);
  return why == NULL;
}

/* Only values that no version of Android takes are refused. */
static gboolean
check_values (char **option, int n_values, GError **error)
{
  const char *wanted = NULL;

  if ((int) g_strv_length (option) <= n_values)
    {
      g_set_error (error, PLB_INTENT_ERROR, PLB_INTENT_ERROR_ARGUMENTS,
                   n_values == 2 ? _ ("%s needs a key and a value after it.")
                                 : _ ("%s needs a value after it."),
                   option[0]);
      return FALSE;
    }
  if (g_str_equal (option[0], "--ei") || g_str_equal (option[0], "--el"))
    wanted = matches ("^[-+]?(\\d+|(0[xX]|#)[[:xdigit:]]+)$", option[2]) ? NULL : _ ("a whole number");
  else if (g_str_equal (option[0], "--ef") || g_str_equal (option[0], "--ed"))
    wanted = matches ("^\\s*[-+]?(\\.?\\d[-+.\\w]*|NaN|Infinity)\\s*$", option[2]) ? NULL : _ ("a number");
  else if (g_str_equal (option[0], "--ez"))
    wanted = matches ("(?i)^(t|true|f|false|[-+]?(\\d+|(0x|#)[[:xdigit:]]+))$", option[2])
                 ? NULL
                 : _ ("true or false");
  if (wanted != NULL)
    g_set_error (error, PLB_INTENT_ERROR, PLB_INTENT_ERROR_ARGUMENTS,
                 /* Translators: "--ei laps needs a whole number, not “many”. For text, use --es." */
                 _ ("%s %s needs %s, not “%s”. For text, use --es."), option[0], option[1], wanted,
                 option[2]);
  return wanted == NULL;
}

/* Engines read their command line from one string extra, and split it at spaces outside double quotes. */
static char *
suggest (GPtrArray *kept, GPtrArray *bare, const char *key)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GString) line = g_string_new (NULL);
  g_auto (GStrv) words = NULL;

  for (guint i = 0; i < kept->len; i++)
    {
      char **option = kept->pdata[i];

      /* A second extra with the key would replace the first. */
      if ((g_str_equal (option[0], "--es") || g_str_equal (option[0], "-e")) && g_str_equal (option[1], key))
        g_string_printf (line, "%s ", option[2]);
      else
        for (int j = 0; j <= count_values (option[0]); j++)
          g_strv_builder_add (builder, option[j]);
    }
  for (guint i = 0; i < bare->len; i++)
    g_string_append_printf (line, strchr (bare->pdata[i], ' ') != NULL ? "\"%s\" " : "%s ",
                            (char *) bare->pdata[i]);
  g_string_truncate (line, line->len - 1);

  g_strv_builder_add_many (builder, "--es", key, line->str, NULL);
  words = g_strv_builder_end (builder);
  return plb_adb_quote ((const char *const *) words);
}

static void
fail_bare_words (GPtrArray *kept, GPtrArray *bare, const char *component, char **out_suggestion,
                 GError **error)
{
  g_autofree char *name = g_utf8_make_valid (component != NULL ? component : "", -1);
  gboolean is_unreal = matches ("epicgames|unreal|\\.ue4\\.", name);
  g_autofree char *suggestion = suggest (kept, bare, is_unreal ? "cmdline" : "unity");

  g_set_error (error, PLB_INTENT_ERROR, PLB_INTENT_ERROR_ARGUMENTS,
               /* Translators: the word, the name of a game engine, and the rewritten arguments. */
               _ ("“%s” is not an option of “am start”, and Android applications have no command line. %s "
                  "reads its options from an extra: %s"),
               (char *) bare->pdata[0], is_unreal ? "Unreal Engine" : "Unity", suggestion);
  if (out_suggestion != NULL)
    *out_suggestion = g_steal_pointer (&suggestion);
}

GStrv
plb_intent_parse_arguments (const char *arguments, const char *component, char **out_suggestion,
                            GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) words = plb_adb_split (arguments != NULL ? arguments : "", &cause);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();
  g_autoptr (GPtrArray) bare = g_ptr_array_new ();

  if (out_suggestion != NULL)
    *out_suggestion = NULL;
  if (words == NULL)
    {
      g_set_error (error, PLB_INTENT_ERROR, PLB_INTENT_ERROR_ARGUMENTS,
                   _ ("The arguments cannot be read. %s"), cause->message);
      return NULL;
    }

  for (char **word = words; *word != NULL; word++)
    {
      int n_values = count_values (*word);
      /* `am` takes one last word as the intent's data. */
      gboolean is_data = word[1] == NULL && bare->len == 0 && matches ("^[a-zA-Z][-+.a-zA-Z0-9]*:", *word);

      if (!check_not_ours (*word, error))
        return NULL;
      if (n_values >= 0)
        {
          if (!check_values (word, n_values, error))
            return NULL;
          g_ptr_array_add (kept, word);
          word += n_values;
        }
      else if (!is_data)
        g_ptr_array_add (bare, *word);
    }
  if (bare->len == 0)
    return g_steal_pointer (&words);
  fail_bare_words (kept, bare, component, out_suggestion, error);
  return NULL;
}

GStrv
plb_intent_build_command (int user, const char *component, const char *const *arguments)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *number = g_strdup_printf ("%d", user);

  g_strv_builder_add_many (builder, "am", "start", "--user", number, "-n", component, NULL);
  if (arguments != NULL)
    g_strv_builder_addv (builder, (const char **) arguments);
  return g_strv_builder_end (builder);
}

char *
plb_intent_preview (int user, const char *component, const char *const *arguments)
{
  g_auto (GStrv) command = plb_intent_build_command (user, component, arguments);

  return plb_adb_quote ((const char *const *) command);
}
