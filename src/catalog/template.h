/* Named sets of counters: built in, or JSON files in the user's config folder. */
#pragma once

#include <glib.h>

#include "catalog/config.h"
#include "format/frames.h"
#include "gpus/gpus.h"

/* What Android's system trace offers. With an ending other than "app", the first is a category of markers. */
#define PLB_ATRACE_PREFIX "atrace."
#define PLB_ATRACE_APP_ID PLB_ATRACE_PREFIX "app"
#define PLB_FRAMES_ID "frame.timeline"
#define PLB_RAILS_ID "power.rails"
#define PLB_GPU_COUNTERS_ID "gpu.counters"
#define PLB_GPU_MEMORY_ID "gpu.memory"
#define PLB_GPU_STAGES_ID "gpu.stages"

/* What the agent offers under one id, and records as tracks of other names. */
#define PLB_GPU_TIMELINE_ID "gpu.timeline"
#define PLB_ANNOTATIONS_ID "app.annotations"

typedef struct
{
  char *name; /* its file's name, less ".json" */
  char *title;
  char *description;
  GStrv counters;          /* ids or globs, in the order of the charts */
  GPtrArray *derived;      /* PlbDefinition; never NULL */
  guint rate_hz;           /* 0 when it does not say */
  PlbSampling sampling;    /* its rate is above 0 exactly when `counters` has PLB_SAMPLES_ID */
  char *path;              /* NULL when built in */
  const PlbGpuFamily *gpu; /* nullable: what it is for */
} PlbTemplate;

void plb_template_free (PlbTemplate *self);

/* @problems: (optional) (element-type char*): gains a message for each of the user's files that is unusable.
 * Returns: (transfer full) (element-type PlbTemplate): "default" first, and those of GPUs last. A user's
 * template replaces a built-in one of the same name. */
GPtrArray *plb_templates_list (GPtrArray *problems);
/* Whether @self is the template of @family (nullable), or the user's in its place. */
gboolean plb_template_is_for (const PlbTemplate *self, const PlbGpuFamily *family);
/* Moves the template of @family (nullable) to the front. */
void plb_templates_put_first (GPtrArray *templates, const PlbGpuFamily *family);
/* Returns: (transfer full): the title to list, which says if @self is that of @detected (nullable) */
char *plb_template_dup_label (const PlbTemplate *self, const PlbGpuFamily *detected);
/* Takes a template's name, a GPU's, or a file's path. Errors are PLB_CONFIG_ERROR_INVALID. Returns: (transfer
 * full) (nullable) */
PlbTemplate *plb_template_load (const char *name_or_path, GError **error);

/* Returns: (transfer full): the file in the user's folder where a template called @title belongs */
char *plb_template_path_for_title (const char *title);
/* Writes a template, making its folder. Fails with G_FILE_ERROR_EXIST if there is one, unless @replace.
 * @derived: (nullable) (element-type PlbDefinition)
 * @sampling: (nullable): written only if @counters has PLB_SAMPLES_ID */
gboolean plb_template_save (const char *path, const char *title, const char *const *counters,
                            const GPtrArray *derived, const PlbSampling *sampling, gboolean replace,
                            GError **error);

/* Whether @pattern selects the counter @id of a device. It is an id, a glob, or the id of one of the
 * counter's tracks. No glob selects PLB_SAMPLES_ID or PLB_GPU_TIMELINE_ID, which slow or change the target,
 * and only one that begins with PLB_ATRACE_PREFIX selects a category. */
gboolean plb_offer_matches (const char *pattern, const char *id);
/* The same for a counter in a capture, where an id also selects the tracks that it makes.
 */
gboolean plb_counter_matches (const char *pattern, const char *id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbTemplate, plb_template_free)
