#include "config.h"

#include <math.h>

#include "analysis/frame-set.h"

static const PlbColumn columns[] = {
  { "metric", N_ ("Metric"), PLB_COLUMN_TEXT },
  { "value", N_ ("Value"), PLB_COLUMN_REAL, 14 },
};

typedef struct
{
  const char *name;
  double value;
  const char *unit; /* nullable */
} Metric;

static void
read_rows (gconstpointer data, PlbCapture *capture, const guint *rows, PlbTablePage *page)
{
  for (guint i = 0; i < page->n_rows; i++)
    {
      const Metric *metric = (const Metric *) data + rows[i];
      PlbCell *cells = plb_table_page_get_row (page, i);
      char digits[G_ASCII_DTOSTR_BUF_SIZE];

      cells[0] = (PlbCell){ TRUE, .text = metric->name };
      cells[1] = (PlbCell){ isfinite (metric->value), .real = metric->value, metric->unit };
      if (metric->unit == NULL)
        {
          g_snprintf (digits, sizeof digits, "%.*f", metric->value == floor (metric->value) ? 0 : 2,
                      metric->value);
          cells[1].title = g_string_chunk_insert (page->strings, digits);
        }
    }
}

static PlbPlace
locate (gconstpointer data, PlbCapture *capture, guint row)
{
  return (PlbPlace){ NULL };
}

static guint64
identify (gconstpointer data, guint row)
{
  return row;
}

static const PlbTableSource source
    = { columns, G_N_ELEMENTS (columns), FALSE, read_rows, locate, identify, g_free };

static PlbTable *
build (PlbCapture *capture, PlbRange range, GCancellable *cancellable)
{
  g_auto (PlbFrameSet) set = plb_frame_set_read (capture, range, cancellable);
  guint count = set.frames->len;
  const Metric metrics[] = {
    { "fps", set.fps },
    { "p50_ns", (double) set.p50_ns, "ns" },
    { "p95_ns", (double) set.p95_ns, "ns" },
    { "p99_ns", (double) set.p99_ns, "ns" },
    { "janks", set.n_janks },
    { "jank_percent", 100.0 * set.n_janks / MAX (count, 1), "%" },
    { "frames", count },
    { "over_budget", set.n_over_budget },
    { "mean_ns", (double) set.mean_ns, "ns" },
    { "max_ns", (double) set.worst.duration_ns, "ns" },
    { "budget_ns", (double) set.budget.refresh_ns, "ns" },
    { "budget_inferred", set.budget.is_inferred },
    { "lost_ns", (double) set.lost_ns, "ns" },
  };

  return plb_table_take_summary (plb_table_new (&source, capture, g_memdup2 (metrics, sizeof metrics),
                                                count > 0 ? G_N_ELEMENTS (metrics) : 0),
                                 plb_frame_set_describe (&set, capture));
}

const PlbView plb_frame_stats_view = {
  .name = "frame-stats",
  .title = N_ ("Frame Statistics"),
  .why_empty = PLB_WHY_NO_FRAMES,
  .none_in_range = PLB_NO_FRAME_IN_RANGE,
  .build = build,
  .has_rows = plb_capture_has_frames,
};
