/* Writes scheduling events, which come in order of time, as a ProcessTree and FtraceEventBundles. */
#pragma once

#include "exchange/system/system.h"
#include "format/schedule.h"

/* Perfetto takes a higher core for damage. */
#define PLB_BUNDLE_MAX_CORES 1024

typedef struct
{
  int tid;
  int pid; /* 0 if unknown */
  char *name;
} PlbBundleThread;

typedef struct PlbBundleWriter PlbBundleWriter;

PlbBundleWriter *plb_bundle_writer_new (PlbPayloadFunc func, gpointer user_data);
void plb_bundle_writer_free (PlbBundleWriter *self);

/* Returns: FALSE once the function has */
gboolean plb_bundle_writer_check (PlbBundleWriter *self);
/* What comes after this is read after all that came before. */
void plb_bundle_writer_flush (PlbBundleWriter *self);

/* Threads must outlive the writer. Introduce them before the first event, and flush. */
void plb_bundle_writer_introduce (PlbBundleWriter *self, const PlbBundleThread *thread);
/* @next: (nullable): NULL for the idle thread. Whoever had the core is left as @leaving says. */
void plb_bundle_writer_switch (PlbBundleWriter *self, gint64 time_ns, guint core, PlbLeaving leaving,
                               const PlbBundleThread *next);
/* These are read after @core's switches of the same time. */
void plb_bundle_writer_wake (PlbBundleWriter *self, gint64 time_ns, guint core,
                             const PlbBundleThread *thread);
void plb_bundle_writer_set_state (PlbBundleWriter *self, gint64 time_ns, guint core,
                                  const PlbBundleThread *thread, PlbThreadState state);
/* From @time_ns on, @thread has the id that another had. */
void plb_bundle_writer_reuse (PlbBundleWriter *self, gint64 time_ns, const PlbBundleThread *earlier,
                              const PlbBundleThread *thread);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbBundleWriter, plb_bundle_writer_free)
