/* What the capture is told of commands and of the calls that enqueue them. */
#pragma once

#include "layers/opencl/commands.h"

/* @command was seen to have ended by @seen_ns. The caller has claimed its queue. */
void plb_cl_report_work (const PlbClCommand *command, int64_t seen_ns);
/* @flow links it to its work, or is 0. */
void plb_cl_report_call (const PlbClCall *call, uint64_t flow, cl_int status);
