/* Typed columns and rows. The command line prints a table and the app shows it, so the two cannot disagree.
 * Once filled it never changes, and any thread may read it. */
#pragma once

#include <glib-object.h>

typedef enum
{
  PLB_COLUMN_TEXT,
  PLB_COLUMN_INTEGER,
  PLB_COLUMN_REAL,
} PlbColumnType;

typedef struct
{
  const char *key;   /* in CSV and JSON */
  const char *title; /* untranslated; NULL for a column that only scripts see */
  PlbColumnType type;
} PlbColumn;

typedef struct
{
  gboolean is_set; /* FALSE: unknown, or does not apply */
  union
  {
    const char *text;
    gint64 integer;
    double real;
  };
  /* How people read a number, as for plb_format_value(); NULL shows it plainly. */
  const char *unit;
  gboolean per_second;
  const char *title; /* nullable: what the window shows in place of an id */
} PlbCell;

#define PLB_TYPE_TABLE (plb_table_get_type ())
G_DECLARE_FINAL_TYPE (PlbTable, plb_table, PLB, TABLE, GObject)

/* @columns must be static. */
PlbTable *plb_table_new (const PlbColumn *columns, guint n_columns);
/* Copies one cell for each column, and their text. */
void plb_table_add_row (PlbTable *self, const PlbCell *cells);

guint plb_table_get_n_columns (PlbTable *self);
guint plb_table_get_n_rows (PlbTable *self);
const PlbColumn *plb_table_get_column (PlbTable *self, guint column);
const PlbCell *plb_table_get_cell (PlbTable *self, guint row, guint column);
/* Returns: (transfer full): the cell as people read it; "" when it is not set */
char *plb_table_format_cell (PlbTable *self, guint row, guint column);
