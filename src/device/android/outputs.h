/* What Android's tools print. Nothing here touches a device. Input is UTF-8; lines may end in CRLF. */
#pragma once

#include <glib.h>

/* Whether @name could be a package's, and so is safe as an argument of Android's tools. */
gboolean plb_android_is_package_name (const char *name);

/* `pm list packages [-f] [-U]`. Returns: (transfer full): package -> GINT_TO_POINTER (uid, or 0) */
GHashTable *plb_android_parse_packages (const char *text);

/* `dumpsys package`, whole or filtered. Returns: (transfer full): package -> GINT_TO_POINTER (debuggable) */
GHashTable *plb_android_parse_debuggable (const char *text);

/* `resolve-activity --brief` or `query-activities --components`.
 * Returns: (transfer full): each "PACKAGE/CLASS" that is alone on a line */
GStrv plb_android_parse_components (const char *text);

/* `dumpsys package PACKAGE`. Returns: (transfer full): its activities and those @known (nullable), sorted,
 * each once */
GStrv plb_android_parse_activities (const char *text, const char *package, GStrv known);

typedef enum
{
  PLB_START_OK,
  PLB_START_UNKNOWN_ACTIVITY,
  PLB_START_NOT_EXPORTED,
  PLB_START_DENIED,
  PLB_START_BAD_ARGUMENTS,
  PLB_START_FAILED,
} PlbStartOutcome;

/* @text is both streams of `am start`.
 * @out_quote: (transfer full) (nullable): the line that tells of a failure, when there is one */
PlbStartOutcome plb_android_parse_start (const char *text, int status, char **out_quote);

typedef struct
{
  gboolean is_asleep;
  gboolean is_locked;
} PlbScreenState;

/* `dumpsys power` and `dumpsys window`, whole or filtered. What they do not tell is FALSE. */
PlbScreenState plb_android_parse_screen (const char *text);
