/* Named sets of counters: built in, or JSON files in the user's config folder. */
#pragma once

#include <glib.h>

#include "catalog/config.h"

typedef struct
{
  char *name; /* its file's name, less ".json" */
  char *title;
  char *description;
  GStrv counters; /* ids or globs, in the order of the charts */
  guint rate_hz;  /* 0 when it does not say */
  char *path;     /* NULL when built in */
} PlbTemplate;

void plb_template_free (PlbTemplate *self);

/* @problems: (optional) (element-type char*): gains a message for each of the user's files that is unusable.
 * Returns: (transfer full) (element-type PlbTemplate): "default" first. A user's template replaces a built-in
 * one of the same name. */
GPtrArray *plb_templates_list (GPtrArray *problems);
/* Takes a template's name, or a file's path. Errors are PLB_CONFIG_ERROR_INVALID. Returns: (transfer full)
 * (nullable) */
PlbTemplate *plb_template_load (const char *name_or_path, GError **error);

/* Returns: (transfer full): the file in the user's folder where a template called @title belongs */
char *plb_template_path_for_title (const char *title);
/* Writes a template, making its folder. Fails with G_FILE_ERROR_EXIST if there is one, unless @replace. */
gboolean plb_template_save (const char *path, const char *title, const char *const *counters,
                            gboolean replace, GError **error);

/* Whether @pattern selects the counter @id. It is an id, a glob, or the id of one of the counter's tracks. */
gboolean plb_counter_matches (const char *pattern, const char *id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbTemplate, plb_template_free)
