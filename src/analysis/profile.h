/* Where the stack samples of a range and a thread fell, by function. Any thread may use a profile. Its
 * figures never change, and its text lives as long as it does. */
#pragma once

#include "analysis/table.h"
#include "capture/images.h"

/* The roots of stacks that do not reach their thread's entry point. Scripts see these, so they are not
 * translated. Code without a name counts as "[IMAGE]", or as PLB_UNKNOWN_FUNCTION when in no image. */
#define PLB_CUT_OFF_FUNCTION "[cut off]"
#define PLB_NOT_UNWOUND_FUNCTION "[not unwound]"
#define PLB_UNKNOWN_FUNCTION "[unknown]"

#define PLB_NO_FUNCTION G_MAXUINT

/* Percentages go by weight. */
typedef struct
{
  guint64 samples;
  guint64 weight;
} PlbCost;

typedef struct
{
  const char *name;
  const PlbImage *image; /* nullable */
  gboolean is_named;     /* FALSE for the names in brackets */
  gboolean is_inlined;   /* wherever it was seen */
  PlbCost self;
  PlbCost total; /* a sample counts once, however often its stack holds the function */
} PlbFunction;

typedef struct
{
  PlbOwner owner;
  PlbCost cost;
} PlbSampledThread;

/* @thread: (nullable): as for plb_profile_new() */
gboolean plb_thread_matches (const PlbOwner *owner, const char *thread);

#define PLB_TYPE_PROFILE (plb_profile_get_type ())
G_DECLARE_FINAL_TYPE (PlbProfile, plb_profile, PLB, PROFILE, GObject)

/* Reads the samples, so it blocks. @thread: (nullable): a thread's id or its name; NULL for all.
 * Returns: (transfer full) (nullable): NULL if cancelled */
PlbProfile *plb_profile_new (PlbCapture *capture, PlbRange range, const char *thread,
                             GCancellable *cancellable);

PlbCapture *plb_profile_get_capture (PlbProfile *self);
PlbCost plb_profile_get_total (PlbProfile *self);
/* Returns: @cost's share of that, by weight */
double plb_profile_get_percent (PlbProfile *self, PlbCost cost);
/* Returns: "ns", "cycles", another event's name, or "samples" when events are mixed */
const char *plb_profile_get_weight_unit (PlbProfile *self);
/* Returns: (element-type PlbSampledThread): all with samples in the range, whichever was asked for; the
 * busiest first */
const GArray *plb_profile_get_threads (PlbProfile *self);

/* Functions are numbered from 0, by self weight from the highest. */
guint plb_profile_get_n_functions (PlbProfile *self);
const PlbFunction *plb_profile_get_function (PlbProfile *self, guint function);
/* @image: (nullable): NULL for the heaviest of that name. Returns: its number, or PLB_NO_FUNCTION */
guint plb_profile_find_function (PlbProfile *self, const char *name, const PlbImage *image);

/* An instruction of a function that was sampled, or that made a call which was. For a call, the offset is
 * somewhere inside the instruction. */
typedef struct
{
  PlbSymbol symbol; /* of the instruction */
  /* The function's own line: for code inlined into it, that of the call. */
  const char *file;
  guint line;
  PlbCost self;       /* at this instruction, in whichever inlined function */
  PlbCost total;      /* with what it called */
  PlbCost line_total; /* of all the spots of this file and line, a sample counting once */
} PlbHotSpot;

/* Blocks. Returns: (transfer full) (element-type PlbHotSpot): by offset; cut short if cancelled */
GArray *plb_profile_dup_spots (PlbProfile *self, guint function, GCancellable *cancellable);
