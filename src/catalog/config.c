#include <config.h>

#include "catalog/config.h"

#include <glib/gi18n.h>

#include "catalog/json.h"
#include "catalog/words.h"

G_DEFINE_QUARK (PlbConfigError, plb_config_error)

static const char *const target_names[] = {
  [PLB_TARGET_SYSTEM] = "system",
  [PLB_TARGET_PROGRAM] = "program",
  [PLB_TARGET_PROCESS] = "process",
  [PLB_TARGET_PACKAGE] = "package",
};

static const char *const layer_names[] = {
  [PLB_GPU_LAYER_AUTO] = "auto",
  [PLB_GPU_LAYER_ON] = "on",
  [PLB_GPU_LAYER_OFF] = "off",
};

gboolean
plb_gpu_layer_parse (const char *setting, const char *name, PlbGpuLayer *out_value, GError **error)
{
  for (guint i = 0; name != NULL && i < G_N_ELEMENTS (layer_names); i++)
    if (g_ascii_strcasecmp (name, layer_names[i]) == 0)
      {
        *out_value = (PlbGpuLayer) i;
        return TRUE;
      }
  if (name != NULL)
    g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, _ ("%s takes auto, on or off, not “%s”."),
                 setting, name);
  return name == NULL;
}

/* Returns: (nullable): NULL for the default */
static const char *
name_gpu_layer (const PlbConfig *self)
{
  return self->gpu_layer != PLB_GPU_LAYER_AUTO ? layer_names[self->gpu_layer] : NULL;
}

PlbConfig *
plb_config_new (void)
{
  return g_new0 (PlbConfig, 1);
}

PlbConfig *
plb_config_copy (const PlbConfig *self)
{
  PlbConfig *copy = g_memdup2 (self, sizeof *self);

  copy->device = g_strdup (self->device);
  copy->package = g_strdup (self->package);
  copy->activity = g_strdup (self->activity);
  copy->arguments = g_strdup (self->arguments);
  copy->command = g_strdupv (self->command);
  copy->environment = g_strdupv (self->environment);
  copy->folder = g_strdup (self->folder);
  copy->templates = g_strdupv (self->templates);
  copy->counters = g_strdupv (self->counters);
  copy->derived = plb_definitions_new ();
  plb_definitions_put_all (copy->derived, self->derived);
  return copy;
}

void
plb_config_free (PlbConfig *self)
{
  if (self == NULL)
    return;
  g_free (self->device);
  g_free (self->package);
  g_free (self->activity);
  g_free (self->arguments);
  g_strfreev (self->command);
  g_strfreev (self->environment);
  g_free (self->folder);
  g_strfreev (self->templates);
  g_strfreev (self->counters);
  g_clear_pointer (&self->derived, g_ptr_array_unref);
  g_free (self);
}

static gboolean
is_blank (const char *text)
{
  return text == NULL || *text == '\0';
}

static char *
find_problem (const PlbConfig *self)
{
  if (self->target == PLB_TARGET_PROGRAM && (self->command == NULL || is_blank (self->command[0])))
    return g_strdup (_ ("The program's name is empty. Give the program to run."));
  if (self->target == PLB_TARGET_PACKAGE && is_blank (self->package))
    return g_strdup (_ ("The package's name is empty. Give one, such as com.example.game."));
  if (self->target == PLB_TARGET_PROCESS && self->pid <= 0)
    return g_strdup (_ ("A process id is a number from 1 up."));
  if (self->attach && !(is_blank (self->activity) && is_blank (self->arguments)))
    return g_strdup (
        _ ("Attaching launches nothing, so it takes no activity and no arguments. Leave them out."));
  if (self->rate_hz > PLB_MAX_RATE_HZ)
    return g_strdup_printf (_ ("The rate must be from %d to %d Hz."), PLB_MIN_RATE_HZ, PLB_MAX_RATE_HZ);
  if (self->sampling.rate_hz > PLB_MAX_SAMPLE_RATE_HZ)
    return g_strdup_printf (_ ("The sample rate must be at most %d Hz."), PLB_MAX_SAMPLE_RATE_HZ);
  if (self->duration_ns < 0 || self->duration_ns > PLB_MAX_DURATION_NS)
    return g_strdup (_ ("The duration must be more than zero and at most a year."));

  for (GStrv setting = self->environment; setting != NULL && *setting != NULL; setting++)
    if (**setting == '=' || strchr (*setting, '=') == NULL)
      return g_strdup_printf (_ ("“%s” does not set an environment variable. Write it as NAME=VALUE."),
                              *setting);
  return NULL;
}

gboolean
plb_config_check (const PlbConfig *self, GError **error)
{
  g_autofree char *problem = find_problem (self);

  if (problem != NULL)
    g_set_error_literal (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, problem);
  return problem == NULL;
}

char *
plb_config_to_json (const PlbConfig *self)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_object (builder);
  plb_json_add_string (builder, "device", self->device);
  plb_json_add_string (builder, "target", target_names[self->target]);
  plb_json_add_string (builder, "package", self->package);
  plb_json_add_string (builder, "activity", self->activity);
  plb_json_add_string (builder, "arguments", self->arguments);
  plb_json_add_strings (builder, "command", (const char *const *) self->command);
  plb_json_add_strings (builder, "environment", (const char *const *) self->environment);
  plb_json_add_string (builder, "folder", self->folder);
  plb_json_add_integer (builder, "pid", self->pid);
  if (self->has_user)
    plb_json_add_integer (builder, "user", self->user);
  if (self->attach)
    plb_json_add_boolean (builder, "attach", TRUE);
  if (self->push)
    plb_json_add_boolean (builder, "push", TRUE);
  if (self->root)
    plb_json_add_boolean (builder, "root", TRUE);
  plb_json_add_strings (builder, "templates", (const char *const *) self->templates);
  plb_json_add_strings (builder, "counters", (const char *const *) self->counters);
  plb_definitions_write (self->derived, builder);
  plb_json_add_integer (builder, "rate_hz", self->rate_hz);
  plb_json_add_integer (builder, "duration_ns", self->duration_ns);
  plb_sampling_write (&self->sampling, builder);
  plb_json_add_string (builder, "gpu_layer", name_gpu_layer (self));
  json_builder_end_object (builder);
  return plb_json_finish (builder, FALSE);
}

static gboolean
read_target (JsonObject *object, PlbTargetKind *out_target, GError **error)
{
  g_autofree char *name = g_strdup ("");

  if (!plb_json_get_string (object, "target", &name, error))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (target_names); i++)
    if (g_str_equal (name, target_names[i]))
      {
        *out_target = (PlbTargetKind) i;
        return TRUE;
      }
  g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, _ ("“%s” is not a kind of target."), name);
  return FALSE;
}

static gboolean
is_set (JsonObject *object, const char *name)
{
  JsonNode *node = json_object_get_member (object, name);

  return node != NULL && json_node_get_value_type (node) == G_TYPE_BOOLEAN && json_node_get_boolean (node);
}

PlbConfig *
plb_config_from_json (const char *json, GError **error)
{
  g_autoptr (JsonObject) object = plb_json_parse_object (json, strlen (json), error);
  g_autoptr (PlbConfig) self = plb_config_new ();
  g_autofree char *gpu_layer = NULL;
  gint64 pid = 0;
  gint64 rate_hz = 0;
  gint64 user = -1;

  self->derived = plb_definitions_new ();
  if (object == NULL || !read_target (object, &self->target, error)
      || !plb_json_get_string (object, "device", &self->device, error)
      || !plb_json_get_string (object, "package", &self->package, error)
      || !plb_json_get_string (object, "activity", &self->activity, error)
      || !plb_json_get_string (object, "arguments", &self->arguments, error)
      || !plb_json_get_strings (object, "command", &self->command, error)
      || !plb_json_get_strings (object, "environment", &self->environment, error)
      || !plb_json_get_string (object, "folder", &self->folder, error)
      || !plb_json_get_integer (object, "pid", 0, G_MAXINT, &pid, error)
      || !plb_json_get_integer (object, "user", 0, G_MAXINT, &user, error)
      || !plb_json_get_strings (object, "templates", &self->templates, error)
      || !plb_json_get_strings (object, "counters", &self->counters, error)
      || !plb_sampling_read (&self->sampling, object, error)
      || !plb_json_get_string (object, "gpu_layer", &gpu_layer, error)
      || !plb_gpu_layer_parse ("gpu_layer", gpu_layer, &self->gpu_layer, error)
      || !plb_definitions_read (self->derived, object, error)
      || !plb_json_get_integer (object, "rate_hz", 0, PLB_MAX_RATE_HZ, &rate_hz, error)
      || !plb_json_get_integer (object, "duration_ns", 0, PLB_MAX_DURATION_NS, &self->duration_ns, error))
    return NULL;

  self->has_user = user >= 0;
  self->user = (int) MAX (user, 0);
  self->attach = is_set (object, "attach");
  self->push = is_set (object, "push");
  self->root = is_set (object, "root");
  self->pid = (int) pid;
  self->rate_hz = (guint) rate_hz;
  return g_steal_pointer (&self);
}

static void
add_option (GString *line, const char *option, const char *value)
{
  if (is_blank (value))
    return;
  plb_append_word (line, option);
  plb_append_word (line, value);
}

static void
add_target (GString *line, const PlbConfig *self)
{
  switch (self->target)
    {
    case PLB_TARGET_SYSTEM:
      plb_append_word (line, "--system-wide");
      break;
    case PLB_TARGET_PROCESS:
      g_string_append_printf (line, " --pid %d", self->pid);
      break;
    case PLB_TARGET_PACKAGE:
      add_option (line, "--package", self->package);
      if (self->has_user)
        g_string_append_printf (line, " --user %d", self->user);
      if (self->attach)
        plb_append_word (line, "--attach");
      add_option (line, "--activity", self->activity);
      add_option (line, "--args", self->arguments);
      break;
    case PLB_TARGET_PROGRAM:
      if (self->push)
        plb_append_word (line, "--push");
      add_option (line, "--cwd", self->folder);
      for (GStrv setting = self->environment; setting != NULL && *setting != NULL; setting++)
        add_option (line, "--env", *setting);
      plb_append_word (line, "--");
      for (GStrv word = self->command; word != NULL && *word != NULL; word++)
        plb_append_word (line, *word);
      break;
    }
}

char *
plb_config_to_command (const PlbConfig *self)
{
  GString *line = g_string_new ("plumbline-cli record");
  g_autofree char *counters = self->counters != NULL ? g_strjoinv (",", self->counters) : NULL;
  char seconds[G_ASCII_DTOSTR_BUF_SIZE];

  add_option (line, "-d", self->device);
  for (GStrv name = self->templates; name != NULL && *name != NULL; name++)
    add_option (line, "-t", *name);
  add_option (line, "-C", counters);
  for (guint i = 0; self->derived != NULL && i < self->derived->len; i++)
    {
      g_autofree char *definition = plb_definition_to_option (self->derived->pdata[i]);

      add_option (line, "--derive", definition);
    }
  if (self->rate_hz != 0)
    g_string_append_printf (line, " --rate %u", self->rate_hz);
  if (self->sampling.has_rate)
    g_string_append_printf (line, " --sample-rate %u", self->sampling.rate_hz);
  add_option (line, "--call-stacks", plb_call_stacks_to_name (self->sampling.call_stacks));
  add_option (line, "--gpu-layer", name_gpu_layer (self));
  if (self->duration_ns != 0)
    add_option (line, "--duration",
                g_ascii_formatd (seconds, sizeof seconds, "%.15g", (double) self->duration_ns / 1e9));
  if (self->root)
    plb_append_word (line, "--root");
  add_target (line, self);
  return g_string_free (line, FALSE);
}

static char *
dup_target_word (const PlbConfig *self)
{
  if (self->target == PLB_TARGET_PACKAGE && self->package != NULL)
    {
      const char *dot = strrchr (self->package, '.');

      return g_strdup (dot != NULL ? dot + 1 : self->package);
    }
  if (self->target == PLB_TARGET_PROGRAM && self->command != NULL && self->command[0] != NULL)
    return g_path_get_basename (self->command[0]);
  if (self->target == PLB_TARGET_PROCESS)
    return g_strdup_printf ("pid-%d", self->pid);
  return g_strdup ("system");
}

char *
plb_config_dup_short_name (const PlbConfig *self)
{
  g_autofree char *word = dup_target_word (self);

  return plb_make_file_word (word, "capture");
}
