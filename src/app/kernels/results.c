#include "config.h"

#include "app/kernels/results.h"

#include <glib/gi18n.h>

#include "app/kernels/report-views.h"
#include "app/widgets.h"

struct _PlbKernelResults
{
  AdwBin parent_instance;

  GtkStack *states;
  AdwStatusPage *status;
  GtkStack *pages;
  GtkImage *icon;
  GtkLabel *summary;
  GtkWidget *copy;
  GtkColumnView *table;
  AdwStatusPage *problem;
  GtkListView *log;

  const PlbKernelReport *report; /* nullable */
  gboolean is_stale;
};

G_DEFINE_FINAL_TYPE (PlbKernelResults, plb_kernel_results, ADW_TYPE_BIN)

void
plb_kernel_results_show_status (PlbKernelResults *self, const char *title, const char *description)
{
  self->report = NULL;
  plb_status_page_set_text (self->status, title, description);
  plb_stack_show_only (self->states, "status");
}

/* Returns: (transfer full) */
static char *
dup_explanation (const PlbKernelReport *report, const char *separator)
{
  g_autofree char *summary = plb_kernel_report_dup_summary (report);

  return g_strjoin (separator, summary, report->fix, NULL);
}

void
plb_kernel_results_show_failure (PlbKernelResults *self, const PlbKernelReport *report)
{
  g_autofree char *explanation = dup_explanation (report, "\n");

  plb_kernel_results_show_status (self, plb_kernel_outcome_get_title (report->outcome), explanation);
}

static void
offer_page (PlbKernelResults *self, const char *name, gboolean is_offered)
{
  GtkWidget *child = gtk_stack_get_child_by_name (self->pages, name);

  gtk_stack_page_set_visible (gtk_stack_get_page (self->pages, child), is_offered);
  gtk_widget_set_visible (child, is_offered);
}

static void
show_summary (PlbKernelResults *self)
{
  const PlbKernelReport *report = self->report;
  gboolean has_page = gtk_widget_get_visible (GTK_WIDGET (self->problem));
  g_autofree char *summary
      = has_page ? g_strdup (plb_kernel_outcome_get_title (report->outcome)) : dup_explanation (report, " ");
  g_autofree char *text = g_strjoin (
      " ", summary, self->is_stale && !has_page ? _ ("The source has changed since.") : NULL, NULL);
  gboolean is_ok = report->outcome == PLB_KERNELS_OK;

  gtk_label_set_text (self->summary, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), text);
  gtk_image_set_from_icon_name (self->icon, is_ok ? "object-select-symbolic" : "dialog-error-symbolic");
  gtk_widget_set_css_classes (GTK_WIDGET (self->icon), (const char *[]){ is_ok ? "success" : "error", NULL });
}

void
plb_kernel_results_show (PlbKernelResults *self, const PlbKernelReport *report, const char *source_name)
{
  gboolean has_log = plb_log_list_fill (self->log, report, source_name) > 0;
  gboolean has_kernels = report->kernels->len > 0;
  gboolean has_problem = report->outcome != PLB_KERNELS_OK && report->outcome != PLB_KERNELS_BUILD_FAILED;
  g_autofree char *explanation = dup_explanation (report, "\n");

  if (!has_log && !has_kernels)
    {
      plb_kernel_results_show_status (self,
                                      report->outcome == PLB_KERNELS_OK
                                          ? _ ("No Kernels")
                                          : plb_kernel_outcome_get_title (report->outcome),
                                      explanation);
      return;
    }

  self->report = report;
  self->is_stale = FALSE;
  plb_kernel_table_fill (self->table, report->kernels);
  plb_status_page_set_text (self->problem, "", explanation);
  offer_page (self, "kernels", has_kernels);
  offer_page (self, "problem", has_problem);
  offer_page (self, "log", has_log);
  gtk_stack_set_visible_child_name (self->pages, has_kernels ? "kernels" : has_problem ? "problem" : "log");
  gtk_widget_set_visible (self->copy, has_log);
  show_summary (self);
  plb_stack_show_only (self->states, "report");
}

void
plb_kernel_results_set_stale (PlbKernelResults *self)
{
  if (self->report == NULL || self->is_stale)
    return;
  self->is_stale = TRUE;
  show_summary (self);
}

static void
on_line_activated (PlbKernelResults *self, guint position)
{
  if (self->report != NULL && position < self->report->lines->len
      && plb_build_line_is_in_source (self->report->lines->pdata[position]))
    g_signal_emit_by_name (self, "line-chosen", self->report->lines->pdata[position]);
}

static void
on_copy (PlbKernelResults *self)
{
  const PlbKernelReport *report = self->report;

  if (report != NULL)
    plb_copy_text (self, plb_kernel_report_needs_output (report) ? report->driver_output : report->build_log,
                   _ ("Build log copied"));
}

static void
plb_kernel_results_class_init (PlbKernelResultsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  plb_class_add_signal_with (klass, "line-chosen", G_TYPE_POINTER);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/kernels/results.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbKernelResults, states);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelResults, status);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelResults, pages);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelResults, icon);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelResults, summary);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelResults, copy);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelResults, table);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelResults, problem);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelResults, log);
  gtk_widget_class_bind_template_callback (widget_class, on_line_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_copy);
}

static void
plb_kernel_results_init (PlbKernelResults *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_kernel_table_set_up (self->table);
  plb_log_list_set_up (self->log);
}
