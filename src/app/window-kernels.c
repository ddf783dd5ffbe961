/* The Kernel Analyzer's tabs. A source goes to a blank one or a new one, so opening never costs an edit. */
#include "config.h"

#include <glib/gi18n.h>

#include "app/kernels/drafts.h"
#include "app/menus.h"
#include "app/messages.h"
#include "app/widgets.h"
#include "app/window-private.h"
#include "kernels/programs.h"
#include "kernels/source.h"

PlbKernelPage *
plb_page_get_kernels (AdwTabPage *page)
{
  GtkWidget *child = page != NULL ? adw_tab_page_get_child (page) : NULL;

  return PLB_IS_KERNEL_PAGE (child) ? PLB_KERNEL_PAGE (child) : NULL;
}

PlbKernelPage *
plb_window_get_kernels (PlbWindow *self)
{
  return plb_page_get_kernels (adw_tab_view_get_selected_page (self->tabs));
}

/* Returns: (transfer full) (element-type PlbKernelPage): borrowed pages, the selected one first */
static GPtrArray *
list_pages (PlbWindow *self)
{
  GPtrArray *pages = g_ptr_array_new ();

  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      PlbKernelPage *kernels = plb_page_get_kernels (adw_tab_view_get_nth_page (self->tabs, i));

      if (kernels != NULL)
        g_ptr_array_insert (pages, kernels == plb_window_get_kernels (self) ? 0 : -1, kernels);
    }
  return pages;
}

static void
select_page (PlbWindow *self, PlbKernelPage *kernels)
{
  adw_tab_view_set_selected_page (self->tabs, adw_tab_view_get_page (self->tabs, GTK_WIDGET (kernels)));
  plb_kernel_page_focus_source (kernels);
}

static void
label_tab (AdwTabPage *page)
{
  g_autofree char *title = plb_kernel_page_dup_title (plb_page_get_kernels (page));

  adw_tab_page_set_title (page, title);
  adw_tab_page_set_loading (page, plb_kernel_page_is_compiling (plb_page_get_kernels (page)));
}

/* Returns: (transfer none) (nullable) */
static PlbCapture *
get_nth_capture (PlbWindow *self, int position)
{
  PlbDocument *document = plb_page_get_document (adw_tab_view_get_nth_page (self->tabs, position));

  return document != NULL ? plb_document_get_capture (document) : NULL;
}

static void
add_programs (GMenu *menu, PlbDocument *document)
{
  g_autoptr (GArray) programs = plb_cl_programs_list (plb_document_get_capture (document));
  g_autofree char *name = plb_file_dup_title (plb_document_get_file (document));
  g_autofree char *uri = g_file_get_uri (plb_document_get_file (document));
  GMenu *section = programs->len > 0 ? plb_menu_add_section (menu, name) : NULL;

  for (guint i = 0; i < programs->len; i++)
    {
      const PlbClProgram *program = &g_array_index (programs, PlbClProgram, i);
      g_autofree char *title = plb_cl_program_dup_title (program);
      g_autofree char *text = g_strstrip (g_strjoin ("  ", title, program->options, NULL));
      g_autofree char *target = g_strjoin (" ", uri, program->id, NULL);

      plb_menu_add_text (section, text, "kernels.take-program", target);
    }
}

static void
on_programs_wanted (PlbWindow *self, GMenu *menu)
{
  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    if (get_nth_capture (self, i) != NULL)
      add_programs (menu, plb_page_get_document (adw_tab_view_get_nth_page (self->tabs, i)));
  if (g_menu_model_get_n_items (G_MENU_MODEL (menu)) == 0)
    plb_menu_add (
        plb_menu_add_section (menu, _ ("No open capture has OpenCL source. The OpenCL template records it.")),
        _ ("_Open a Capture…"), "win.open", NULL);
}

static void open_file (PlbWindow *self, GFile *file);
static void on_take_program (GSimpleAction *action, GVariant *target, gpointer window);

static PlbKernelPage *
add_page (PlbWindow *self)
{
  static const GActionEntry entries[] = { { "take-program", on_take_program, "s" } };
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  PlbKernelPage *kernels = plb_kernel_page_new ();
  AdwTabPage *page = adw_tab_view_append (self->tabs, GTK_WIDGET (kernels));

  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (GTK_WIDGET (kernels), "kernels", G_ACTION_GROUP (actions));
  g_signal_connect_object (kernels, "changed", G_CALLBACK (label_tab), page, G_CONNECT_SWAPPED);
  g_signal_connect_object (kernels, "open-requested", G_CALLBACK (open_file), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (kernels, "programs-wanted", G_CALLBACK (on_programs_wanted), self,
                           G_CONNECT_SWAPPED);
  label_tab (page);
  return kernels;
}

void
plb_window_show_kernels (PlbWindow *self)
{
  g_autoptr (GPtrArray) pages = list_pages (self);

  select_page (self, pages->len > 0 ? pages->pdata[0] : add_page (self));
}

/* Returns: (transfer none) (nullable): the page that has @file (nullable), else a blank one */
static PlbKernelPage *
find_page (PlbWindow *self, GFile *file)
{
  g_autoptr (GPtrArray) pages = list_pages (self);
  PlbKernelPage *blank = NULL;

  for (guint i = 0; i < pages->len; i++)
    {
      GFile *own = plb_kernel_page_get_file (pages->pdata[i]);

      if (file != NULL && own != NULL && g_file_equal (file, own))
        return pages->pdata[i];
      if (blank == NULL && plb_kernel_page_is_blank (pages->pdata[i]))
        blank = pages->pdata[i];
    }
  return blank;
}

static void
show_source (PlbWindow *self, const PlbKernelSource *source)
{
  PlbKernelPage *kernels = find_page (self, source->file);

  if (kernels == NULL)
    kernels = add_page (self);
  if (!plb_kernel_page_is_modified (kernels))
    plb_kernel_page_load (kernels, source);
  select_page (self, kernels);
}

static void
show_program (PlbWindow *self, PlbCapture *capture, const PlbClProgram *program)
{
  g_autofree char *name = plb_cl_program_dup_title (program);

  show_source (self, &(PlbKernelSource){ name, program->source,
                                         .options = program->options != NULL ? program->options : "",
                                         .device_id = plb_capture_get_note (capture, PLB_NOTE_DEVICE_ID) });
}

/* @target is the capture's URI, a space, and the program's id. */
static void
on_take_program (GSimpleAction *action, GVariant *target, gpointer window)
{
  g_auto (GStrv) words = g_strsplit (g_variant_get_string (target, NULL), " ", 2);
  g_autoptr (GFile) file = g_file_new_for_uri (words[0]);
  PlbWindow *self = window;

  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      PlbCapture *capture = get_nth_capture (self, i);
      PlbDocument *document = plb_page_get_document (adw_tab_view_get_nth_page (self->tabs, i));
      g_autoptr (GArray) programs = capture != NULL && g_file_equal (file, plb_document_get_file (document))
                                        ? plb_cl_programs_list (capture)
                                        : NULL;

      for (guint j = 0; programs != NULL && j < programs->len; j++)
        if (g_strcmp0 (g_array_index (programs, PlbClProgram, j).id, words[1]) == 0)
          show_program (self, capture, &g_array_index (programs, PlbClProgram, j));
    }
}

typedef struct
{
  GFile *file;
  gboolean has_crlf;
} Reading;

static void
reading_free (gpointer data)
{
  g_object_unref (((Reading *) data)->file);
  g_free (data);
}

static void
read_in_thread (GTask *task, gpointer unused, gpointer data, GCancellable *cancellable)
{
  Reading *reading = data;
  GError *error = NULL;
  g_autofree char *text
      = plb_kernel_source_read (g_file_peek_path (reading->file), &reading->has_crlf, &error);

  if (text != NULL && plb_kernel_source_check_encoding (text, &error))
    g_task_return_pointer (task, g_steal_pointer (&text), g_free);
  else
    g_task_return_error (task, error);
}

static void
on_read (GObject *unused, GAsyncResult *result, gpointer window)
{
  g_autoptr (PlbWindow) self = window;
  const Reading *reading = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  g_autofree char *text = g_task_propagate_pointer (G_TASK (result), &error);
  g_autofree char *name = plb_file_dup_title (reading->file);
  g_autofree char *heading = g_strdup_printf (_ ("Could Not Open %s"), name);

  if (self->start_page == NULL || gtk_window_get_application (GTK_WINDOW (self)) == NULL)
    return;
  if (text != NULL)
    show_source (self, &(PlbKernelSource){ name, text, reading->file, reading->has_crlf });
  else
    plb_show_error (self, heading, error);
}

static void
open_file (PlbWindow *self, GFile *file)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_read, g_object_ref (self));
  Reading *reading = g_new0 (Reading, 1);

  reading->file = g_object_ref (file);
  g_task_set_task_data (task, reading, reading_free);
  g_task_run_in_thread (task, read_in_thread);
}

gboolean
plb_window_open_kernels (PlbWindow *self, GFile *file)
{
  g_autofree char *path
      = g_file_peek_path (file) != NULL ? g_ascii_strdown (g_file_peek_path (file), -1) : NULL;

  if (path == NULL || !g_str_has_suffix (path, PLB_KERNEL_SUFFIX))
    return FALSE;
  open_file (self, file);
  return TRUE;
}

void
plb_window_keep_drafts (PlbWindow *self)
{
  g_autoptr (GPtrArray) pages = list_pages (self);

  for (guint i = 0; i < pages->len; i++)
    if (plb_kernel_page_is_modified (pages->pdata[i]))
      plb_kernel_page_keep_draft (pages->pdata[i]);
}

/* It has no file, since that may have changed meanwhile. */
static void
show_draft (gpointer window, const char *name, const char *text, const char *options)
{
  show_source (window, &(PlbKernelSource){ name, text, .is_unsaved = TRUE, .options = options });
}

void
plb_window_restore_drafts (PlbWindow *self)
{
  plb_drafts_take (show_draft, self);
}
