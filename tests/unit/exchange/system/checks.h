/* Questions about an imported system trace. */
#pragma once

#include "../imported.h"

#define assert_slices(imported, track, expected)                                                             \
  assert_text (imported_describe_slices (imported, track), expected)
#define assert_points(imported, track, expected)                                                             \
  assert_text (imported_describe_points (imported, track), expected)
#define assert_warns(imported, code, part)                                                                   \
  g_assert_nonnull (strstr (imported_find_warning (imported, code), part))

const PlbTrack *get_track (const Imported *imported, const char *id);
/* Returns: (transfer full): "NAME PID/TID" */
char *describe_owner (const Imported *imported, const char *track);
/* Returns: how many events the tracks hold whose ids begin with @prefix */
guint64 count_events (const Imported *imported, const char *prefix);
