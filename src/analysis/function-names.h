/* The names that people type for functions. */
#pragma once

#include <glib.h>

/* Returns: (transfer full): @name without its return type, template arguments and parameters:
 * "game::World::render" for "int game::World::render<int>(int) const" */
char *plb_function_dup_bare_name (const char *name);

/* Returns: whether @typed is @name without its parameters, or its bare name less any outer scopes */
gboolean plb_function_is_called (const char *name, const char *typed);
