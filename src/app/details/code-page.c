#include "config.h"

#include "app/details/code-page.h"

#include <glib/gi18n.h>

#include "app/details/code-loader.h"
#include "app/details/code-rows.h"
#include "app/details/profile-captions.h"
#include "app/details/profile-page.h"
#include "app/details/row-actions.h"
#include "app/settings.h"
#include "app/symbol-settings.h"
#include "app/widgets.h"

struct _PlbCodePage
{
  AdwBin parent_instance;

  PlbCodePane *source;
  PlbCodePane *disassembly;
  GtkWidget *source_title;
  GtkLabel *function_label;
  GtkLabel *file_label;
  GtkDropDown *file_chooser;
  GtkLabel *image_label;
  GtkWidget *spinner;

  GSettings *settings;
  PlbCodeLoader *loader;
  PlbFunctionCode *code;   /* nullable */
  const PlbCodeFile *file; /* nullable: the one that is shown */
  GPtrArray *instructions; /* PlbCodeInstruction: for each row of the disassembly; NULL for a heading */
  PlbCodePane *active;     /* where the user last was */
  gboolean is_searching;
  gboolean is_stand_in; /* for a chosen function that has no samples here */
  gboolean is_filling;
};

static void profile_page_init (PlbProfilePageInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (PlbCodePage, plb_code_page, ADW_TYPE_BIN,
                               G_IMPLEMENT_INTERFACE (PLB_TYPE_PROFILE_PAGE, profile_page_init))

static guint64
get_whole (PlbCodePage *self)
{
  return plb_profile_get_total (self->code->profile).weight;
}

/* @name: (nullable). Returns: its index among the code's files, or G_MAXUINT */
static guint
find_file (PlbCodePage *self, const char *name)
{
  for (guint i = 0; i < self->code->files->len; i++)
    if (g_strcmp0 (g_array_index (self->code->files, PlbCodeFile, i).name, name) == 0)
      return i;
  return G_MAXUINT;
}

/* Returns: whether the text is new */
static gboolean
show_file (PlbCodePage *self, guint index)
{
  const PlbCodeFile *file
      = index < self->code->files->len ? &g_array_index (self->code->files, PlbCodeFile, index) : NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GArray) rows
      = file != NULL ? plb_code_rows_of_source (file, text) : g_array_new (FALSE, FALSE, sizeof (PlbCodeRow));
  g_autofree char *name = file != NULL ? g_path_get_basename (file->name) : NULL;
  g_autofree char *path
      = file != NULL ? g_filename_display_name (file->path != NULL ? file->path : file->name) : NULL;

  self->file = file;
  self->is_filling = TRUE;
  gtk_drop_down_set_selected (self->file_chooser, index);
  self->is_filling = FALSE;
  plb_label_show_text (self->file_label, self->code->files->len == 1 ? name : NULL);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->file_label), path);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->file_chooser), path);
  if (file != NULL)
    plb_code_pane_set_problem (self->source, &(PlbWarning){ file->problem.code, file->problem.message, "" },
                               _ ("Locate Source…"), "code.locate-source");
  else
    plb_code_pane_set_problem (self->source, &self->code->source_problem,
                               self->code->function->image != NULL ? _ ("Show Images") : NULL, "win.images");
  return plb_code_pane_set_rows (self->source, text->str, name, rows, get_whole (self));
}

/* Highlights @line of the file that is shown, and its instructions. A pane other than @from goes there. */
static void
mark_line (PlbCodePage *self, guint line, PlbCodePane *from, gboolean follow)
{
  const GArray *rows = plb_code_pane_get_rows (self->source);
  g_autoptr (GtkBitset) lines = gtk_bitset_new_empty ();
  g_autoptr (GtkBitset) instructions = gtk_bitset_new_empty ();

  for (guint i = 0; i < rows->len; i++)
    if (g_array_index (rows, PlbCodeRow, i).line == line)
      gtk_bitset_add (lines, i);
  for (guint i = 0; line > 0 && self->file != NULL && i < self->instructions->len; i++)
    {
      const PlbCodeInstruction *instruction = self->instructions->pdata[i];

      if (instruction != NULL && instruction->line == line
          && g_str_equal (instruction->file, self->file->name))
        gtk_bitset_add (instructions, i);
    }
  if (from == self->disassembly && plb_code_pane_get_cursor (from) != PLB_NO_ROW)
    gtk_bitset_add (instructions, plb_code_pane_get_cursor (from));

  plb_code_pane_mark (self->source, lines);
  plb_code_pane_mark (self->disassembly, instructions);
  if (follow && from == self->source)
    plb_code_pane_go_to_hottest (self->disassembly, instructions);
  else if (follow)
    plb_code_pane_go_to_hottest (self->source, lines);
}

static void
link_from (PlbCodePage *self, PlbCodePane *pane, gboolean follow)
{
  guint row = plb_code_pane_get_cursor (pane);
  guint line = row != PLB_NO_ROW ? g_array_index (plb_code_pane_get_rows (pane), PlbCodeRow, row).line : 0;

  if (pane == self->disassembly && line > 0)
    {
      guint index = find_file (self, ((const PlbCodeInstruction *) self->instructions->pdata[row])->file);

      if (index == G_MAXUINT)
        line = 0;
      else if (self->file != &g_array_index (self->code->files, PlbCodeFile, index))
        show_file (self, index);
    }
  mark_line (self, line, pane, follow);
}

static void
on_row_chosen (PlbCodePage *self, PlbCodePane *pane)
{
  self->active = pane;
  link_from (self, pane, TRUE);
}

static void
go_to_hottest (PlbCodePage *self)
{
  PlbCodePane *pane = self->file != NULL ? self->source : self->disassembly;

  plb_code_pane_go_to_hottest (self->disassembly, NULL);
  plb_code_pane_go_to_hottest (self->source, NULL);
  on_row_chosen (self, pane);
}

static void
on_file_chosen (PlbCodePage *self)
{
  if (self->is_filling)
    return;
  show_file (self, gtk_drop_down_get_selected (self->file_chooser));
  go_to_hottest (self);
}

static void
list_files (PlbCodePage *self)
{
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);
  g_autofree const char **paths = g_new0 (const char *, self->code->files->len + 1);

  for (guint i = 0; i < self->code->files->len; i++)
    paths[i] = g_array_index (self->code->files, PlbCodeFile, i).name;
  for (guint i = 0; paths[i] != NULL; i++)
    gtk_string_list_append (names, plb_caption_file (paths, i));
  self->is_filling = TRUE;
  gtk_drop_down_set_model (self->file_chooser, G_LIST_MODEL (names));
  self->is_filling = FALSE;
  gtk_widget_set_visible (GTK_WIDGET (self->file_chooser), self->code->files->len > 1);
}

/* Returns: whether the text is new */
static gboolean
show_disassembly (PlbCodePage *self)
{
  const PlbImage *image = self->code->function->image;
  const PlbWarning *problem = &self->code->disassembly_problem;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GArray) rows = NULL;

  g_ptr_array_set_size (self->instructions, 0);
  rows = plb_code_rows_of_disassembly (self->code, text, self->instructions);
  gtk_label_set_text (self->image_label, image != NULL ? image->name : "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->image_label), image != NULL ? image->path : NULL);
  plb_code_pane_set_problem (self->disassembly, problem,
                             g_str_equal (problem->code, "disassembly-no-file") ? _ ("Show Images") : NULL,
                             "win.images");
  return plb_code_pane_set_rows (self->disassembly, text->str, NULL, rows, get_whole (self));
}

/* With another range or thread only the figures change, and the user keeps their place. */
static void
on_loaded (PlbCodePage *self)
{
  g_autoptr (PlbFunctionCode) old = self->code;
  const PlbFunction *function
      = (self->code = plb_function_code_ref (plb_code_loader_get_code (self->loader)))->function;
  gboolean is_same = old != NULL && g_str_equal (old->function->name, function->name);
  guint index = is_same && self->file != NULL ? find_file (self, self->file->name) : G_MAXUINT;
  g_autofree char *title = g_strdup_printf (function->is_inlined ? _ ("%s (inlined)") : "%s", function->name);

  gtk_widget_set_visible (self->spinner, FALSE);
  gtk_label_set_text (self->function_label, title);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->function_label), title);
  list_files (self);
  is_same &= !show_disassembly (self);
  is_same &= !show_file (self, index != G_MAXUINT ? index : 0);
  if (is_same)
    link_from (self, self->active, FALSE);
  else
    go_to_hottest (self);
}

static void
on_matches_changed (PlbCodePage *self)
{
  guint n = plb_code_pane_count_matches (self->source) + plb_code_pane_count_matches (self->disassembly);
  g_autofree char *text = g_strdup_printf (ngettext ("%'u match", "%'u matches", n), n);
  const char *note = self->is_stand_in ? _ ("Chosen function not sampled here") : NULL;

  plb_profile_page_set_status (PLB_PROFILE_PAGE (self), self->is_searching ? text : note);
}

static void
show (PlbProfilePage *page, const PlbScene *scene)
{
  PlbCodePage *self = PLB_CODE_PAGE (page);

  if (plb_code_loader_ask (self->loader, scene->profile,
                           scene->function != PLB_NO_FUNCTION ? scene->function : 0))
    gtk_widget_set_visible (self->spinner, TRUE);
  self->is_stand_in = scene->lacks_function;
  self->is_searching = scene->search[0] != '\0';
  plb_code_pane_search (self->source, scene->search);
  plb_code_pane_search (self->disassembly, scene->search);
  on_matches_changed (self);
}

static void
empty_pane (PlbCodePane *pane)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (PlbCodeRow));

  plb_code_pane_set_rows (pane, "", NULL, rows, 0);
  plb_code_pane_set_problem (pane, &(PlbWarning){ "", "", "" }, NULL, NULL);
}

static void
release (PlbProfilePage *page)
{
  PlbCodePage *self = PLB_CODE_PAGE (page);

  plb_code_loader_release (self->loader);
  if (self->code == NULL)
    return;
  empty_pane (self->source);
  empty_pane (self->disassembly);
  gtk_widget_set_visible (GTK_WIDGET (self->file_chooser), FALSE);
  g_ptr_array_set_size (self->instructions, 0);
  self->file = NULL;
  g_clear_pointer (&self->code, plb_function_code_unref);
}

static PlbCodePane *
other_than (PlbCodePage *self, PlbCodePane *pane)
{
  return pane == self->source ? self->disassembly : self->source;
}

static void
find_next (PlbProfilePage *page)
{
  PlbCodePage *self = PLB_CODE_PAGE (page);

  if (!plb_code_pane_find_next (self->active))
    plb_code_pane_find_next (other_than (self, self->active));
}

static void
on_expand_toggled (PlbCodePage *self, PlbCodePane *pane)
{
  self->active = pane;
  gtk_widget_set_visible (GTK_WIDGET (other_than (self, pane)), !plb_code_pane_is_expanded (pane));
}

static void
on_export_chosen (gpointer owner, const char *path)
{
  PlbCodePage *self = owner;
  g_autoptr (PlbTable) table = self->active == self->source ? plb_source_table_new (self->code)
                                                            : plb_disassembly_table_new (self->code);
  g_autoptr (PlbListing) listing = plb_listing_new (table);

  plb_listing_export (listing, path, owner);
}

static void export(PlbProfilePage *page, const char *stem)
{
  PlbCodePage *self = PLB_CODE_PAGE (page);
  gboolean is_source = self->active == self->source;
  g_autofree char *name = g_strconcat (stem, is_source ? "-source.csv" : "-disassembly.csv", NULL);

  if (self->code != NULL)
    plb_choose_file (self, is_source ? _ ("Export Source") : _ ("Export Disassembly"),
                     GTK_FILE_CHOOSER_ACTION_SAVE, name, on_export_chosen);
}

static void
on_source_chosen (gpointer owner, const char *path)
{
  PlbCodePage *self = owner;
  g_autoptr (GArray) remaps = plb_remaps_new ();

  if (self->file == NULL || !plb_source_guess_remap (self->file->name, path, remaps))
    return;
  plb_settings_add_remap (self->settings, g_array_index (remaps, PlbRemap, 0).from,
                          g_array_index (remaps, PlbRemap, 0).to);
}

static void
locate_source (GtkWidget *widget, const char *action, GVariant *unused)
{
  PlbCodePage *self = PLB_CODE_PAGE (widget);

  if (self->file == NULL)
    return;

  g_autofree char *name = g_path_get_basename (self->file->name);
  g_autofree char *title = g_strdup_printf (_ ("Locate “%s”"), name);

  plb_choose_file (self, title, GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_source_chosen);
}

/* The width is known only now. From here on the paned keeps the proportion by itself. */
static void
halve (GtkPaned *paned)
{
  if (gtk_widget_get_width (GTK_WIDGET (paned)) <= 0)
    return;
  g_signal_handlers_disconnect_matched (paned, G_SIGNAL_MATCH_FUNC, 0, 0, NULL, halve, NULL);
  gtk_paned_set_position (paned, gtk_widget_get_width (GTK_WIDGET (paned)) / 2);
}

static gboolean
plb_code_page_grab_focus (GtkWidget *widget)
{
  PlbCodePage *self = PLB_CODE_PAGE (widget);

  return gtk_widget_grab_focus (GTK_WIDGET (self->active));
}

static void
plb_code_page_dispose (GObject *object)
{
  PlbCodePage *self = PLB_CODE_PAGE (object);

  if (self->loader != NULL)
    {
      plb_code_loader_stop (self->loader);
      g_signal_handlers_disconnect_by_data (self->source, self);
      g_signal_handlers_disconnect_by_data (self->disassembly, self);
      g_signal_handlers_disconnect_by_data (self->file_chooser, self);
    }
  g_clear_object (&self->loader);
  g_clear_object (&self->settings);
  g_clear_pointer (&self->instructions, g_ptr_array_unref);
  g_clear_pointer (&self->code, plb_function_code_unref);
  G_OBJECT_CLASS (plb_code_page_parent_class)->dispose (object);
}

static void
profile_page_init (PlbProfilePageInterface *iface)
{
  iface->name = "code";
  iface->title = N_ ("Code");
  iface->search_hint = N_ ("Search code");
  iface->export_label = N_ ("Export Code");
  iface->show = show;
  iface->release = release;
  iface->export = export;
  iface->find_next = find_next;
}

static void
plb_code_page_class_init (PlbCodePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_code_page_dispose;
  widget_class->grab_focus = plb_code_page_grab_focus;
  gtk_widget_class_install_action (widget_class, "code.locate-source", NULL, locate_source);

  g_type_ensure (PLB_TYPE_CODE_PANE);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/code-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbCodePage, source);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePage, disassembly);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePage, source_title);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePage, function_label);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePage, file_label);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePage, file_chooser);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePage, image_label);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePage, spinner);
  gtk_widget_class_bind_template_callback (widget_class, on_row_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_matches_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_expand_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_file_chosen);
  gtk_widget_class_bind_template_callback (widget_class, halve);
}

static void
plb_code_page_init (PlbCodePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_code_pane_set_up (self->source, _ ("Source"), self->source_title);
  plb_code_pane_set_up (self->disassembly, _ ("Disassembly"), GTK_WIDGET (self->image_label));
  self->active = self->source;
  self->instructions = g_ptr_array_new ();
  self->settings = plb_settings_new ();
  self->loader = plb_code_loader_new (self->settings);
  g_signal_connect_object (self->loader, "loaded", G_CALLBACK (on_loaded), self, G_CONNECT_SWAPPED);
}

GtkWidget *
plb_code_page_new (void)
{
  return g_object_new (PLB_TYPE_CODE_PAGE, NULL);
}
