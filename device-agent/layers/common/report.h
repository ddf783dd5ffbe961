/* How a layer, inside the profiled program, reports to the agent. Each layer links its own copy of report.c.
 *
 * Any thread may call anything here, though not from a signal handler. With no capture the calls do nothing.
 * None changes errno, and none waits for the agent, save as plb_report_announce() says. What has been
 * reported is safe even if the program crashes at once; what does not fit is counted, and shown as lost. Text
 * is copied, and NULL stands for "". Times are CLOCK_MONOTONIC nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Longer text is cut, and further arguments and flows are left out. */
#define PLB_REPORT_MAX_TEXT 1023
#define PLB_REPORT_MAX_ARGUMENTS 32
#define PLB_REPORT_MAX_FLOWS 256
#define PLB_REPORT_MAX_NOTE (1 << 20)

typedef enum
{
  PLB_REPORT_VULKAN,
  PLB_REPORT_OPENCL,
} PlbReportApi;

/* A queue's track, `gpu.workload[N]`. It belongs to the layer, needs no freeing, and serves every capture. */
typedef struct
{
  uint32_t id;
  uint32_t label_length;
  char label[124];
} PlbReportTrack;

typedef enum
{
  PLB_REPORT_TYPE_INT,
  PLB_REPORT_TYPE_DOUBLE,
  PLB_REPORT_TYPE_STRING,
} PlbReportType;

/* Made by the functions below, which are inline so that the compiler measures the text that is constant. */
typedef struct
{
  const char *name;
  uint8_t type; /* a PlbReportType */
  uint8_t name_length;
  uint16_t string_length;
  union
  {
    int64_t integer;
    double real;
    const char *string;
  };
} PlbReportArgument;

#define PLB_REPORT_INLINE static inline __attribute__ ((always_inline))

/*< private >*/
size_t plb_report_cut (const char *text);

/* Returns: how much of @text is kept */
PLB_REPORT_INLINE size_t
plb_report_measure (const char *text)
{
  size_t length = text != NULL ? __builtin_strlen (text) : 0;

  return length <= PLB_REPORT_MAX_TEXT ? length : plb_report_cut (text);
}

/* An argument's @name is the layer's own, and has at most 255 bytes. */
PLB_REPORT_INLINE PlbReportArgument
plb_report_int (const char *name, int64_t value)
{
  return (PlbReportArgument){ name, PLB_REPORT_TYPE_INT, (uint8_t) __builtin_strlen (name),
                              .integer = value };
}

PLB_REPORT_INLINE PlbReportArgument
plb_report_double (const char *name, double value)
{
  return (PlbReportArgument){ name, PLB_REPORT_TYPE_DOUBLE, (uint8_t) __builtin_strlen (name),
                              .real = value };
}

/* @length is at most PLB_REPORT_MAX_TEXT. */
PLB_REPORT_INLINE PlbReportArgument
plb_report_text (const char *name, const char *value, size_t length)
{
  return (PlbReportArgument){ name, PLB_REPORT_TYPE_STRING, (uint8_t) __builtin_strlen (name),
                              (uint16_t) length, .string = value };
}

PLB_REPORT_INLINE PlbReportArgument
plb_report_string (const char *name, const char *value)
{
  return plb_report_text (name, value, plb_report_measure (value));
}

/* Slices may be reported in any order, from any thread, and may overlap. */
typedef struct
{
  const char *name;
  int64_t start_ns;
  int64_t end_ns;
  const PlbReportArgument *arguments;
  size_t n_arguments;
  const uint64_t *flows; /* from plb_report_new_flow(); slices that share one are linked */
  size_t n_flows;
} PlbReportSlice;

/*< private >*/
extern __attribute__ ((visibility ("hidden"))) uint32_t plb_report_capture;

/* Returns: whether a capture wants the layer's data. It costs one load, and never looks for a capture. */
static inline bool
plb_report_is_on (void)
{
  return __atomic_load_n (&plb_report_capture, __ATOMIC_RELAXED) != 0;
}

/* Says which API the program uses, and looks for a capture. Call it at the program's first call; repeats are
 * harmless. With PLUMBLINE_WAIT=1 in the environment, it returns only once it is a capture's target. */
void plb_report_announce (PlbReportApi api);
/* As plb_report_is_on(), but while that is false it looks, ten times a second at most, for a capture that has
 * begun since. That reads the clock, so call it at a submit, an enqueue or a present, and not at each draw.
 * The child of a fork records, as itself, from its first call of this. */
bool plb_report_poll (void);
/* Returns: a number that is new for each capture, so that a layer can repeat its notes; 0 with none */
uint32_t plb_report_get_capture (void);
/* @flush is called as a capture stops while the program runs on, to report the work that has finished. It
 * runs on a thread of the channel's, which exists only during a capture, and is given 250 ms. It is not
 * called at exit(). Set it before plb_report_announce(). */
void plb_report_set_flush (void (*flush) (void));

int64_t plb_report_now (void);
/* Returns: an id for linking slices, never 0 */
uint64_t plb_report_new_flow (void);

/* @label names the queue: "Vulkan queue 0.0 (Mali-G610)". The track appears with its first slice. */
void plb_report_track_init (PlbReportTrack *track, const char *label);
/* Reports work on a queue's @track, or with NULL a call on this thread's `gpu.calls[TID]`. */
void plb_report_slice (const PlbReportTrack *track, const PlbReportSlice *slice);
/* Marks a present. The agent makes a `frame.interval[N]` track for each @stream, with a slice from each mark
 * to the next. @budget_ns is the display's refresh period, or 0 when unknown. */
void plb_report_frame (const char *stream, int64_t time_ns, int64_t budget_ns);
/* Counts slices that the layer itself had to drop, as when it is out of queries. */
void plb_report_loss (uint32_t n_slices);

/* Keeps @value in the capture. @key must begin with "opencl." or "vulkan.". A value longer than
 * PLB_REPORT_MAX_NOTE is left out, with a warning. */
void plb_report_note (const char *key, const char *value);
/* @code is lower case with hyphens; @message and @fix are sentences. The agent leaves out repeats. */
void plb_report_warn (const char *code, const char *message, const char *fix);
