/* What the commands share. Each command takes its own name as argv[0] and returns the exit status. */
#pragma once

#include "capture/reader.h"
#include "catalog/json.h"
#include "device/monitor.h"

enum
{
  PLB_EXIT_DONE = 0,
  PLB_EXIT_FAILED = 1,
  PLB_EXIT_USAGE = 2,
};

int plb_cli_analyze_kernel (int argc, char **argv);
int plb_cli_apps (int argc, char **argv);
int plb_cli_counters (int argc, char **argv);
int plb_cli_devices (int argc, char **argv);
int plb_cli_export (int argc, char **argv);
int plb_cli_fetch (int argc, char **argv);
int plb_cli_import (int argc, char **argv);
int plb_cli_info (int argc, char **argv);
int plb_cli_install_agent (int argc, char **argv);
int plb_cli_pair (int argc, char **argv);
int plb_cli_record (int argc, char **argv);
int plb_cli_report (int argc, char **argv);
int plb_cli_symbols (int argc, char **argv);
int plb_cli_templates (int argc, char **argv);

/* Text options are all G_OPTION_ARG_FILENAME, which takes the bytes as they are in every locale. */
#define PLB_DEVICE_OPTION(variable)                                                                          \
  {                                                                                                          \
    "device", 'd', 0, G_OPTION_ARG_FILENAME, (variable),                                                     \
        N_ ("local, a serial, usb:SERIAL, adb:HOST:PORT, ssh:USER@HOST or tcp:HOST:PORT"), N_ ("DEVICE")     \
  }
#define PLB_JSON_OPTION(variable)                                                                            \
  {                                                                                                          \
    "json", 0, 0, G_OPTION_ARG_NONE, (variable), N_ ("Print JSON"), NULL                                     \
  }
#define PLB_SYMBOLS_OPTION(variable)                                                                         \
  {                                                                                                          \
    "symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (variable),                                                \
        N_ ("Look for symbols in this folder, ELF file or APK; repeatable"), N_ ("FOLDER")                   \
  }
#define PLB_DERIVE_OPTION(variable)                                                                          \
  {                                                                                                          \
    "derive", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (variable),                                                 \
        N_ ("Add a counter worked out from others; repeatable"), N_ ("ID=EXPRESSION")                        \
  }

typedef enum
{
  PLB_OPERANDS_NONE,
  PLB_OPERANDS_FILE,
  PLB_OPERANDS_TRACE,
  PLB_OPERANDS_PATH, /* one or none */
  PLB_OPERANDS_PAIRING,
  PLB_OPERANDS_COMMAND, /* any number; options end at the first */
} PlbOperands;

/* Leaves the operands from (*argv)[1] on. Handles --help. Errors are G_OPTION_ERROR. */
gboolean plb_cli_parse (int *argc, char ***argv, PlbOperands operands, const GOptionEntry *entries,
                        const char *summary, GError **error);
/* Sets a G_OPTION_ERROR. Returns: FALSE */
gboolean plb_cli_misuse (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* In these two, a NULL @text leaves the result alone. Seconds are read exactly, to the nearest nanosecond. */
gboolean plb_cli_parse_seconds (const char *option, const char *text, gint64 max_ns, gint64 *out_ns,
                                GError **error);
gboolean plb_cli_parse_integer (const char *option, const char *text, int min, int max, int *out_value,
                                GError **error);
/* @paths: (nullable): each --symbols */
gboolean plb_cli_check_symbol_paths (GStrv paths, GError **error);
/* @texts: (nullable): each --derive. Returns: (transfer full) (nullable) (element-type PlbDefinition) */
GPtrArray *plb_cli_parse_derived (GStrv texts, GError **error);

/* Another tool's file is imported for the time being. Returns: (transfer full) (nullable); the error names
 * the file */
PlbCapture *plb_cli_open (const char *path, PlbOpenMode mode, GError **error);
/* @symbol_paths: (nullable): where such an import also looks for symbols */
PlbCapture *plb_cli_open_full (const char *path, PlbOpenMode mode, GStrv symbol_paths, GError **error);

/* As plb_devices_reach(), telling the user when the device waits for them. */
PlbDevice *plb_cli_find_device (const char *id, GCancellable *cancellable, GError **error);
extern const PlbReach plb_cli_reach;

/* Prints @error. Returns: the exit status that suits it */
int plb_cli_fail (const GError *error);
/* Prints a line to stderr. */
void plb_cli_tell (const char *format, ...) G_GNUC_PRINTF (1, 2);
void plb_cli_tell_warning (const PlbWarning *warning);
/* Prints the warnings from number @first on to stderr. Returns: how many there are */
guint plb_cli_tell_warnings (PlbCapture *capture, guint first);
/* Prints what @builder holds to stdout. */
void plb_cli_print_json (JsonBuilder *builder);

/* Whether @text is all printable ASCII, as most is. */
gboolean plb_cli_is_plain (const char *text);
/* Returns: (transfer full): @text with nothing left that could drive a terminal */
char *plb_cli_defuse (const char *text, gboolean keep_newlines);
