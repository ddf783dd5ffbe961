/* Everything that a capture needs. The Start view and the command line both build one, and the capture
 * stores it. A config owns its strings; any of them, and any list, may be NULL. */
#pragma once

#include <glib.h>

#include "catalog/definition.h"
#include "catalog/sampling.h"
#include "format/records.h"

#define PLB_MIN_RATE_HZ 1
#define PLB_MAX_RATE_HZ 10000
#define PLB_DEFAULT_RATE_HZ 1000
#define PLB_MAX_DURATION_NS (G_GINT64_CONSTANT (366) * 24 * 3600 * 1000000000)
#define PLB_DEFAULT_TEMPLATE "default"

#define PLB_CONFIG_ERROR (plb_config_error_quark ())
GQuark plb_config_error_quark (void);

typedef enum
{
  PLB_CONFIG_ERROR_INVALID,
} PlbConfigError;

/* Whether the layers that gpu.timeline needs are put into the target. */
typedef enum
{
  PLB_GPU_LAYER_AUTO, /* if gpu.timeline is chosen */
  PLB_GPU_LAYER_ON,   /* which chooses it */
  PLB_GPU_LAYER_OFF,
} PlbGpuLayer;

typedef struct
{
  char *device;

  PlbTargetKind target;
  char *package;
  char *activity;  /* as typed; NULL for the launch activity */
  char *arguments; /* for `am start`, as typed */
  gboolean attach; /* to the app as it runs, with no launch */
  gboolean has_user;
  int user; /* Android's; without one, the current */
  GStrv command;
  GStrv environment; /* NAME=VALUE */
  char *folder;
  int pid;
  gboolean push; /* the command's first word is a file on this computer, to copy to the device */
  gboolean root;

  /* With neither, the default template is used. */
  GStrv templates; /* names or files */
  GStrv counters;  /* ids or globs */

  GPtrArray *derived; /* PlbDefinition, on top of the templates'; their inputs are recorded too */

  guint rate_hz;        /* 0: the templates' highest, else PLB_DEFAULT_RATE_HZ */
  gint64 duration_ns;   /* 0: no limit */
  PlbSampling sampling; /* on top of the templates' */
  PlbGpuLayer gpu_layer;
} PlbConfig;

PlbConfig *plb_config_new (void);
PlbConfig *plb_config_copy (const PlbConfig *self);
void plb_config_free (PlbConfig *self);

/* Checks what can be checked without a device. */
gboolean plb_config_check (const PlbConfig *self, GError **error);

/* @setting names the option or member in the error. A NULL @name leaves the result alone. */
gboolean plb_gpu_layer_parse (const char *setting, const char *name, PlbGpuLayer *out_value, GError **error);

/* All of these return (transfer full). */
char *plb_config_to_json (const PlbConfig *self);
PlbConfig *plb_config_from_json (const char *json, GError **error);
/* Returns: the `plumbline-cli record` line that makes the same capture */
char *plb_config_to_command (const PlbConfig *self);
/* Returns: a word for the target that is safe in a file name: "racer" for com.acme.racer, "ls" for /bin/ls */
char *plb_config_dup_short_name (const PlbConfig *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbConfig, plb_config_free)
