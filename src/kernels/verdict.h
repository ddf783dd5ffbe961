/* Putting into words why a build gave no kernels, and what to do about it. */
#pragma once

#include "kernels/analyzer.h"
#include "kernels/answer.h"

/* How a run of the analyzer ended. Everything is borrowed. */
typedef struct
{
  PlbDevice *device;
  gboolean is_android;
  const PlbKernelRequest *request;
  const PlbAnswer *answer;
  const GError *error; /* nullable: why the answer could not be read to its end */
  int exit_status;     /* the analyzer's */
} PlbEnding;

/* Gives the answer's report its outcome. */
void plb_ending_judge (const PlbEnding *self);
