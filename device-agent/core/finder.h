/* Finds the processes that a request targets, and their descendants, and adds them to a family. */
#pragma once

#include "core/census.h"
#include "core/child.h"
#include "core/family.h"

typedef struct
{
  /*< private >*/
  PlbFamily *family;
  const PlbRequestRecord *request;
  const PlbChild *program;
  PlbCensus census;
  bool kernel_lists_children;
  int64_t scanned_ns;
} PlbFinder;

/* Adopts the processes that exist now. @program is the held program, or NULL. The arguments must outlive the
 * finder. Clear it whatever the result. */
bool plb_finder_init (PlbFinder *self, PlbFamily *family, const PlbRequestRecord *request,
                      const PlbChild *program, PlbProblem *problem);
/* Does nothing to a zeroed struct. */
void plb_finder_clear (PlbFinder *self);
/* Refreshes the family, and looks for new members. Does nothing when repeated with the same time. */
void plb_finder_scan (PlbFinder *self, int64_t now_ns);
