#include "config.h"

#include "app/capture/export-job.h"

#include <glib/gi18n.h>

#include "app/library/file-actions.h"
#include "app/widgets.h"
#include "app/window.h"
#include "capture/computed.h"
#include "render/picture.h"

#define PROGRESS_MS 300
#define OUTCOME_SECONDS 10

typedef struct
{
  PlbCapture *capture;
  const PlbExporter *exporter;
  PlbRange range;
  char *path;
  char *layout;
  char *filter;
  PlbRange selection;
  PlbPictureOptions options;
  PlbFlame *flame; /* nullable: to draw in place of the timeline */
  char *title;
  int percent; /* atomic */

  /* These are for the GTK thread. The overlay outlives the tab. */
  GtkWidget *overlay; /* weak */
  AdwToast *toast;    /* nullable */
  GCancellable *cancellable;
  guint progress_source;
} Job;

static void
free_job (Job *job)
{
  g_clear_weak_pointer (&job->overlay);
  g_clear_object (&job->toast);
  g_object_unref (job->cancellable);
  g_clear_object (&job->capture);
  g_clear_pointer (&job->flame, plb_flame_free);
  g_free (job->title);
  g_free (job->path);
  g_free (job->layout);
  g_free (job->filter);
  g_free (job);
}

static void
on_progress (double fraction, gpointer user_data)
{
  g_atomic_int_set (&((Job *) user_data)->percent, (int) (fraction * 100));
}

/* The window's own timeline belongs to the GTK thread, so this draws a twin. */
static GBytes *
draw_timeline (Job *job, GError **error)
{
  g_autoptr (PlbTimeline) timeline = plb_timeline_new (job->capture);

  plb_timeline_set_layout (timeline, job->layout);
  plb_timeline_set_filter (timeline, job->filter);
  plb_timeline_select (timeline, job->selection.start_ns, job->selection.end_ns);
  if (job->range.end_ns > job->range.start_ns)
    plb_viewport_show (&timeline->viewport, job->range);
  return plb_picture_render (timeline, &job->options, error);
}

static gboolean
run (Job *job, GError **error)
{
  PlbRange range
      = job->range.end_ns > job->range.start_ns ? job->range : (PlbRange){ G_MININT64, G_MAXINT64 };
  PlbExport export
      = { job->capture, range, .progress = on_progress, .user_data = job, .cancellable = job->cancellable };
  g_autoptr (GBytes) picture = NULL;

  /* A derived counter that was just added has no envelope yet. */
  if (job->flame == NULL)
    plb_capture_catch_up (job->capture, job->cancellable);
  if (job->exporter->write == NULL)
    picture = job->flame != NULL ? plb_picture_render_flame (job->flame, job->title, &job->options, error)
                                 : draw_timeline (job, error);
  return (job->exporter->write == NULL ? picture != NULL
                                       : plb_exporter_check (job->exporter, job->capture, range, error))
         && plb_export_to_file (job->exporter, &export, picture, job->path, TRUE, error);
}

static void
export_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *unused)
{
  GError *error = NULL;

  if (run (task_data, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static gboolean
makes_capture (const Job *job)
{
  return job->exporter->format == PLB_EXPORT_CAPTURE;
}

static gboolean
show_progress (gpointer user_data)
{
  Job *job = user_data;
  int percent = g_atomic_int_get (&job->percent);
  const char *verb = makes_capture (job) ? _ ("Saving…") : _ ("Exporting…");
  /* Translators: “Exporting… 40%” */
  g_autofree char *text = percent > 0 ? g_strdup_printf (_ ("%s %d%%"), verb, percent) : g_strdup (verb);

  if (job->toast == NULL && job->overlay != NULL)
    {
      job->toast = g_object_ref (plb_show_toast (job->overlay, ""));
      adw_toast_set_timeout (job->toast, 0);
      adw_toast_set_button_label (job->toast, _ ("Cancel"));
      g_signal_connect_object (job->toast, "button-clicked", G_CALLBACK (g_cancellable_cancel),
                               job->cancellable, G_CONNECT_SWAPPED);
    }
  if (job->toast != NULL)
    adw_toast_set_title (job->toast, text);
  return G_SOURCE_CONTINUE;
}

static void
on_reveal_clicked (GtkWidget *overlay, GObject *toast)
{
  plb_file_reveal (overlay, g_object_get_data (toast, "plb-file"));
}

static void
on_open_clicked (GtkWidget *overlay, GObject *toast)
{
  plb_window_open (PLB_WINDOW (gtk_widget_get_root (overlay)), g_object_get_data (toast, "plb-file"));
}

static void
toast_exported (Job *job)
{
  g_autofree char *name = g_filename_display_basename (job->path);
  g_autofree char *text
      = g_strdup_printf (makes_capture (job) ? _ ("Saved to “%s”") : _ ("Exported to “%s”"), name);
  AdwToast *toast = plb_show_toast (job->overlay, text);

  adw_toast_set_button_label (toast, makes_capture (job) ? _ ("Open") : _ ("Show in Files"));
  adw_toast_set_timeout (toast, OUTCOME_SECONDS);
  g_object_set_data_full (G_OBJECT (toast), "plb-file", g_file_new_for_path (job->path), g_object_unref);
  g_signal_connect_object (toast, "button-clicked",
                           G_CALLBACK (makes_capture (job) ? on_open_clicked : on_reveal_clicked),
                           job->overlay, G_CONNECT_SWAPPED);
}

static void
on_exported (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Job *job = user_data;
  g_autoptr (GError) error = NULL;
  gboolean has_window = job->overlay != NULL && gtk_widget_get_mapped (job->overlay);

  g_source_remove (job->progress_source);
  if (job->toast != NULL && has_window)
    adw_toast_dismiss (job->toast);
  if (g_task_propagate_boolean (G_TASK (result), &error) && has_window)
    toast_exported (job);
  else if (error != NULL && !has_window)
    g_printerr ("%s\n", error->message);
  else if (error != NULL && !g_cancellable_is_cancelled (job->cancellable))
    plb_show_error (job->overlay, makes_capture (job) ? _ ("Could Not Save") : _ ("Could Not Export"), error);
  free_job (job);
  g_application_release (g_application_get_default ());
}

static void
begin (Job *job, GtkWidget *widget, PlbExportFormat format, const char *path)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_exported, job);

  job->exporter = &plb_exporters[format];
  job->path = g_strdup (path);
  job->options.format = format == PLB_EXPORT_SVG ? PLB_PICTURE_SVG : PLB_PICTURE_PNG;
  job->options.scale = MIN (gtk_widget_get_scale_factor (widget), PLB_PICTURE_MAX_SCALE);
  job->options.dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  job->cancellable = g_cancellable_new ();
  job->progress_source = g_timeout_add (PROGRESS_MS, show_progress, job);
  g_set_weak_pointer (&job->overlay, gtk_widget_get_ancestor (widget, ADW_TYPE_TOAST_OVERLAY));

  g_application_hold (g_application_get_default ());
  g_task_set_task_data (task, job, NULL);
  g_task_run_in_thread (task, export_in_thread);
}

void
plb_export_begin (GtkWidget *widget, const PlbTimeline *timeline, const char *filter, PlbRange range,
                  PlbExportFormat format, const char *path)
{
  Job *job = g_new0 (Job, 1);

  job->capture = g_object_ref (timeline->capture);
  job->range = range;
  job->layout = plb_timeline_dup_layout (timeline);
  job->filter = g_strdup (filter);
  /* A picture of the selection would be tinted from edge to edge. */
  if (range.start_ns != timeline->selection.start_ns || range.end_ns != timeline->selection.end_ns)
    job->selection = timeline->selection;
  begin (job, widget, format, path);
}

void
plb_export_flame (GtkWidget *widget, const PlbFlame *flame, const char *title, const char *path)
{
  Job *job = g_new0 (Job, 1);

  job->flame = plb_flame_copy (flame);
  job->title = g_strdup (title);
  begin (job, widget,
         plb_exporter_find_for_path (path) == &plb_exporters[PLB_EXPORT_PNG] ? PLB_EXPORT_PNG
                                                                             : PLB_EXPORT_SVG,
         path);
}
