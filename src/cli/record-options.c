#include "config.h"

#include "cli/record-options.h"

#include <glib/gi18n.h>

#include "cli/cli.h"
#include "device/android/intent.h"
#include "record/recorder.h"

static gboolean
split_counters (GStrv lists, PlbConfig *config, GError **error)
{
  if (lists == NULL)
    return TRUE;

  g_autofree char *joined = g_strjoinv (",", lists);
  g_auto (GStrv) words = g_strsplit_set (joined, ", \t\n", -1);
  g_autoptr (GStrvBuilder) counters = g_strv_builder_new ();

  for (GStrv word = words; *word != NULL; word++)
    if (**word != '\0')
      g_strv_builder_add (counters, *word);
  config->counters = g_strv_builder_end (counters);
  return *config->counters != NULL
         || plb_cli_misuse (error, _ ("-C takes counter ids, such as cpu.usage,process.*."));
}

/* An agent server may have been given the program. */
static gboolean
ask_for_target (PlbRecordOptions *self, gboolean system_wide, GError **error)
{
  PlbConfig *config = self->config;

  if (config->package != NULL || config->pid != 0 || system_wide || config->command != NULL
      || config->device == NULL || !g_str_has_prefix (config->device, "tcp:"))
    return TRUE;
  self->device = plb_cli_find_device (config->device, NULL, error);

  const PlbDeviceFacts *facts = self->device != NULL ? plb_device_connect (self->device, NULL, error) : NULL;
  if (facts != NULL)
    config->command = g_strdupv (facts->program);
  return facts != NULL;
}

static gboolean
choose_target (PlbConfig *config, gboolean system_wide, GError **error)
{
  int n_targets = (config->package != NULL) + (config->pid != 0) + !!system_wide + (config->command != NULL);

  if (n_targets != 1)
    return plb_cli_misuse (error, "%s",
                           n_targets == 0
                               ? _ ("Say what to record: a COMMAND, --package, --pid or --system-wide.")
                               : _ ("Give only one target: a COMMAND, --package, --pid or --system-wide."));
  if (config->package == NULL && (config->activity != NULL || config->arguments != NULL))
    return plb_cli_misuse (error,
                           _ ("--activity and --args go with --package. A command's arguments follow it."));
  if (config->package == NULL && (config->attach || config->has_user))
    return plb_cli_misuse (error, _ ("--attach and --user go with --package. For a process, use --pid."));
  if (config->command == NULL && config->push)
    return plb_cli_misuse (error, _ ("--push goes with a COMMAND, which it copies from this computer."));
  if (config->command == NULL && (config->folder != NULL || config->environment != NULL))
    return plb_cli_misuse (error, _ ("--cwd and --env go with a COMMAND."));

  config->target = config->package != NULL   ? PLB_TARGET_PACKAGE
                   : config->pid != 0        ? PLB_TARGET_PROCESS
                   : config->command != NULL ? PLB_TARGET_PROGRAM
                                             : PLB_TARGET_SYSTEM;
  if (config->device == NULL && (config->pid != 0 || config->command != NULL) && !config->push)
    config->device = g_strdup (PLB_LOCAL_DEVICE_ID);
  return TRUE;
}

static char *
make_absolute (const char *path)
{
  g_autofree char *current = g_get_current_dir ();

  /* Not canonical: ".." after a link is the kernel's to resolve. */
  while (g_str_has_prefix (path, "./"))
    path += 2;
  if (g_path_is_absolute (path))
    return g_strdup (path);
  return g_build_filename (current, g_str_equal (path, ".") ? "" : path, NULL);
}

/* Stored paths must still hold when the capture is made again from somewhere else. */
static void
anchor_paths (PlbConfig *config)
{
  for (GStrv name = config->templates; name != NULL && *name != NULL; name++)
    if (strchr (*name, '/') != NULL || g_str_has_suffix (*name, ".json"))
      {
        g_autofree char *relative = *name;

        *name = make_absolute (relative);
      }

  if (config->push)
    {
      g_autofree char *relative = config->command[0];

      config->command[0] = make_absolute (relative);
    }
  if (config->target == PLB_TARGET_PROGRAM && g_strcmp0 (config->device, PLB_LOCAL_DEVICE_ID) == 0)
    {
      g_autofree char *relative = config->folder;

      config->folder = make_absolute (relative != NULL ? relative : ".");
    }
}

/* A slip here needs no device to be caught. Bare words wait for the activity, which tells the engine. */
static gboolean
check_activity (const PlbConfig *config, GError **error)
{
  if (config->activity == NULL || *config->activity == '\0')
    return TRUE;

  g_autofree char *component = plb_intent_resolve_component (config->package, config->activity, error);
  return component != NULL;
}

static gboolean
choose_path (PlbRecordOptions *self, const char *output, GError **error)
{
  if (output != NULL && (*output == '\0' || g_str_equal (output, "-")))
    return plb_cli_misuse (error, _ ("-o takes a file or a folder. A capture cannot go to stdout."));

  self->path = make_absolute (output != NULL ? output : ".");
  if (g_str_has_suffix (self->path, "/") || g_file_test (self->path, G_FILE_TEST_IS_DIR))
    {
      g_autofree char *folder = self->path;

      self->path = plb_recorder_suggest_path (self->config, folder);
      /* Whatever has this name by now is another recording's. */
      self->is_path_made_up = TRUE;
      self->force = FALSE;
    }
  return TRUE;
}

gboolean
plb_record_options_parse (PlbRecordOptions *self, int argc, char **argv, GError **error)
{
  PlbConfig *config = self->config = plb_config_new ();
  g_auto (GStrv) counters = NULL;
  g_auto (GStrv) definitions = NULL;
  g_autofree char *rate = NULL;
  g_autofree char *duration = NULL;
  g_autofree char *output = NULL;
  g_autofree char *pid = NULL;
  g_autofree char *user = NULL;
  g_autofree char *sample_rate = NULL;
  g_autofree char *call_stacks = NULL;
  g_autofree char *gpu_layer = NULL;
  gboolean system_wide = FALSE;
  int rate_hz = 0;
  int sample_rate_hz = 0;
  const GOptionEntry entries[] = {
    PLB_DEVICE_OPTION (&config->device),
    { "config", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &config->templates,
      N_ ("Record a template's counters: a name or a JSON file; repeatable"), N_ ("TEMPLATE") },
    { "counters", 'C', 0, G_OPTION_ARG_FILENAME_ARRAY, &counters, N_ ("Record these counters"),
      N_ ("ID,GLOB...") },
    PLB_DERIVE_OPTION (&definitions),
    { "rate", 0, 0, G_OPTION_ARG_FILENAME, &rate,
      N_ ("Read counters this often: 1 to 10000, by default 1000"), N_ ("HZ") },
    { "sample-rate", 0, 0, G_OPTION_ARG_FILENAME, &sample_rate,
      N_ ("Sample stacks this often, up to 10000; 0 turns sampling off"), N_ ("HZ") },
    { "call-stacks", 0, 0, G_OPTION_ARG_FILENAME, &call_stacks,
      N_ ("Find callers by frame pointers, by unwinding stack copies, or not at all"), "fp|dwarf|none" },
    { "gpu-layer", 0, 0, G_OPTION_ARG_FILENAME, &gpu_layer,
      N_ ("Load the Vulkan and OpenCL layers if gpu.timeline is chosen, always, or never"), "auto|on|off" },
    PLB_SYMBOLS_OPTION (&self->symbol_paths),
    { "no-download", 0, 0, G_OPTION_ARG_NONE, &self->no_download,
      N_ ("Fetch no images from the device afterwards"), NULL },
    { "duration", 0, 0, G_OPTION_ARG_FILENAME, &duration, N_ ("Stop after this long"), N_ ("SECONDS") },
    { "live", 0, 0, G_OPTION_ARG_NONE, &self->live, N_ ("Print values as they come"), NULL },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("The file to make, or a folder for it"),
      N_ ("FILE|DIR") },
    { "force", 0, 0, G_OPTION_ARG_NONE, &self->force, N_ ("Overwrite the file if it exists"), NULL },
    { "package", 0, 0, G_OPTION_ARG_FILENAME, &config->package, N_ ("Launch this Android application"),
      N_ ("PACKAGE") },
    { "activity", 0, 0, G_OPTION_ARG_FILENAME, &config->activity,
      N_ ("Start this activity of it, not the usual one"), N_ ("ACTIVITY") },
    { "args", 0, 0, G_OPTION_ARG_FILENAME, &config->arguments,
      N_ ("Options for am start, such as '--es scene city'"), N_ ("STRING") },
    { "attach", 0, 0, G_OPTION_ARG_NONE, &config->attach, N_ ("Attach to it as it runs, with no launch"),
      NULL },
    { "user", 0, 0, G_OPTION_ARG_FILENAME, &user, N_ ("Take it from this user or work profile"), N_ ("N") },
    { "pid", 0, 0, G_OPTION_ARG_FILENAME, &pid, N_ ("Attach to a running process"), N_ ("PID") },
    { "system-wide", 0, 0, G_OPTION_ARG_NONE, &system_wide, N_ ("Watch the whole device"), NULL },
    { "cwd", 0, 0, G_OPTION_ARG_FILENAME, &config->folder, N_ ("Run the command in this folder"),
      N_ ("DIR") },
    { "env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &config->environment,
      N_ ("Set a variable for the command; repeatable"), N_ ("NAME=VALUE") },
    { "push", 0, 0, G_OPTION_ARG_NONE, &config->push,
      N_ ("Copy the command's program from this computer to the device"), NULL },
    { "root", 0, 0, G_OPTION_ARG_NONE, &config->root, N_ ("Record as root, through su or sudo"), NULL },
    { "dry-run", 0, 0, G_OPTION_ARG_NONE, &self->dry_run,
      N_ ("Only try each source, and say whether it is ready, denied or absent"), NULL },
    { "json", 0, 0, G_OPTION_ARG_NONE, &self->json, N_ ("With --dry-run, print JSON"), NULL },
    G_OPTION_ENTRY_NULL,
  };

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_COMMAND, entries,
                      _ ("Records one target until it ends, the duration is over, or you press Ctrl+C."),
                      error)
      || !plb_cli_parse_integer ("--rate", rate, PLB_MIN_RATE_HZ, PLB_MAX_RATE_HZ, &rate_hz, error)
      || !plb_cli_parse_integer ("--sample-rate", sample_rate, 0, PLB_MAX_SAMPLE_RATE_HZ, &sample_rate_hz,
                                 error)
      || !plb_call_stacks_parse ("--call-stacks", call_stacks, &config->sampling.call_stacks, error)
      || !plb_gpu_layer_parse ("--gpu-layer", gpu_layer, &config->gpu_layer, error)
      || !plb_cli_parse_integer ("--pid", pid, 1, G_MAXINT, &config->pid, error)
      || !plb_cli_parse_integer ("--user", user, 0, G_MAXINT, &config->user, error)
      || !plb_cli_parse_seconds ("--duration", duration, PLB_MAX_DURATION_NS, &config->duration_ns, error)
      || (config->derived = plb_cli_parse_derived (definitions, error)) == NULL
      || !plb_cli_check_symbol_paths (self->symbol_paths, error) || !split_counters (counters, config, error))
    return FALSE;
  if (duration != NULL && config->duration_ns == 0)
    return plb_cli_misuse (error,
                           _ ("--duration must be more than 0. Leave it out to record without a limit."));
  if (self->json && !self->dry_run)
    return plb_cli_misuse (error, _ ("--json goes with --dry-run. For a capture, see “info --json”."));

  config->has_user = user != NULL;
  config->sampling.has_rate = sample_rate != NULL;
  config->sampling.rate_hz = (guint) sample_rate_hz;
  config->rate_hz = (guint) rate_hz;
  if (argc > 1)
    config->command = g_strdupv (argv + 1);
  if (!ask_for_target (self, system_wide, error) || !choose_target (config, system_wide, error)
      || !plb_config_check (config, error) || !check_activity (config, error))
    return FALSE;

  if (config->push && !g_file_test (config->command[0], G_FILE_TEST_IS_REGULAR))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                   _ ("“%s” is not a file on this computer. --push takes the path of the program to copy."),
                   config->command[0]);
      return FALSE;
    }

  anchor_paths (config);
  return choose_path (self, output, error);
}

void
plb_record_options_clear (PlbRecordOptions *self)
{
  g_clear_pointer (&self->config, plb_config_free);
  g_clear_object (&self->device);
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->symbol_paths, g_strfreev);
}
