/* What the commands share. Each command takes its own name as argv[0] and returns the exit status. */
#pragma once

#include "capture/capture.h"
#include "catalog/json.h"
#include "device/device.h"

enum
{
  PLB_EXIT_DONE = 0,
  PLB_EXIT_FAILED = 1,
  PLB_EXIT_USAGE = 2,
};

int plb_cli_apps (int argc, char **argv);
int plb_cli_counters (int argc, char **argv);
int plb_cli_devices (int argc, char **argv);
int plb_cli_info (int argc, char **argv);
int plb_cli_record (int argc, char **argv);
int plb_cli_report (int argc, char **argv);
int plb_cli_templates (int argc, char **argv);

/* Text options are all G_OPTION_ARG_FILENAME, which takes the bytes as they are in every locale. */
#define PLB_DEVICE_OPTION(variable)                                                                          \
  {                                                                                                          \
    "device", 'd', 0, G_OPTION_ARG_FILENAME, (variable),                                                     \
        N_ ("\"local\", or a serial that \"devices\" lists"), N_ ("DEVICE")                                  \
  }
#define PLB_JSON_OPTION(variable)                                                                            \
  {                                                                                                          \
    "json", 0, 0, G_OPTION_ARG_NONE, (variable), N_ ("Print JSON"), NULL                                     \
  }

typedef enum
{
  PLB_OPERANDS_NONE,
  PLB_OPERANDS_FILE,
  PLB_OPERANDS_COMMAND, /* any number; options end at the first */
} PlbOperands;

/* Leaves the operands from (*argv)[1] on. Handles --help. Errors are G_OPTION_ERROR. */
gboolean plb_cli_parse (int *argc, char ***argv, PlbOperands operands, const GOptionEntry *entries,
                        const char *summary, GError **error);
/* Sets a G_OPTION_ERROR. Returns: FALSE */
gboolean plb_cli_misuse (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* A NULL @text leaves @out_ns alone. */
gboolean plb_cli_parse_seconds (const char *option, const char *text, gint64 *out_ns, GError **error);

/* Returns: (transfer full) (nullable); the error names the file */
PlbCapture *plb_cli_open (const char *path, GError **error);

/* Prints @error. Returns: the exit status that suits it */
int plb_cli_fail (const GError *error);
/* Prints a line to stderr. */
void plb_cli_tell (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Prints the warnings from number @first on to stderr. Returns: how many there are */
guint plb_cli_tell_warnings (PlbCapture *capture, guint first);
/* Prints what @builder holds to stdout. */
void plb_cli_print_json (JsonBuilder *builder);

/* Returns: (transfer full): @text with nothing left that could drive a terminal */
char *plb_cli_defuse (const char *text, gboolean keep_newlines);
