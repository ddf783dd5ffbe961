#include "config.h"

#include "symbols/symbolize.h"

#include <glib/gi18n.h>

#include "capture/compact.h"
#include "capture/edits.h"
#include "symbols/image-kind.h"
#include "symbols/naming.h"

/* Each takes a third of the progress. */
typedef enum
{
  STAGE_FINDING,
  STAGE_COMPACTING,
  STAGE_NAMING,
  N_STAGES,
} Stage;

typedef struct
{
  const char *path;
  PlbCapture *capture;
  GArray *uses; /* PlbImageUse */
  PlbLocator *locator;
  PlbUnwinder *unwinder;
  PlbSymbolizeProgress progress;
  gpointer user_data;
  GCancellable *cancellable;
  /* How far it is, and how much the image in hand adds to that. */
  double fraction;
  double share;
} Job;

static void
job_clear (Job *self)
{
  g_clear_pointer (&self->unwinder, plb_unwinder_free);
  g_clear_pointer (&self->locator, plb_locator_free);
  g_clear_pointer (&self->uses, g_array_unref);
  g_clear_object (&self->capture);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

static void
report (Job *self, const char *step, double fraction)
{
  if (self->progress != NULL)
    self->progress (step, fraction, self->user_data);
}

static void
on_download (const PlbImage *image, double fraction, gpointer user_data)
{
  Job *self = user_data;
  g_autofree char *step = g_strdup_printf (_ ("Downloading %s"), image->name);

  report (self, step, self->fraction + self->share * fraction);
}

static void
on_compacting (double fraction, gpointer user_data)
{
  Job *self = user_data;

  self->fraction = (STAGE_COMPACTING + fraction) / N_STAGES;
  self->share = 0;
  report (self, _ ("Merging call stacks"), self->fraction);
}

static const PlbImageUse *
begin_image (Job *self, Stage stage, guint index)
{
  const PlbImageUse *use = &g_array_index (self->uses, PlbImageUse, index);
  g_autofree char *step = stage == STAGE_FINDING ? g_strdup_printf (_ ("Looking for %s"), use->image->name)
                                                 : g_strdup_printf (_ ("Reading %s"), use->image->name);

  self->share = 1.0 / self->uses->len / N_STAGES;
  self->fraction = (double) stage / N_STAGES + index * self->share;
  report (self, step, self->fraction);
  return use;
}

/* The kernel's list is large, and never gets better. */
static gboolean
is_settled (Job *self, const PlbImage *image)
{
  return plb_image_has_only_names (image)
         || (plb_image_get_kind (image) == PLB_IMAGE_KIND_KERNEL
             && plb_capture_get_image_state (self->capture, image).detail >= PLB_DETAIL_NAMES);
}

static gboolean
load (Job *self, PlbOpenMode mode, GError **error)
{
  g_clear_pointer (&self->unwinder, plb_unwinder_free);
  g_clear_pointer (&self->uses, g_array_unref);
  g_clear_object (&self->capture);
  self->capture = plb_capture_open (self->path, mode, NULL, NULL, self->cancellable, error);
  if (self->capture != NULL)
    self->uses = plb_capture_dup_image_uses (self->capture, self->cancellable);
  return self->capture != NULL && !g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

static void
find_images (Job *self)
{
  /* Lists change with time, so they come first. */
  for (int wants_lists = TRUE; wants_lists >= FALSE; wants_lists--)
    for (guint i = 0; i < self->uses->len && !g_cancellable_is_cancelled (self->cancellable); i++)
      {
        const PlbImage *image = g_array_index (self->uses, PlbImageUse, i).image;

        if (plb_image_has_list (image) != wants_lists || is_settled (self, image))
          continue;
        if (!wants_lists)
          begin_image (self, STAGE_FINDING, i);
        plb_locator_find (self->locator, image, self->cancellable);
      }
}

static gboolean
unwind (const PlbStackCopy *copy, guint64 owner, gint64 time_ns, GArray *frames, gpointer user_data)
{
  return plb_unwinder_unwind (((Job *) user_data)->unwinder, copy, owner, time_ns, frames);
}

static gboolean
compact (Job *self, GError **error)
{
  self->unwinder = plb_unwinder_new (self->capture, self->locator, self->cancellable);

  gboolean is_done = plb_capture_compact (self->capture, self->path, unwind, on_compacting, self,
                                          self->cancellable, error);
  g_clear_pointer (&self->unwinder, plb_unwinder_free);
  return is_done;
}

typedef struct
{
  const PlbImageUse *use;
  const PlbImageFiles *files;
} Reading;

static gpointer
read_image (gpointer data)
{
  const Reading *reading = data;

  return plb_resolver_new (reading->use->image, reading->files);
}

static Reading
locate (Job *self, const PlbImageUse *use)
{
  return (Reading){ use, plb_locator_find (self->locator, use->image, self->cancellable) };
}

/* Takes @resolver. */
static void
name_image (Job *self, const Reading *reading, PlbResolver *resolver)
{
  if (!g_cancellable_is_cancelled (self->cancellable))
    plb_name_image (self->capture, reading->use, reading->files, resolver, self->unwinder, self->cancellable);
  plb_resolver_free (resolver);
}

/* The kernel's list takes as long to read as the other images of a short capture, so it is read beside them.
 */
static void
name_images (Job *self)
{
  Reading kernel = { 0 };
  GThread *reader = NULL;

  self->unwinder = plb_unwinder_new (self->capture, self->locator, self->cancellable);
  for (guint i = 0; i < self->uses->len && reader == NULL && !g_cancellable_is_cancelled (self->cancellable);
       i++)
    {
      const PlbImageUse *use = &g_array_index (self->uses, PlbImageUse, i);

      if (plb_image_get_kind (use->image) == PLB_IMAGE_KIND_KERNEL && !is_settled (self, use->image))
        {
          kernel = locate (self, use);
          reader = g_thread_new ("kallsyms", read_image, &kernel);
        }
    }
  for (guint i = 0; i < self->uses->len && !g_cancellable_is_cancelled (self->cancellable); i++)
    {
      const PlbImageUse *use = begin_image (self, STAGE_NAMING, i);

      if (use != kernel.use && !is_settled (self, use->image))
        {
          Reading reading = locate (self, use);

          name_image (self, &reading, read_image (&reading));
        }
    }
  if (reader != NULL)
    name_image (self, &kernel, g_thread_join (reader));
}

/* Some images have names now, so the rest would seem to have none to be had. The warning goes on the next in
 * line, where its turn will replace it. */
static void
mark_unfinished (Job *self)
{
  for (guint i = 0; i < self->uses->len; i++)
    {
      PlbImageState state
          = plb_capture_get_image_state (self->capture, g_array_index (self->uses, PlbImageUse, i).image);

      if (state.detail != PLB_DETAIL_UNTRIED || plb_image_has_only_names (state.image))
        continue;
      state.problem
          = (PlbWarning){ "symbols-unfinished",
                          _ ("Adding symbols was stopped, so some images have no names yet."),
                          _ ("Use Download Process Images, or “plumbline-cli symbols FILE --download”.") };
      plb_capture_set_symbols (self->capture, &state, NULL);
      return;
    }
}

gboolean
plb_symbolize (const char *path, const PlbSearch *search, PlbSymbolizeProgress progress, gpointer user_data,
               GCancellable *cancellable, GError **error)
{
  g_auto (Job) self = { path, .progress = progress, .user_data = user_data, .cancellable = cancellable };
  g_autoptr (GError) not_compacted = NULL;

  report (&self, _ ("Reading the samples"), 0);
  if (!load (&self, PLB_OPEN_ALL, error))
    return FALSE;
  self.locator = plb_locator_new (self.capture, search);
  plb_locator_watch (self.locator, on_download, &self);
  find_images (&self);

  /* Names need far less room on the disk than a second copy of the file does, so they are worth a try. */
  if (!g_cancellable_is_cancelled (cancellable) && plb_capture_can_compact (self.capture)
      && compact (&self, &not_compacted) && !load (&self, PLB_OPEN_QUICK, error))
    return FALSE;
  name_images (&self);
  if (plb_capture_has_unsaved_edits (self.capture))
    mark_unfinished (&self);
  if (!plb_capture_save_edits (self.capture, path, error)
      || g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (not_compacted == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&not_compacted));
  return FALSE;
}
