#include "analysis/derived.h"
#include "app/capture/document-private.h"
#include "capture/computed.h"

#define MAX_UNDO 100
#define LIVE_DERIVE_MS 100
#define SLOW_DERIVE_MS 300

static void
derive_in_thread (GTask *task, gpointer source, gpointer capture, GCancellable *cancellable)
{
  gboolean changed = plb_derived_sync (capture);

  plb_capture_catch_up (capture, cancellable);
  g_task_return_boolean (task, changed);
}

static void
set_slow (PlbDocument *self, gboolean is_slow)
{
  if (self->deriving_is_slow == is_slow)
    return;
  self->deriving_is_slow = is_slow;
  g_signal_emit_by_name (self, "changed");
}

static void
on_slow (gpointer user_data)
{
  PLB_DOCUMENT (user_data)->slow_source = 0;
  set_slow (user_data, TRUE);
}

static void
on_derived (GObject *source, GAsyncResult *result, gpointer unused)
{
  PlbDocument *self = PLB_DOCUMENT (source);

  self->deriving = FALSE;
  g_clear_handle_id (&self->slow_source, g_source_remove);
  if (g_task_propagate_boolean (G_TASK (result), NULL) || !plb_document_is_live (self))
    g_signal_emit_by_name (self, "grown");
  if (self->derive_again)
    plb_document_derive (self);
  if (!self->deriving || plb_document_is_live (self))
    set_slow (self, FALSE);
}

void
plb_document_derive (PlbDocument *self)
{
  g_autoptr (GTask) task = NULL;

  if (g_cancellable_is_cancelled (self->cancellable)
      || plb_capture_get_note (self->capture, PLB_NOTE_DERIVED) == NULL)
    return;

  self->derive_again = self->deriving;
  if (self->deriving)
    return;

  self->deriving = TRUE;
  self->slow_source = g_timeout_add_once (SLOW_DERIVE_MS, on_slow, self);
  g_free (self->definitions);
  self->definitions = g_strdup (plb_capture_get_note (self->capture, PLB_NOTE_DERIVED));
  task = g_task_new (self, self->cancellable, on_derived, NULL);
  g_task_set_task_data (task, g_object_ref (self->capture), g_object_unref);
  g_task_run_in_thread (task, derive_in_thread);
}

gboolean
plb_document_is_deriving (PlbDocument *self)
{
  return self->deriving_is_slow;
}

static gboolean
on_derive_due (gpointer user_data)
{
  PlbDocument *self = user_data;

  self->derive_source = 0;
  plb_document_derive (self);
  return G_SOURCE_REMOVE;
}

void
plb_document_derive_soon (PlbDocument *self)
{
  if (self->derive_source == 0)
    self->derive_source = g_timeout_add (LIVE_DERIVE_MS, on_derive_due, self);
}

void
plb_document_adopt_edits (PlbDocument *self)
{
  if (self->was_edited)
    plb_edit_state_restore (self->edits, self->capture);
  g_clear_pointer (&self->edits, plb_edit_state_free);
  self->edits = plb_edit_state_take (self->capture);
  plb_derived_sync (self->capture);
  plb_document_derive (self);
}

void
plb_document_clear_edits (PlbDocument *self)
{
  g_clear_pointer (&self->edits, plb_edit_state_free);
  g_queue_clear_full (&self->undo, (GDestroyNotify) plb_edit_state_free);
  g_queue_clear_full (&self->redo, (GDestroyNotify) plb_edit_state_free);
  g_clear_pointer (&self->definitions, g_free);
}

/* The state that is left goes on top of @history. */
static void
move_on (PlbDocument *self, PlbEditState *state, GQueue *history)
{
  g_queue_push_head (history, self->edits);
  if (history->length > MAX_UNDO)
    plb_edit_state_free (g_queue_pop_tail (history));
  self->edits = state;
  self->was_edited = TRUE;
  plb_document_save_soon (self);
  if (g_strcmp0 (self->definitions, plb_capture_get_note (self->capture, PLB_NOTE_DERIVED)) != 0)
    {
      plb_derived_sync (self->capture);
      plb_document_derive (self);
    }
  g_signal_emit_by_name (self, "edited");
}

gboolean
plb_document_commit (PlbDocument *self)
{
  g_autoptr (PlbEditState) now = plb_edit_state_take (self->capture);

  if (plb_edit_state_equal (now, self->edits))
    return FALSE;
  g_queue_clear_full (&self->redo, (GDestroyNotify) plb_edit_state_free);
  move_on (self, g_steal_pointer (&now), &self->undo);
  return TRUE;
}

static gboolean
travel (PlbDocument *self, GQueue *from, GQueue *to)
{
  PlbEditState *state = g_queue_pop_head (from);

  if (state == NULL)
    return FALSE;
  plb_edit_state_restore (state, self->capture);
  move_on (self, state, to);
  return TRUE;
}

gboolean
plb_document_undo (PlbDocument *self)
{
  return travel (self, &self->undo, &self->redo);
}

gboolean
plb_document_redo (PlbDocument *self)
{
  return travel (self, &self->redo, &self->undo);
}
