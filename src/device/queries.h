/* Questions that the agent answers. Each blocks, installs the agent if need be, and returns an array that
 * owns its items (transfer full), or NULL with @error set. All text is valid UTF-8 and never NULL unless it
 * says so. */
#pragma once

#include "device/device.h"
#include "format/records.h"
#include "gpus/metrics.h"

typedef struct
{
  char *id;
  /* These three are translated. */
  char *title;
  char *description;
  char *group;
  char *unit;
  gboolean accumulates;
  gboolean needs_target;
  gboolean follows_target; /* it measures the target if there is one, and otherwise the whole device */
  gboolean available;
  char *reason;
  gboolean is_traced;         /* it comes from Android's system trace, not from the agent */
  gboolean is_foreign;        /* no device of this kind has it */
  const PlbGpuMetric *metric; /* nullable: the host derives it */
  /* Nullable. These come with a source's first counter. */
  char *product;              /* the GPU: "Mali-G610" */
  const PlbGpuFamily *family; /* of that */
  char *facts;                /* lines: what the driver says of itself */
} PlbCounterOffer;

void plb_counter_offer_free (PlbCounterOffer *offer);
gboolean plb_offer_is_denied (const PlbCounterOffer *self);
/* Adds an offer for the file that @id names. It is available, since only trying tells otherwise.
 * Returns: (transfer none) (nullable): NULL if @id names no file */
PlbCounterOffer *plb_offers_add_file (GPtrArray *offers, const char *id);

typedef struct
{
  int pid;
  int uid;
  char *name;
  char *command;
  gboolean is_own;
} PlbProcessInfo;

typedef struct
{
  char *name;
  gboolean is_folder;
  gboolean is_executable;
} PlbFileInfo;

/* Returns: (element-type PlbCounterOffer): in the agent's order */
GPtrArray *plb_device_list_counters (PlbDevice *device, GCancellable *cancellable, GError **error);
/* The same from the agent that @argv starts. */
GPtrArray *plb_device_list_counters_as (PlbDevice *device, const char *const *argv, GCancellable *cancellable,
                                        GError **error);
/* Has the agent that @argv starts try what @request names, as for PLB_ACTION_TRY_COUNTERS.
 * Returns: (element-type PlbCounterOffer) */
GPtrArray *plb_device_try_counters (PlbDevice *device, const char *const *argv, PlbRequestRecord request,
                                    GCancellable *cancellable, GError **error);
/* Returns: (element-type PlbProcessInfo): the user's own first, then the newest first */
GPtrArray *plb_device_list_processes (PlbDevice *device, GCancellable *cancellable, GError **error);
/* Returns: (element-type PlbFileInfo): folders first, then by name */
GPtrArray *plb_device_list_folder (PlbDevice *device, const char *path, GCancellable *cancellable,
                                   GError **error);
