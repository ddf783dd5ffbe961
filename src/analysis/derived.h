/* A capture's derived counters. Their definitions are its PLB_NOTE_DERIVED note, and its computed tracks
 * follow from that. Any thread may call these, and none blocks. After a change, save with
 * plb_capture_save_edits(), and call plb_capture_catch_up() on a worker for the new tracks' envelopes. */
#pragma once

#include "capture/capture.h"
#include "catalog/definition.h"
#include "catalog/expression.h"
#include "catalog/template.h"

/* Makes the computed tracks match the note. Call it after opening, and whenever a recording's revision has
 * changed; it is cheap when there is nothing to do. A definition gets its track once all its inputs exist.
 * Returns: whether a track came or went */
gboolean plb_derived_sync (PlbCapture *capture);

/* Returns: (transfer full) (element-type PlbDefinition): including those that have no track */
GPtrArray *plb_derived_list (PlbCapture *capture);

/* Whether @definition can be added, or take the place of the one called @replaced_id (nullable). It is quick
 * enough for every key press. The message gives the cause and the fix, and for an expression the position.
 * @out_spot: (optional): the characters of the expression that are at fault; none if the id is */
gboolean plb_derived_check (PlbCapture *capture, const PlbDefinition *definition, const char *replaced_id,
                            PlbSpot *out_spot, GError **error);
/* Checks @definition as above, stores it and syncs. */
gboolean plb_derived_set (PlbCapture *capture, const PlbDefinition *definition, const char *replaced_id,
                          GError **error);
/* Stores @definitions, which may use each other, in place of any with the same ids: all of them or none. The
 * message names the one at fault. It syncs. */
gboolean plb_derived_put_all (PlbCapture *capture, const GPtrArray *definitions, GError **error);
/* Syncs, too. Fails, naming it, if another derived counter uses this one. */
gboolean plb_derived_remove (PlbCapture *capture, const char *id, GError **error);

/* Stores those of @template's derived counters that the capture has the inputs for, in place of any with the
 * same ids, and syncs. The layout is the caller's to change.
 * @out_n_derived: (optional): how many that is
 * Returns: (transfer full): the counters that the capture lacks: the template's ids and globs that match no
 * track, then the missing inputs, then the derived counters that were left out */
GStrv plb_derived_apply_template (PlbCapture *capture, const PlbTemplate *template, guint *out_n_derived);

/* Returns: (transfer full) (element-type char*): for each stored definition that has no track, why not */
GPtrArray *plb_derived_list_problems (PlbCapture *capture);
