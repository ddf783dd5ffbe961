/* Reading what the analyzer on a device says: see device-agent/layers/analyzer/protocol.h. */
#pragma once

#include "kernels/report.h"

/* Starts as { .report = …}, and belongs under g_auto. What the user is shown goes straight to the report; the
 * rest tells how far the analyzer came. */
typedef struct
{
  PlbKernelReport *report; /* borrowed */
  GString *partial_line;

  gboolean has_started;
  char *no_process;
  char *loading;      /* the library tried last */
  char *unusable;     /* why the first that was there could not be loaded */
  char *empty_loader; /* the first that had no platform */
  char *empty_driver; /* the first that had no device, */
  int empty_code;     /* and its error */
  gboolean is_ready;
  char *refused_call;
  int refused_code;
  gboolean is_built;
  int build_code;
  gboolean is_done;
  gboolean has_ended; /* the driver's process has, */
  int signal;         /* by this signal, */
  int exit_status;    /* or else with this */
} PlbAnswer;

/* Takes the stream in pieces of any size. */
void plb_answer_feed (PlbAnswer *self, const char *bytes, gsize size);
void plb_answer_clear (PlbAnswer *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbAnswer, plb_answer_clear)
