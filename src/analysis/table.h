/* Typed columns and rows. The command line prints a table and the app shows it, so the two cannot disagree.
 *
 * A table stores no cells. Its view keeps the rows in whatever form is smallest, or leaves them in the
 * capture, and makes cells a page at a time. A table never changes, and any thread may read it. */
#pragma once

#include "capture/capture.h"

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
  guint n_chars;    /* the room that the window gives it; 0 for all that is spare */
  gboolean is_long; /* text of any length: a terminal shows it last, and by its cell's title */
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
  guint8 decimals;   /* above 0 for a time, which shows in seconds */
  guint8 rank;       /* text sorts by this first */
  const char *title; /* nullable: what people see in place of an id or a number */
} PlbCell;

/* The cells of some rows. Their text lives as long as both the page and its table. */
typedef struct
{
  guint n_rows;
  guint n_columns;
  PlbCell *cells;
  GStringChunk *strings;
} PlbTablePage;

/* Where a row lies on the timeline. */
typedef struct
{
  const PlbTrack *track; /* nullable */
  PlbRange range;        /* an instant has end_ns == start_ns */
  gboolean has_range;    /* FALSE: only the track is known */
} PlbPlace;

/* What a view implements. @data is what it gave plb_table_new(). */
typedef struct
{
  const PlbColumn *columns;
  guint n_columns;
  gboolean reads_capture; /* so a page may take a while */
  /* Fills row i of @page, whose cells begin unset, from row @rows[i]. */
  void (*read) (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page);
  PlbPlace (*locate) (gconstpointer data, PlbCapture *capture, guint row);
  guint64 (*identify) (gconstpointer data, guint row);
  GDestroyNotify free;
} PlbTableSource;

#define PLB_TYPE_TABLE (plb_table_get_type ())
G_DECLARE_FINAL_TYPE (PlbTable, plb_table, PLB, TABLE, GObject)

/* @source must be static, or a part of @data. Takes @data, and keeps @capture alive. */
PlbTable *plb_table_new (const PlbTableSource *source, PlbCapture *capture, gpointer data, guint n_rows);

/* For the view, before anyone else sees the table. @summary is nullable. Returns: @self */
PlbTable *plb_table_take_summary (PlbTable *self, char *summary);
/* Returns: (nullable): a line for people on the table as a whole */
const char *plb_table_get_summary (PlbTable *self);
/* For the view that made the table. Returns: (transfer none) */
gconstpointer plb_table_get_data (PlbTable *self);
guint plb_table_get_n_columns (PlbTable *self);
guint plb_table_get_n_rows (PlbTable *self);
const PlbColumn *plb_table_get_column (PlbTable *self, guint column);
/* Whether people see the same columns in both, at the same indices. */
gboolean plb_table_looks_like (PlbTable *self, PlbTable *other);
/* Whether plb_table_read() blocks. */
gboolean plb_table_reads_capture (PlbTable *self);

/* Returns: (transfer full): the cells of @rows, in that order */
PlbTablePage *plb_table_read (PlbTable *self, const guint *rows, guint n_rows);
/* Blocks briefly. */
PlbPlace plb_table_locate (PlbTable *self, guint row);
/* Returns: a number that the same row has in this view's other tables of this capture */
guint64 plb_table_identify (PlbTable *self, guint row);

/* Returns: (transfer none): one cell for each column */
PlbCell *plb_table_page_get_row (PlbTablePage *self, guint index);
void plb_table_page_free (PlbTablePage *self);

/* Returns: (transfer full): the cell as people read it; "" when it is not set */
char *plb_cell_format (const PlbCell *self, PlbColumnType type);
/* Returns: 3, 6 or 9: the decimals that seconds need for times @step_ns apart to differ */
guint plb_time_decimals (gint64 step_ns);

/* Goes through any number of rows in little memory. It blocks, and belongs on the stack, under g_auto. */
typedef struct
{
  PlbTable *table;
  const GArray *rows;
  GCancellable *cancellable;
  PlbTablePage *page;
  guint page_start;
  guint next;
} PlbTableIter;

/* Borrows all three. @rows: (nullable) (element-type guint): NULL for every row, in the table's order */
PlbTableIter plb_table_iterate (PlbTable *self, const GArray *rows, GCancellable *cancellable);
/* Returns: (nullable): a row's cells, valid until the next call; NULL at the end, or once cancelled */
const PlbCell *plb_table_iter_next (PlbTableIter *self);
void plb_table_iter_clear (PlbTableIter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbTablePage, plb_table_page_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbTableIter, plb_table_iter_clear)
