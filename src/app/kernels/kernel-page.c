#include "config.h"

#include "app/kernels/kernel-page.h"

#include <glib/gi18n.h>

#include "app/kernels/drafts.h"
#include "app/kernels/editor.h"
#include "app/kernels/inquiry.h"
#include "app/kernels/results.h"
#include "app/kernels/target-chooser.h"
#include "app/widgets.h"
#include "catalog/words.h"
#include "kernels/source.h"

#define SOURCE_SHARE 0.6

struct _PlbKernelPage
{
  GtkBox parent_instance;

  GtkMenuButton *programs;
  GtkLabel *name_label;
  GtkPaned *paned;
  PlbKernelEditor *editor;
  PlbKernelResults *results;
  PlbTargetChooser *target;
  GtkEditable *options;
  GtkWidget *compile;
  GtkWidget *cancel;

  char *name; /* nullable */
  GFile *file;
  gboolean has_crlf;
  char *saved_text; /* NULL when the text is kept nowhere */
  glong saved_length;
  PlbKernelSavedFunc on_saved;

  GCancellable *compiling;
  PlbDevice *device;   /* of the last build */
  GPtrArray *answer;   /* nullable: holds its report */
  gboolean was_edited; /* since it began */
};

G_DEFINE_FINAL_TYPE (PlbKernelPage, plb_kernel_page, GTK_TYPE_BOX)

static GtkTextBuffer *
get_buffer (PlbKernelPage *self)
{
  return plb_kernel_editor_get_buffer (self->editor);
}

const char *
plb_kernel_page_get_name (PlbKernelPage *self)
{
  return self->name != NULL ? self->name : _ ("Untitled");
}

char *
plb_kernel_page_dup_title (PlbKernelPage *self)
{
  const char *dot = plb_kernel_page_is_modified (self) ? "• " : "";

  return self->name != NULL ? g_strdup_printf ("%s%s – %s", dot, self->name, _ ("Kernel Analyzer"))
                            : g_strconcat (dot, _ ("Kernel Analyzer"), NULL);
}

GFile *
plb_kernel_page_get_file (PlbKernelPage *self)
{
  return self->file;
}

gboolean
plb_kernel_page_is_blank (PlbKernelPage *self)
{
  return self->file == NULL && gtk_text_buffer_get_char_count (get_buffer (self)) == 0;
}

/* The buffer's own flag follows its undo history, which knows nothing of a draft. */
gboolean
plb_kernel_page_is_modified (PlbKernelPage *self)
{
  if (plb_kernel_page_is_blank (self))
    return FALSE;
  if (self->saved_text == NULL || self->saved_length != gtk_text_buffer_get_char_count (get_buffer (self)))
    return TRUE;

  g_autofree char *text = plb_kernel_editor_dup_text (self->editor);
  return !g_str_equal (text, self->saved_text);
}

gboolean
plb_kernel_page_is_compiling (PlbKernelPage *self)
{
  return self->compiling != NULL;
}

static void
update (PlbKernelPage *self)
{
  g_autofree char *place
      = self->file != NULL ? g_file_get_parse_name (self->file) : g_strdup (plb_kernel_page_get_name (self));
  g_autofree char *text
      = plb_kernel_page_is_modified (self) ? g_strdup_printf (_ ("%s (not saved)"), place) : NULL;

  gtk_label_set_text (self->name_label, text != NULL ? text : place);
  gtk_widget_set_visible (self->compile, self->compiling == NULL);
  gtk_widget_set_visible (self->cancel, self->compiling != NULL);
  g_signal_emit_by_name (self, "changed");
}

/* Gives up the build and its report. */
static void
show_status (PlbKernelPage *self, const char *title, const char *description)
{
  plb_ask_withdraw (&self->compiling);
  plb_kernel_results_show_status (self->results, title, description);
  plb_kernel_editor_mark (self->editor, NULL);
  g_clear_pointer (&self->answer, g_ptr_array_unref);
  update (self);
}

static void
show_welcome (PlbKernelPage *self)
{
  show_status (
      self, _ ("Not Compiled Yet"),
      _ ("Type or open OpenCL source, or take it from a capture. Compile builds it with the device’s "
         "own driver."));
}

void
plb_kernel_page_load (PlbKernelPage *self, const PlbKernelSource *source)
{
  g_free (self->name);
  self->name = g_strdup (source->name);
  self->has_crlf = source->has_crlf;
  g_set_object (&self->file, source->file);
  plb_kernel_editor_set_text (self->editor, source->text);
  plb_kernel_page_forget_changes (self);
  if (source->is_unsaved)
    g_clear_pointer (&self->saved_text, g_free);
  if (source->options != NULL)
    gtk_editable_set_text (self->options, source->options);
  if (source->device_id != NULL)
    plb_target_chooser_prefer (self->target, source->device_id);
  if (self->answer != NULL || self->compiling != NULL)
    show_welcome (self);
  update (self);
}

static void
on_built (gpointer owner, GPtrArray *answer, const GError *error)
{
  PlbKernelPage *self = owner;
  const PlbKernelReport *report = answer->pdata[0];

  self->answer = g_ptr_array_ref (answer);
  if (report->outcome != PLB_KERNELS_BAD_SOURCE)
    plb_target_chooser_learn (self->target, self->device, report->devices);
  /* A capture's program is named by a list of its kernels, which would crowd out each message. */
  plb_kernel_results_show (self->results, report, self->file != NULL ? self->name : PLB_KERNEL_NO_FILE);
  plb_kernel_editor_mark (self->editor, report->lines);
  if (self->was_edited)
    plb_kernel_results_set_stale (self->results);
  update (self);
}

void
plb_kernel_page_compile (PlbKernelPage *self)
{
  g_set_object (&self->device, plb_target_chooser_get_device (self->target));
  if (self->device == NULL)
    {
      show_status (self, _ ("No Device"),
                   _ ("The chosen device is not connected. Plug it in, or choose another."));
      return;
    }

  g_autofree char *source = plb_kernel_editor_dup_text (self->editor);
  g_autofree char *cl_device = plb_target_chooser_dup_cl_device (self->target);
  g_autofree char *title = g_strdup_printf (_ ("Compiling on %s…"), plb_device_get_name (self->device));

  /* The next build must not go elsewhere because a cable came loose. */
  plb_target_chooser_prefer (self->target, plb_device_get_id (self->device));
  show_status (self, title, NULL);
  self->was_edited = FALSE;
  plb_ask (&self->compiling, self->device, plb_inquire_build,
           (const char *[]){ source, gtk_editable_get_text (self->options), cl_device, NULL }, on_built,
           self);
  update (self);
}

static void
on_cancel (PlbKernelPage *self)
{
  show_status (self, _ ("Cancelled"), _ ("The compiler was stopped."));
}

/* A device with no OpenCL says so before anything is typed. */
static void
on_listed (PlbKernelPage *self, const PlbKernelReport *report)
{
  gboolean shows_kernels
      = self->answer != NULL && ((const PlbKernelReport *) self->answer->pdata[0])->device != NULL;

  if (self->compiling != NULL || (shows_kernels && report->outcome == PLB_KERNELS_OK))
    return;
  show_welcome (self);
  if (report->outcome != PLB_KERNELS_OK)
    plb_kernel_results_show_failure (self->results, report);
}

static void
on_text_changed (PlbKernelPage *self)
{
  self->was_edited = TRUE;
  plb_kernel_results_set_stale (self->results);
  update (self);
}

static void
on_line_chosen (PlbKernelPage *self, const PlbBuildLine *line)
{
  plb_kernel_editor_go_to (self->editor, line);
}

static void
write_to (gpointer owner, const char *path)
{
  PlbKernelPage *self = owner;
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *text = plb_kernel_editor_dup_text (self->editor);
  g_auto (GStrv) lines = self->has_crlf ? g_regex_split_simple ("\r?\n", text, 0, 0) : NULL;
  g_autofree char *contents = lines != NULL ? g_strjoinv ("\r\n", lines) : g_steal_pointer (&text);
  g_autoptr (GError) error = NULL;

  if (!g_file_replace_contents (file, contents, strlen (contents), NULL, FALSE, G_FILE_CREATE_NONE, NULL,
                                NULL, &error))
    {
      g_autoptr (GError) advice = g_error_new (error->domain, error->code,
                                               _ ("%s. Use Save As to put it elsewhere."), error->message);

      plb_show_error (self, _ ("Could Not Save the Source"), advice);
      return;
    }
  g_free (self->name);
  self->name = g_filename_display_basename (path);
  g_set_object (&self->file, file);
  plb_kernel_page_forget_changes (self);
  update (self);
  if (self->on_saved != NULL)
    self->on_saved (self);
}

static void
ask_for_name (PlbKernelPage *self)
{
  g_autofree char *word = plb_make_file_word (self->name != NULL ? self->name : "", "kernel");
  g_autofree char *name = self->name != NULL && g_str_has_suffix (self->name, PLB_KERNEL_SUFFIX)
                              ? g_strdup (self->name)
                              : g_strconcat (word, PLB_KERNEL_SUFFIX, NULL);

  plb_choose_file (self, _ ("Save the Source As"), GTK_FILE_CHOOSER_ACTION_SAVE, name, write_to);
}

void
plb_kernel_page_save (PlbKernelPage *self, PlbKernelSavedFunc on_saved)
{
  self->on_saved = on_saved;
  if (self->file != NULL)
    write_to (self, g_file_peek_path (self->file));
  else
    ask_for_name (self);
}

void
plb_kernel_page_save_as (PlbKernelPage *self)
{
  self->on_saved = NULL;
  ask_for_name (self);
}

void
plb_kernel_page_keep_draft (PlbKernelPage *self)
{
  g_autofree char *text = plb_kernel_editor_dup_text (self->editor);

  plb_drafts_keep (plb_kernel_page_get_name (self), text, gtk_editable_get_text (self->options));
}

void
plb_kernel_page_forget_changes (PlbKernelPage *self)
{
  g_free (self->saved_text);
  self->saved_text = plb_kernel_editor_dup_text (self->editor);
  self->saved_length = gtk_text_buffer_get_char_count (get_buffer (self));
}

static void
on_path_chosen (gpointer owner, const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  g_signal_emit_by_name (owner, "open-requested", file);
}

static void
on_open (PlbKernelPage *self)
{
  g_autofree char *folder = self->file != NULL ? g_path_get_dirname (g_file_peek_path (self->file)) : NULL;

  plb_choose_file (self, _ ("Open OpenCL Source"), GTK_FILE_CHOOSER_ACTION_OPEN, folder, on_path_chosen);
}

static void
fill_programs (GtkMenuButton *button, gpointer self)
{
  g_autoptr (GMenu) menu = g_menu_new ();

  g_signal_emit_by_name (self, "programs-wanted", menu);
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

void
plb_kernel_page_focus_source (PlbKernelPage *self)
{
  plb_kernel_editor_focus (self->editor);
}

void
plb_kernel_page_search (PlbKernelPage *self)
{
  plb_kernel_editor_search (self->editor);
}

static gboolean
go_to_next_mark (GtkWidget *self, GVariant *unused, gpointer data)
{
  plb_kernel_editor_go_to_next_mark (PLB_KERNEL_PAGE (self)->editor);
  return TRUE;
}

/* By itself the divider would follow the sizes that each report asks for. */
static void
on_room_known (PlbKernelPage *self)
{
  int room = gtk_widget_get_height (GTK_WIDGET (self->paned));

  if (room <= 0)
    return;
  g_signal_handlers_disconnect_by_func (self->paned, on_room_known, self);
  gtk_paned_set_position (self->paned, (int) (room * SOURCE_SHARE));
}

static void
plb_kernel_page_dispose (GObject *object)
{
  PlbKernelPage *self = PLB_KERNEL_PAGE (object);

  plb_ask_withdraw (&self->compiling);
  g_clear_object (&self->device);
  G_OBJECT_CLASS (plb_kernel_page_parent_class)->dispose (object);
}

static void
plb_kernel_page_finalize (GObject *object)
{
  PlbKernelPage *self = PLB_KERNEL_PAGE (object);

  g_free (self->name);
  g_free (self->saved_text);
  g_clear_object (&self->file);
  g_clear_pointer (&self->answer, g_ptr_array_unref);
  G_OBJECT_CLASS (plb_kernel_page_parent_class)->finalize (object);
}

static void
plb_kernel_page_class_init (PlbKernelPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_kernel_page_dispose;
  G_OBJECT_CLASS (klass)->finalize = plb_kernel_page_finalize;
  plb_class_add_signal (klass, "changed");
  plb_class_add_signal_with (klass, "open-requested", G_TYPE_FILE);
  plb_class_add_signal_with (klass, "programs-wanted", G_TYPE_MENU);

  g_type_ensure (PLB_TYPE_KERNEL_EDITOR);
  g_type_ensure (PLB_TYPE_KERNEL_RESULTS);
  g_type_ensure (PLB_TYPE_TARGET_CHOOSER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/kernels/kernel-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbKernelPage, programs);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelPage, name_label);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelPage, paned);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelPage, editor);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelPage, results);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelPage, target);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelPage, options);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelPage, compile);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelPage, cancel);
  gtk_widget_class_bind_template_callback (widget_class, on_cancel);
  gtk_widget_class_bind_template_callback (widget_class, on_line_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_listed);
  gtk_widget_class_bind_template_callback (widget_class, on_open);
  gtk_widget_class_bind_template_callback (widget_class, plb_kernel_page_compile);
}

static void
plb_kernel_page_init (PlbKernelPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
  /* The paned would take it first. */
  plb_catch_key (GTK_WIDGET (self), "F8", go_to_next_mark, NULL);
  gtk_menu_button_set_create_popup_func (self->programs, fill_programs, self, NULL);
  g_signal_connect_object (get_buffer (self), "changed", G_CALLBACK (on_text_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->paned, "notify::max-position", G_CALLBACK (on_room_known), self);
  show_welcome (self);
}

PlbKernelPage *
plb_kernel_page_new (void)
{
  return g_object_new (PLB_TYPE_KERNEL_PAGE, NULL);
}
