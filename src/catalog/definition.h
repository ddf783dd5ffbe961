/* What defines a derived counter, in a template or in a capture. */
#pragma once

#include <json-glib/json-glib.h>

#define PLB_MAX_DEFINITIONS 256

/* One made by this file owns its strings. One that is only passed in may be on the stack. */
typedef struct
{
  char *id;
  char *expression;
  /* NULL or "" leaves these to be worked out: the id, the unit that is evident, and the expression. */
  char *title;
  char *unit;
  char *description;
  char *group; /* of the timeline; without one, that of all derived counters */
  char *chart; /* the title of a chart to share with others of its group and unit */
} PlbDefinition;

PlbDefinition *plb_definition_copy (const PlbDefinition *self);
void plb_definition_free (PlbDefinition *self);

/* Checks all but the expression. */
gboolean plb_definition_check (const PlbDefinition *self, GError **error);
/* Reads all but the expression from @object, and checks that. */
gboolean plb_definition_read_labels (PlbDefinition *self, JsonObject *object, GError **error);
/* Puts the counter's id and expression in front of @error's message. Returns: FALSE */
gboolean plb_definition_blame (const PlbDefinition *self, GError **error);

/* The form that --derive takes, ID=EXPRESSION or ID[UNIT]=EXPRESSION. Both return (transfer full). */
PlbDefinition *plb_definition_from_option (const char *text, GError **error);
char *plb_definition_to_option (const PlbDefinition *self);

/* Lists are (element-type PlbDefinition), and own their elements. Errors are PLB_CONFIG_ERROR_INVALID. */
GPtrArray *plb_definitions_new (void);
/* @list: (nullable). Returns: (nullable) (transfer none) */
const PlbDefinition *plb_definitions_find (const GPtrArray *list, const char *id);
/* Adds a copy of @definition, in the place of the one with its id if there is one. */
void plb_definitions_put (GPtrArray *list, const PlbDefinition *definition);
/* The same for each of @others (nullable). */
void plb_definitions_put_all (GPtrArray *list, const GPtrArray *others);
/* Adds a copy, unless its id is taken. */
gboolean plb_definitions_add (GPtrArray *list, const PlbDefinition *definition, GError **error);

/* Adds those in @object's member "derived", if it has one, to @list. It checks their form, not their meaning.
 */
gboolean plb_definitions_read (GPtrArray *list, JsonObject *object, GError **error);
/* Adds the member "derived", unless @list is NULL or empty. */
void plb_definitions_write (const GPtrArray *list, JsonBuilder *builder);

/* A capture's note. Both return (transfer full); a note that is NULL or unreadable gives an empty list. */
GPtrArray *plb_definitions_from_note (const char *note);
char *plb_definitions_to_note (const GPtrArray *list);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbDefinition, plb_definition_free)
