/* The figures in the margin of a code pane, and their titles. */
#pragma once

#include <gtksourceview/gtksource.h>

#include "app/details/code-pane.h"

/* What the margin shows. */
typedef struct
{
  GArray *rows;  /* PlbCodeRow */
  guint64 whole; /* the weight that is 100% */
  guint64 peak;  /* the greatest total weight of a row */
  GdkRGBA heat;  /* the tint of that row */
} PlbCodeFigures;

#define PLB_TYPE_CODE_COLUMN (plb_code_column_get_type ())
G_DECLARE_FINAL_TYPE (PlbCodeColumn, plb_code_column, PLB, CODE_COLUMN, GtkSourceGutterRenderer)

/* Adds the columns to @view, and to @titles a label as wide as each. @figures must outlast the view. */
void plb_code_margin_set_up (GtkSourceView *view, GtkBox *titles, const PlbCodeFigures *figures);
/* Call when the figures have changed. */
void plb_code_margin_redraw (GtkSourceView *view);
/* Returns: (transfer full): a row's figures as a sentence */
char *plb_code_margin_describe (const PlbCodeFigures *figures, guint row);
