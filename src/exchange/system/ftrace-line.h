/* The columns of an event's line, where the process and the flags may be missing:
 *
 *   RenderThread-7502  ( 7459) [004] d..3   538.802691: sched_switch: prev_comm=RenderThread prev_pid=7502 */
#pragma once

#include "exchange/system/text.h"

typedef struct
{
  PlbText task;
  int tid;
  int pid; /* 0 if unknown */
  guint core;
  gint64 time_ns;
  gboolean is_in_ticks;
  PlbText event;
  PlbText fields;
} PlbFtraceLine;

gboolean plb_ftrace_line_parse (PlbText text, PlbFtraceLine *out_line);
