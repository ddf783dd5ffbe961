#include "core/options.h"

#include "core/console.h"

#include <stdlib.h>

#define MAX_RATE_HZ 10000
#define DEFAULT_RATE_HZ 1000
#define MAX_DURATION_S (366 * 24 * 3600)
#define SEPARATORS ", \t\n"

#define CAPTURES (1 << PLB_MODE_CAPTURE)
#define SERVES (1 << PLB_MODE_START_SERVER | 1 << PLB_MODE_WAIT)

typedef enum
{
  HELP,
  VERSION,
  OUTPUT,
  PRINT,
  START_SERVER,
  STOP_SERVER,
  CONFIGURE,
  APP,
  PID,
  SYSTEM_WIDE,
  COUNTERS,
  RATE,
  SAMPLE_RATE,
  CALL_STACKS,
  DURATION,
  LIVE,
  FORCE,
  SERVER_IP,
  PORT,
  N_OPTIONS
} Option;

static const struct
{
  const char *name;
  char letter;
  bool has_value;
  PlbMode mode;  /* that it chooses */
  int goes_with; /* otherwise, a bit for each mode that takes it */
} options[] = {
  [HELP] = { "--help", 'h', false, PLB_MODE_HELP },
  [VERSION] = { "--version", 0, false, PLB_MODE_VERSION },
  [OUTPUT] = { "--output", 'o', true, PLB_MODE_CAPTURE },
  [PRINT] = { "--print", 0, true, PLB_MODE_PRINT },
  [START_SERVER] = { "--start-server", 0, false, PLB_MODE_START_SERVER },
  [STOP_SERVER] = { "--stop-server", 0, false, PLB_MODE_STOP_SERVER },
  [CONFIGURE] = { "--configure", 0, false, PLB_MODE_CONFIGURE },
  [APP] = { "--app", 'A', true, .goes_with = CAPTURES | SERVES },
  [PID] = { "--pid", 0, true, .goes_with = CAPTURES },
  [SYSTEM_WIDE] = { "--system-wide", 0, false, .goes_with = CAPTURES },
  [COUNTERS] = { "--counters", 'C', true, .goes_with = CAPTURES },
  [RATE] = { "--rate", 0, true, .goes_with = CAPTURES },
  [SAMPLE_RATE] = { "--sample-rate", 0, true, .goes_with = CAPTURES },
  [CALL_STACKS] = { "--call-stacks", 0, true, .goes_with = CAPTURES },
  [DURATION] = { "--duration", 0, true, .goes_with = CAPTURES },
  [LIVE] = { "--live", 0, false, .goes_with = CAPTURES },
  [FORCE] = { "--force", 0, false, .goes_with = CAPTURES },
  [SERVER_IP] = { "--server-ip", 0, true, .goes_with = SERVES | 1 << PLB_MODE_CONFIGURE },
  [PORT] = { "--port", 0, true, .goes_with = SERVES | 1 << PLB_MODE_STOP_SERVER | 1 << PLB_MODE_CONFIGURE },
};

#define refuse(...) (plb_complain (0, __VA_ARGS__), false)

/* @out_value: what is joined to the option, or NULL */
static Option
identify (char *word, char **out_value)
{
  Option option = 0;

  for (*out_value = NULL; option < N_OPTIONS; option++)
    {
      size_t length = strlen (options[option].name);
      bool is_long = strncmp (word, options[option].name, length) == 0;
      bool is_short = options[option].letter != 0 && word[0] == '-' && word[1] == options[option].letter;

      if (options[option].has_value && ((is_long && word[length] == '=') || (is_short && word[2] != '\0')))
        *out_value = word + (is_long ? length + 1 : 2);
      if (*out_value != NULL || (is_long && word[length] == '\0') || (is_short && word[2] == '\0'))
        break;
    }
  return option;
}

static void
add_counters (PlbBuffer *counters, const char *list)
{
  for (size_t length; (length = strcspn (list += strspn (list, SEPARATORS), SEPARATORS)) > 0; list += length)
    {
      plb_buffer_put (counters, list, length);
      plb_buffer_put (counters, "", 1);
    }
}

static bool
read_words (PlbOptions *self, int argc, char **argv, const char **values)
{
  for (int i = 1; i < argc && self->program == NULL; i++)
    {
      char *value;
      Option option = identify (argv[i], &value);

      if (option == N_OPTIONS)
        return refuse (argv[i][0] == '-' ? "There is no option “%s”. See --help."
                                         : "“%s” is not an option. A program to launch goes after -A.",
                       argv[i]);
      if (options[option].has_value && value == NULL && (value = argv[++i]) == NULL)
        return refuse ("%s needs a value. See --help.", argv[i - 1]);
      values[option] = value != NULL ? value : "";
      if (option == COUNTERS)
        add_counters (&self->counters, values[option]);
      if (option == APP)
        {
          argv[i] = value;
          self->program = argv + i;
        }
    }
  return true;
}

static bool
choose_mode (PlbOptions *self, const char *const *values)
{
  const char *chooser = NULL;

  for (Option option = 0; option < N_OPTIONS; option++)
    if (values[option] != NULL && options[option].mode != PLB_MODE_NONE)
      {
        if (chooser != NULL)
          return refuse ("%s and %s do not go together. Give one of them.", chooser, options[option].name);
        self->mode = options[option].mode;
        chooser = options[option].name;
        if (self->mode == PLB_MODE_HELP)
          return true;
      }
  if (chooser == NULL && self->program != NULL)
    self->mode = PLB_MODE_WAIT;

  for (Option option = 0; option < N_OPTIONS; option++)
    if (values[option] != NULL && options[option].goes_with != 0
        && (options[option].goes_with & 1 << self->mode) == 0)
      return refuse ("%s goes with %s.", options[option].name,
                     (options[option].goes_with & CAPTURES) != 0 ? "-o FILE, which captures on this device"
                                                                 : "--start-server or --configure");
  return true;
}

static bool
read_integer (const char *const *values, Option option, long min, long max, int64_t *out_number)
{
  char *end;

  if (values[option] == NULL)
    return true;
  *out_number = strtoll (values[option], &end, 10);
  return (end != values[option] && *end == '\0' && *out_number >= min && *out_number <= max)
         || refuse ("%s takes a whole number from %ld to %ld, not “%s”.", options[option].name, min, max,
                    values[option]);
}

static bool
read_duration (const char *text, int64_t *out_ns)
{
  char *end;

  if (text == NULL)
    return true;

  double seconds = strtod (text, &end);
  if (*end != '\0' || !(seconds >= 1e-9 && seconds <= MAX_DURATION_S))
    return refuse ("--duration takes a number of seconds above 0, such as 2.5, not “%s”.", text);
  *out_ns = (int64_t) (seconds * 1e9 + 0.5);
  return true;
}

static bool
read_call_stacks (const char *text, int64_t *out_way)
{
  static const char *const names[]
      = { [PLB_STACKS_NONE] = "none", [PLB_STACKS_FP] = "fp", [PLB_STACKS_DWARF] = "dwarf" };

  for (int way = PLB_STACKS_NONE; text != NULL && way <= PLB_STACKS_DWARF; way++)
    if (strcmp (text, names[way]) == 0)
      *out_way = way;
  return text == NULL || *out_way != PLB_STACKS_DEFAULT
         || refuse ("--call-stacks takes fp, dwarf or none, not “%s”.", text);
}

static bool
check_capture (PlbOptions *self, const char *const *values)
{
  if ((self->program != NULL) + (values[PID] != NULL) + (values[SYSTEM_WIDE] != NULL) != 1)
    return refuse ("Give one target: --pid N, --system-wide, or last of all -A COMMAND ARG...");
  if (self->output[0] == '\0' || strcmp (self->output, "-") == 0)
    return refuse ("-o takes a file or a folder. A capture cannot go to stdout.");
  self->request.target = self->program != NULL ? PLB_TARGET_PROGRAM
                         : values[PID] != NULL ? PLB_TARGET_PROCESS
                                               : PLB_TARGET_SYSTEM;
  return values[COUNTERS] == NULL || self->counters.size > 0
         || refuse ("-C takes counter ids, such as cpu.usage,process.*.");
}

bool
plb_options_parse (PlbOptions *self, int argc, char **argv)
{
  const char *values[N_OPTIONS] = { NULL };
  PlbRequestRecord *request = &self->request;

  *self = (PlbOptions){ .request.rate_hz = DEFAULT_RATE_HZ, .port = -1 };
  if (!read_words (self, argc, argv, values) || !choose_mode (self, values))
    return false;
  self->topic = values[PRINT];
  self->output = values[OUTPUT];
  self->address = values[SERVER_IP];
  self->force = values[FORCE] != NULL;
  self->live = values[LIVE] != NULL;
  return read_integer (values, PID, 1, INT_MAX, &request->pid)
         && read_integer (values, RATE, 1, MAX_RATE_HZ, &request->rate_hz)
         && read_integer (values, SAMPLE_RATE, 0, MAX_RATE_HZ, &request->sample_rate_hz)
         && read_integer (values, PORT, 0, UINT16_MAX, &self->port)
         && read_duration (values[DURATION], &request->duration_ns)
         && read_call_stacks (values[CALL_STACKS], &request->call_stacks)
         && (self->program == NULL || self->program[0][0] != '\0'
             || refuse ("-A takes the program to launch."))
         && (self->output == NULL || check_capture (self, values));
}
