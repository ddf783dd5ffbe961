/* The requests that are answered at once. */
#pragma once

#include "core/base.h"

/* Appends the answer's records to @out. */
bool plb_query_answer (const PlbRequestRecord *request, const char *root, PlbBuffer *out,
                       PlbProblem *problem);
