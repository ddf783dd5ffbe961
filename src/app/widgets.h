/* Small things that the app's widgets share. All text is shown as it is, never as markup. */
#pragma once

#include <adwaita.h>

/* Give a class a signal, without arguments or with one. */
void plb_class_add_signal (gpointer klass, const char *name);
void plb_class_add_signal_with (gpointer klass, const char *name, GType argument);

void plb_set_accessible_name (gpointer widget, const char *name);
/* To a screen reader, GTK 4.8 leaves libadwaita's rows and switches nameless, and calls a button
 * "_Save Save". This names those under @widget by the words that they show. */
void plb_name_controls (gpointer widget);
void plb_row_set_subtitle (gpointer row, const char *text);
/* @description: (nullable) */
void plb_status_page_set_text (AdwStatusPage *page, const char *title, const char *description);
/* Also hides the other pages, which GTK 4.8 would leave for a screen reader to find. */
void plb_stack_show_only (GtkStack *stack, const char *name);
/* Hides @label when @text is NULL. */
void plb_label_show_text (GtkLabel *label, const char *text);
/* @text: (nullable) */
void plb_editable_set_text (gpointer editable, const char *text);
/* Returns: (transfer full) (nullable): the text less the spaces around it, or NULL if that is nothing */
char *plb_editable_dup_stripped (gpointer editable);
void plb_field_set_invalid (gpointer field, gboolean invalid);
/* Returns: a frameless button for the end of a row */
GtkWidget *plb_row_button_new (const char *icon, const char *tooltip);
/* Returns: a label that shortens itself and starts at the left. @style: (nullable): a style class */
GtkLabel *plb_list_label_new (const char *style);

/* Handles a key before @widget and its children see it. @trigger: as in "<Shift>Tab" */
void plb_catch_key (GtkWidget *widget, const char *trigger, GtkShortcutFunc callback, gpointer data);
/* Makes Tab leave @list rather than visit each of its rows, and Down in @search (nullable) enter it. */
void plb_list_set_up_keys (GtkListView *list, GtkWidget *search);

/* Shows a toast in the overlay that is, or is around, @widget. Returns: (transfer none) */
AdwToast *plb_show_toast (gpointer widget, const char *text);
void plb_show_error (gpointer widget, const char *heading, const GError *error);
void plb_copy_text (gpointer widget, const char *text, const char *toast);

typedef void (*PlbPathFunc) (gpointer owner, const char *path);
/* Shows a chooser over the window of @owner, a widget; @on_chosen runs only if the user accepts.
 * @start: (nullable): the name to suggest when saving, else the folder to show */
void plb_choose_file (gpointer owner, const char *title, GtkFileChooserAction action, const char *start,
                      PlbPathFunc on_chosen);

/* Shows @dialog over the window of @widget. */
void plb_present_over (gpointer dialog, gpointer widget);
