#include "config.h"

#include "analysis/profile-tables.h"

#include <glib/gi18n.h>

#include "analysis/calls.h"
#include "analysis/cost-columns.h"
#include "analysis/profile-private.h"
#include "capture/numbering.h"

#define FUNCTION_COLUMN                                                                                      \
  {                                                                                                          \
    "function", N_ ("Function"), PLB_COLUMN_TEXT, .is_long = TRUE                                            \
  }
#define IMAGE_COLUMN                                                                                         \
  {                                                                                                          \
    "image", N_ ("Image"), PLB_COLUMN_TEXT, 12                                                               \
  }

static const PlbColumn function_columns[] = { FUNCTION_COLUMN, IMAGE_COLUMN, PLB_COST_COLUMNS };

static const PlbColumn path_columns[]
    = { { "path", N_ ("Call Path"), PLB_COLUMN_TEXT, .is_long = TRUE }, PLB_COST_COLUMNS };

static const PlbColumn line_columns[] = {
  { "file", N_ ("File"), PLB_COLUMN_TEXT, 30 },
  { "line", N_ ("Line"), PLB_COLUMN_INTEGER, 6 },
  FUNCTION_COLUMN,
  { "self", N_ ("Self"), PLB_COLUMN_INTEGER, 7 },
  { "self_weight", NULL, PLB_COLUMN_INTEGER },
  { "total_weight", NULL, PLB_COLUMN_INTEGER },
  { "weight_unit", NULL, PLB_COLUMN_TEXT },
  { "self_percent", N_ ("Self %"), PLB_COLUMN_REAL, 8 },
};

#define CALL_COLUMNS                                                                                         \
  IMAGE_COLUMN, { "total", N_ ("Total"), PLB_COLUMN_INTEGER, 7 },                                            \
      { "total_weight", NULL, PLB_COLUMN_INTEGER }, { "weight_unit", NULL, PLB_COLUMN_TEXT },                \
  {                                                                                                          \
    "total_percent", N_ ("Total %"), PLB_COLUMN_REAL, 8                                                      \
  }

static const PlbColumn caller_columns[]
    = { { "function", N_ ("Caller"), PLB_COLUMN_TEXT, .is_long = TRUE }, CALL_COLUMNS };
static const PlbColumn callee_columns[]
    = { { "function", N_ ("Callee"), PLB_COLUMN_TEXT, .is_long = TRUE }, CALL_COLUMNS };

/* Of a line, or of a call. */
typedef struct
{
  guint function;
  guint line;
  const char *file;
  PlbCost self;
  PlbCost total;
} Row;

typedef struct
{
  PlbProfile *profile;
  PlbCallTree *tree; /* for call paths */
  GArray *rows;      /* Row; for call paths guint, the nodes; NULL for all nodes or all functions */
} Data;

static void
data_free (gpointer data)
{
  Data *self = data;

  g_object_unref (self->profile);
  g_clear_object (&self->tree);
  g_clear_pointer (&self->rows, g_array_unref);
  g_free (self);
}

static guint
get_node (const Data *self, guint row)
{
  return self->rows != NULL ? g_array_index (self->rows, guint, row) : row + 1;
}

static guint
get_function (const Data *self, guint row)
{
  if (self->tree != NULL)
    return plb_call_tree_get (self->tree, get_node (self, row)).function;
  return self->rows != NULL ? g_array_index (self->rows, Row, row).function : row;
}

guint
plb_profile_table_get_function (PlbTable *table, guint row)
{
  return get_function (plb_table_get_data (table), row);
}

static PlbPlace
locate (gconstpointer data, PlbCapture *capture, guint row)
{
  return (PlbPlace){ 0 };
}

static guint64
identify (gconstpointer data, guint row)
{
  const Data *self = data;

  if (self->tree != NULL)
    {
      g_autofree char *path = plb_call_tree_dup_path (self->tree, get_node (self, row));

      return (guint64) strlen (path) << 32 | g_str_hash (path);
    }

  const PlbFunction *function = plb_profile_get_function (self->profile, get_function (self, row));
  guint line = self->rows != NULL ? g_array_index (self->rows, Row, row).line : 0;
  return (guint64) (g_str_hash (function->image != NULL ? function->image->path : "") + line) << 32
         | g_str_hash (function->name);
}

static PlbCell
count_cell (guint64 count)
{
  return (PlbCell){ TRUE, .integer = (gint64) count };
}

static PlbCell
unit_cell (const Data *self)
{
  return (PlbCell){ TRUE, .text = plb_profile_get_weight_unit (self->profile) };
}

static PlbCell
percent_cell (const Data *self, PlbCost cost)
{
  return (PlbCell){ TRUE, .real = plb_profile_get_percent (self->profile, cost), "%" };
}

static PlbCell
name_cell (const PlbFunction *function)
{
  return (PlbCell){ TRUE, .text = function->name };
}

static PlbCell
image_cell (const PlbFunction *function)
{
  return (PlbCell){ function->image != NULL, .text = function->image != NULL ? function->image->name : NULL };
}

void
plb_profile_fill_costs (PlbProfile *profile, PlbCost own, PlbCost total, PlbCell *out_cells)
{
  const Data *self = &(Data){ profile };
  const PlbCell cells[PLB_N_COST_COLUMNS]
      = { count_cell (own.samples),  count_cell (total.samples), count_cell (own.weight),
          count_cell (total.weight), unit_cell (self),           percent_cell (self, own),
          percent_cell (self, total) };

  memcpy (out_cells, cells, sizeof cells);
}

static void
read_functions (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  for (guint i = 0; i < page->n_rows; i++)
    {
      const PlbFunction *function = plb_profile_get_function (((const Data *) data)->profile, rows[i]);
      PlbCell *cells = plb_table_page_get_row (page, i);

      cells[0] = name_cell (function);
      cells[1] = image_cell (function);
      plb_profile_fill_costs (((const Data *) data)->profile, function->self, function->total, cells + 2);
    }
}

static void
read_paths (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  const Data *self = data;

  for (guint i = 0; i < page->n_rows; i++)
    {
      guint node = get_node (self, rows[i]);
      PlbCall call = plb_call_tree_get (self->tree, node);
      g_autofree char *path = plb_call_tree_dup_path (self->tree, node);
      g_autofree char *outline
          = g_strdup_printf ("%*s%s", (int) plb_call_tree_get_depth (self->tree, node) - 1, "",
                             plb_profile_get_function (self->profile, call.function)->name);
      PlbCell *cells = plb_table_page_get_row (page, i);

      cells[0] = (PlbCell){ TRUE, .text = g_string_chunk_insert (page->strings, path),
                            .title = g_string_chunk_insert (page->strings, outline) };
      plb_profile_fill_costs (self->profile, call.self, call.total, cells + 1);
    }
}

static void
read_lines (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  const Data *self = data;

  for (guint i = 0; i < page->n_rows; i++)
    {
      const Row *row = &g_array_index (self->rows, Row, rows[i]);
      const PlbCell cells[G_N_ELEMENTS (line_columns)] = {
        { *row->file != '\0', .text = row->file },
        { row->line != 0, .integer = row->line },
        name_cell (plb_profile_get_function (self->profile, row->function)),
        count_cell (row->self.samples),
        count_cell (row->self.weight),
        count_cell (row->total.weight),
        unit_cell (self),
        percent_cell (self, row->self),
      };

      memcpy (plb_table_page_get_row (page, i), cells, sizeof cells);
    }
}

static void
read_calls (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  const Data *self = data;

  for (guint i = 0; i < page->n_rows; i++)
    {
      const Row *row = &g_array_index (self->rows, Row, rows[i]);
      const PlbFunction *function = plb_profile_get_function (self->profile, row->function);
      const PlbCell cells[G_N_ELEMENTS (caller_columns)] = {
        name_cell (function),           image_cell (function), count_cell (row->total.samples),
        count_cell (row->total.weight), unit_cell (self),      percent_cell (self, row->total),
      };

      memcpy (plb_table_page_get_row (page, i), cells, sizeof cells);
    }
}

#define SOURCE(columns, read)                                                                                \
  {                                                                                                          \
    columns, G_N_ELEMENTS (columns), FALSE, read, locate, identify, data_free                                \
  }

/* Takes @data's rows. */
static PlbTable *
make_table (const PlbTableSource *source, Data data, guint n_rows)
{
  g_object_ref (data.profile);
  if (data.tree != NULL)
    g_object_ref (data.tree);
  return plb_table_new (source, data.profile->capture, g_memdup2 (&data, sizeof data), n_rows);
}

PlbTable *
plb_functions_table_new (PlbProfile *profile)
{
  static const PlbTableSource source = SOURCE (function_columns, read_functions);

  return make_table (&source, (Data){ profile }, plb_profile_get_n_functions (profile));
}

PlbTable *
plb_call_paths_table_new (PlbCallTree *tree, double min_percent)
{
  static const PlbTableSource source = SOURCE (path_columns, read_paths);
  Data data = { plb_call_tree_get_profile (tree), tree };

  if (min_percent <= 0)
    return make_table (&source, data, plb_call_tree_get_n_nodes (tree) - 1);

  data.rows = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint node = 1; node < plb_call_tree_get_n_nodes (tree); node++)
    {
      PlbCall call = plb_call_tree_get (tree, node);

      if (plb_profile_get_percent (data.profile, call.total) >= min_percent)
        g_array_append_val (data.rows, node);
      else
        node += call.n_descendants;
    }
  return make_table (&source, data, data.rows->len);
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  const Row *first = a;
  const Row *second = b;
  int order = plb_cost_compare (first->self, second->self);

  if (order == 0)
    order = plb_cost_compare (first->total, second->total);
  if (order == 0)
    order = PLB_COMPARE (first->function, second->function);
  if (order == 0)
    order = g_strcmp0 (first->file, second->file);
  return order != 0 ? order : PLB_COMPARE (first->line, second->line);
}

static guint
hash_line (gconstpointer row)
{
  return ((const Row *) row)->function * 8191 + ((const Row *) row)->line;
}

static gboolean
lines_equal (gconstpointer a, gconstpointer b)
{
  return compare_rows (a, b) == 0;
}

PlbTable *
plb_lines_table_new (PlbProfile *profile, GCancellable *cancellable)
{
  static const PlbTableSource source = SOURCE (line_columns, read_lines);
  const PlbSites *sites = &profile->sites;
  g_autoptr (GHashTable) numbers = g_hash_table_new_full (hash_line, lines_equal, g_free, NULL);
  g_autofree guint32 *keys = g_new0 (guint32, sites->steps->len + 1);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Row));

  for (guint i = 0; i < sites->steps->len; i++)
    {
      const PlbStep *step = &g_array_index (sites->steps, PlbStep, i);
      Row row = step->source != NULL ? (Row){ step->function, step->source->line, step->source->file }
                                     : (Row){ step->function, 0, "" };

      keys[i] = plb_number_item (numbers, rows, &row);
    }

  g_autofree PlbCost *totals = plb_profile_sum (profile, keys, rows->len, cancellable);
  for (guint i = 0; i < rows->len; i++)
    g_array_index (rows, Row, i).total = totals[i];
  for (guint i = 0; i < sites->sites->len; i++)
    {
      const PlbSite *site = &g_array_index (sites->sites, PlbSite, i);

      plb_cost_add (&g_array_index (rows, Row, keys[site->first_step + site->n_steps - 1]).self, site->self);
    }

  g_array_sort (rows, compare_rows);
  while (rows->len > 0 && g_array_index (rows, Row, rows->len - 1).self.samples == 0)
    g_array_set_size (rows, rows->len - 1);
  return make_table (&source, (Data){ profile, NULL, rows }, rows->len);
}

static PlbTable *
make_calls_table (PlbCallTree *tree, guint function, PlbDirection direction, GCancellable *cancellable)
{
  static const PlbTableSource sources[] = { [PLB_TOP_DOWN] = SOURCE (callee_columns, read_calls),
                                            [PLB_BOTTOM_UP] = SOURCE (caller_columns, read_calls) };
  PlbProfile *profile = plb_call_tree_get_profile (tree);
  g_autofree PlbCost *costs = plb_call_tree_sum_calls (tree, function, direction, cancellable);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Row));

  for (guint i = 0; i < plb_profile_get_n_functions (profile); i++)
    if (costs[i].samples > 0)
      g_array_append_vals (rows, &(Row){ i, .total = costs[i] }, 1);
  g_array_sort (rows, compare_rows);
  return make_table (&sources[direction], (Data){ profile, NULL, rows }, rows->len);
}

PlbTable *
plb_callers_table_new (PlbCallTree *tree, guint function, GCancellable *cancellable)
{
  return make_calls_table (tree, function, PLB_BOTTOM_UP, cancellable);
}

PlbTable *
plb_callees_table_new (PlbCallTree *tree, guint function, GCancellable *cancellable)
{
  return make_calls_table (tree, function, PLB_TOP_DOWN, cancellable);
}
