/* Menus that are put together as they open. */
#pragma once

#include <gtk/gtk.h>

#include "gpus/gpus.h"

/* Returns: (transfer none): a new section at the end of @menu. @label: (nullable) */
GMenu *plb_menu_add_section (GMenu *menu, const char *label);
/* @label has a mnemonic. @keys: (nullable): to show beside it, as in "<Alt>Up" */
void plb_menu_add (GMenu *menu, const char *label, const char *action, const char *keys);
/* @target: (transfer floating) */
void plb_menu_add_for (GMenu *menu, const char *label, const char *action, GVariant *target);
/* For text from a user or a file: it is shortened if need be, and has no mnemonic. */
void plb_menu_add_text (GMenu *menu, const char *text, const char *action, const char *target);
/* Adds an item for each template, whose name is @action's target. That of @detected (nullable) comes first,
 * and those of other GPUs are in a submenu. */
void plb_menu_add_templates (GMenu *menu, const char *action, const PlbGpuFamily *detected);

/* Returns: (transfer none): a popover for @menu at a point of @parent, not yet shown. You must unparent it.
 */
GtkWidget *plb_menu_new_at (GMenu *menu, GtkWidget *parent, double x, double y);
