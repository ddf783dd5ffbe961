/* Finds the file that a command names, and explains why it would not run. */
#pragma once

#include "core/base.h"

#include <limits.h>

/* A bare @name is tried in @folder, then in each folder of @search_path. Relative paths, @out_path included,
 * start from @folder, which is "" for the agent's own. */
bool plb_program_find (const char *name, const char *folder, const char *search_path, char out_path[PATH_MAX],
                       PlbProblem *problem);

/* Says why execve() gave @error for @path. */
void plb_program_explain (const char *path, const char *folder, int error, PlbProblem *problem);
