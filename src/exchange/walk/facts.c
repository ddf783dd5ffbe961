#include "exchange/walk/facts.h"

#include "capture/edits.h"
#include "format/schedule.h"

const char *const plb_carried_notes[] = { PLB_NOTE_DEVICE_NAME,
                                          PLB_NOTE_DEVICE_SYSTEM,
                                          PLB_NOTE_TARGET_NAME,
                                          PLB_NOTE_COUNTERS,
                                          PLB_NOTE_DATE,
                                          PLB_NOTE_DERIVED,
                                          PLB_NOTE_LAYOUT,
                                          PLB_NOTE_WAKEUPS,
                                          PLB_NOTE_INPUTS,
                                          PLB_NOTE_GPU,
                                          NULL };

static int
compare_starts (gconstpointer a, gconstpointer b, gpointer capture)
{
  PlbOwner first = { 0 };
  PlbOwner second = { 0 };

  plb_capture_get_owner (capture, *(const guint64 *) a, &first);
  plb_capture_get_owner (capture, *(const guint64 *) b, &second);
  return first.start_ns != second.start_ns ? PLB_COMPARE (first.start_ns, second.start_ns)
                                           : PLB_COMPARE (first.tid != 0, second.tid != 0);
}

GArray *
plb_walk_dup_owners (PlbCapture *capture)
{
  GArray *owners = plb_capture_dup_owners (capture);

  g_array_sort_with_data (owners, compare_starts, capture);
  return owners;
}
