/* Turns what an importer reads into one stream of a capture. Events may come in any order of time: they are
 * sorted, through a temporary file when there are many, so memory follows the number of tracks, threads and
 * distinct frames, and not the number of events.
 *
 * One thread at a time. Text is copied, may be NULL for "", and need not be UTF-8. Times are nanoseconds on
 * any one clock. Ids count from 1; an event on track 0 is dropped, as that is what a builder gives, and
 * counts, once it is past one of its limits. A failure is kept for plb_builder_check() and _finish(). */
#pragma once

#include "capture/images.h"
#include "capture/reader.h"
#include "capture/sink.h"

/* An imported capture begins at its first event. This note is that time in seconds, as the file has it. */
#define PLB_NOTE_TIME_ORIGIN "time.origin"
/* Times beyond this, 146 years, are refused, so that differences fit. */
#define PLB_BUILDER_MAX_NS (G_GINT64_CONSTANT (1) << 62)

typedef struct PlbBuilder PlbBuilder;

typedef enum
{
  PLB_BUILD_WHOLE,  /* the stream is the capture, which lasts from its first event to its last */
  PLB_BUILD_JOINED, /* it joins a capture that has begun: times are the device's
                     */
} PlbBuildMode;

/* @sink must outlive the builder. @stream: an id that @sink has not seen */
PlbBuilder *plb_builder_new (PlbSink *sink, guint32 stream, PlbBuildMode mode, GCancellable *cancellable);
void plb_builder_free (PlbBuilder *self);

/* Quick. Returns: FALSE once a write has failed or the work was cancelled, so that a reader can stop */
gboolean plb_builder_check (PlbBuilder *self, GError **error);
/* PLB_BUILD_JOINED only: writes the events before @time_ns. Points and switches that come after their time
 * was written are counted in "trace-late"; a track's definition no longer changes. Symbols come last. */
gboolean plb_builder_flush (PlbBuilder *self, gint64 time_ns, GError **error);
/* Writes the rest and the warnings, and ends the stream. The sink stays open. @progress is nullable. */
gboolean plb_builder_finish (PlbBuilder *self, PlbProgressFunc progress, gpointer user_data, GError **error);

/* Returns: how many events were added */
guint64 plb_builder_count_events (PlbBuilder *self);
/* Returns: the latest time of any, or G_MININT64 */
gint64 plb_builder_get_latest_time (PlbBuilder *self);

/* About the whole. */

/* The capture lasts at least from @start_ns to @end_ns. */
void plb_builder_cover (PlbBuilder *self, gint64 start_ns, gint64 end_ns);
/* Returns: how long it lasts so far; the start is past the end if nothing has a time */
PlbRange plb_builder_get_span (PlbBuilder *self);
/* After the last event: the capture begins and ends exactly there, though events may lie outside.
 * Returns: FALSE if it is joined, or the times are too odd, so that it only covers @span */
gboolean plb_builder_fix_span (PlbBuilder *self, PlbRange span);
/* Cuts the events that are not yet written to @range. A gauge's last value before it holds from its start. */
void plb_builder_limit (PlbBuilder *self, PlbRange range);
/* These three do nothing when joined, where the agent knows better. @arch as in PlbStartRecord. Set the
 * clocks only if the events' times are CLOCK_MONOTONIC. */
void plb_builder_set_machine (PlbBuilder *self, const char *arch, const char *kernel, guint n_cores);
void plb_builder_set_clocks (PlbBuilder *self, const PlbClocksRecord *clocks);
void plb_builder_note (PlbBuilder *self, const char *key, const char *value);

void plb_builder_add_bookmark (PlbBuilder *self, gint64 time_ns, const char *name);
/* Of several with one @code, the first is kept. */
void plb_builder_warn (PlbBuilder *self, const char *code, const char *message, const char *fix);
/* Counts things that were left out, for the warning "import-skipped". @what is translated and plural:
 * "binder_transaction events". */
void plb_builder_skip (PlbBuilder *self, const char *what, guint64 count);
/* The input ends early or is damaged, so the capture is incomplete. @message, a whole sentence, says where;
 * the first is kept. */
void plb_builder_mark_cut (PlbBuilder *self, const char *message);
/* What the tracer says that it dropped. @loss's track is one of this builder's, or 0. */
void plb_builder_add_loss (PlbBuilder *self, const PlbLossRecord *loss);

/* Owners. Each is made at its first mention. */

guint32 plb_builder_get_process (PlbBuilder *self, int pid);
/* With @pid 0, the process is not known, and is taken from another call for @tid, earlier or later. One @tid
 * in two processes is two threads. */
guint32 plb_builder_get_thread (PlbBuilder *self, int pid, int tid);
/* The last name wins. A process without one takes its main thread's. */
void plb_builder_name_owner (PlbBuilder *self, guint32 owner, const char *name);
/* The same for a name that may be cut or stale: it never replaces one from plb_builder_name_owner(). */
void plb_builder_guess_name (PlbBuilder *self, guint32 owner, const char *name);
/* Returns: (transfer none): "" if it has none so far. @owner must not be 0. */
const char *plb_builder_get_owner_name (PlbBuilder *self, guint32 owner);
/* The next mention of its id is a new owner. */
void plb_builder_end_owner (PlbBuilder *self, guint32 owner, gint64 time_ns);

/* Tracks. One is written only if it, or one below it, gets an event, and in the order they were made. */

/* Makes a track. @definition's id is ignored; its parent and owner are this builder's. With an owner and no
 * group, the group is the owner's process. Should two tracks have one id, the later's name gets "~2". */
guint32 plb_builder_add_track (PlbBuilder *self, const PlbTrackRecord *definition);
/* The same, unless a call has made one with this name, instance and owner. */
guint32 plb_builder_get_track (PlbBuilder *self, const PlbTrackRecord *definition);
/* For a file that describes a track after using it. The kind must stay, save between the counters' two. */
void plb_builder_redefine_track (PlbBuilder *self, guint32 track, const PlbTrackRecord *definition);
/* It gets no "~2": in a recording, the tracks of a process or thread whose id was reused share their ids. */
void plb_builder_keep_id (PlbBuilder *self, guint32 track);
/* Has it written even without events. */
void plb_builder_keep_track (PlbBuilder *self, guint32 track);
guint32 plb_builder_get_samples_track (PlbBuilder *self);
/* The track of a thread's own, nested slices: "thread.slices[TID]". */
guint32 plb_builder_get_thread_track (PlbBuilder *self, guint32 thread);

/* Events. Those of one time stay in the order of the calls. */

/* NAN is a gap point. Points of one time are put 1 ns apart. An accumulating counter's value is the count
 * since its previous point, so begin with a gap point; without one, the first value only opens the track. */
void plb_builder_add_point (PlbBuilder *self, guint32 track, gint64 time_ns, double value);

/* Cookie 0 nests: an end closes the track's latest open slice of cookie 0. Any other pairs an end with the
 * latest open slice of that track and cookie. An end's arguments and flows join its slice's, and its name
 * serves if the slice has none. An end without a beginning is counted as skipped; a beginning without an end
 * stays open. A stack holds frames from plb_builder_get_frame(). */
void plb_builder_add_slice (PlbBuilder *self, const PlbSlice *slice);
/* Track 0 is PLB_SAMPLES_ID. The stack holds frames from plb_builder_get_frame(), and PLB_FRAME_CUT_OFF. The
 * events "cpu-clock" and "task-clock" weigh nanoseconds. */
void plb_builder_add_sample (PlbBuilder *self, const PlbSample *sample);
/* Has the samples counted as "cpu.samples.taken", which the timeline draws, unless the file brings that. */
void plb_builder_chart_samples (PlbBuilder *self);
void plb_builder_add_log (PlbBuilder *self, const PlbLogLine *line);

/* Scheduling, which becomes the tracks of format/schedule.h. Thread 0 is the idle one. */

typedef enum
{
  PLB_LEFT_SLEEPING,
  PLB_LEFT_RUNNABLE, /* it was preempted */
  PLB_LEFT_DEAD,
} PlbLeaving;

/* @next takes @core from whichever thread had it, which is left as @previous says. */
void plb_builder_switch (PlbBuilder *self, gint64 time_ns, guint core, PlbLeaving previous, guint32 next);
void plb_builder_wake (PlbBuilder *self, gint64 time_ns, guint32 thread);
/* For a file that follows threads and not cores. @core is -1 if unknown. */
void plb_builder_switch_in (PlbBuilder *self, gint64 time_ns, int core, guint32 thread);
void plb_builder_switch_out (PlbBuilder *self, gint64 time_ns, PlbLeaving leaving, guint32 thread);
/* Switches of @core were lost between its last before @time_ns and its next. */
void plb_builder_lose_switches (PlbBuilder *self, gint64 time_ns, guint core);

/* Code. */

/* @path and @build_id as in a PlbMappingRecord. */
guint32 plb_builder_get_image (PlbBuilder *self, const char *path, const char *build_id);
/* Returns: what stands in a stack for @offset of @image's file; with @image 0, for an address in no image.
 * As in a recording, such an address cuts a stack off, unless it is innermost or follows the kernel. */
guint64 plb_builder_get_frame (PlbBuilder *self, guint32 image, guint64 offset);
gboolean plb_builder_is_named (PlbBuilder *self, guint64 frame);
/* Stores a symbol that the file brings; @symbol's offset is ignored. The first for a frame is kept. */
void plb_builder_name_frame (PlbBuilder *self, guint64 frame, const PlbSymbol *symbol);
/* A frame for a file that has names but no offsets. @path: its image's; NULL or "" for PLB_IMAGE_NAMES */
guint64 plb_builder_get_named_frame (PlbBuilder *self, const char *path, const PlbSourceFrame *source);

#define PLB_IMAGE_NAMES "[imported]"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbBuilder, plb_builder_free)
