/* From what the user typed to an `am start` command. Nothing here touches a device. */
#pragma once

#include <glib.h>

#define PLB_INTENT_ERROR (plb_intent_error_quark ())
GQuark plb_intent_error_quark (void);

typedef enum
{
  PLB_INTENT_ERROR_ACTIVITY,
  PLB_INTENT_ERROR_ARGUMENTS,
} PlbIntentError;

/* Takes "Main", ".Main", "com.acme.Main", "com.acme/.Main" or "Main$Inner".
 * Returns: (transfer full) (nullable): "PACKAGE/CLASS" */
char *plb_intent_resolve_component (const char *package, const char *activity, GError **error);

/* Splits @arguments (nullable) as a shell would, with no expansion, and checks them as `am start` options.
 * When they are bare words meant for the engine, it fails, and both the message and @out_suggestion
 * (optional) (transfer full) give the arguments rewritten in the engine's form. @component (nullable) helps
 * to tell the engine. Returns: (transfer full) (nullable): the words */
GStrv plb_intent_parse_arguments (const char *arguments, const char *component, char **out_suggestion,
                                  GError **error);

/* Returns: (transfer full): the words of the command that starts @component */
GStrv plb_intent_build_command (int user, const char *component, const char *const *arguments);
/* Returns: (transfer full): that command as one line, quoted only where a shell needs it */
char *plb_intent_preview (int user, const char *component, const char *const *arguments);
