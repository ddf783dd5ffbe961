#include "app/details/page-cache.h"

#define PAGE_ROWS 64
/* GTK keeps widgets for 200 rows, and for a few that have the focus or were chosen. */
#define MAX_PAGES 16
/* Rows that come within this are drawn in the frame that asked for them, so dragging the scroll bar does not
 * show blanks. */
#define PATIENCE_US 6000

typedef struct
{
  guint number;
  PlbTablePage *page;
} Slot;

struct _PlbPageCache
{
  GObject parent_instance;

  PlbTable *table;
  GArray *rows;
  Slot slots[MAX_PAGES]; /* the last used first */
  GTask *reading;        /* nullable, and not owned */
};

G_DEFINE_FINAL_TYPE (PlbPageCache, plb_page_cache, G_TYPE_OBJECT)

static guint loaded_signal;

typedef struct
{
  guint number;
  GAsyncQueue *result;
} Reading;

static PlbTablePage *
read_page (PlbPageCache *self, guint number)
{
  guint first = number * PAGE_ROWS;

  return plb_table_read (self->table, &g_array_index (self->rows, guint, first),
                         MIN (PAGE_ROWS, self->rows->len - first));
}

static void
put_first (PlbPageCache *self, guint index, Slot slot)
{
  memmove (&self->slots[1], &self->slots[0], index * sizeof (Slot));
  self->slots[0] = slot;
}

static void
add_page (PlbPageCache *self, guint number, PlbTablePage *page)
{
  g_clear_pointer (&self->slots[MAX_PAGES - 1].page, plb_table_page_free);
  put_first (self, MAX_PAGES - 1, (Slot){ number, page });
}

static gboolean
find_page (PlbPageCache *self, guint number)
{
  for (guint i = 0; i < MAX_PAGES && self->slots[i].page != NULL; i++)
    if (self->slots[i].number == number)
      {
        put_first (self, i, self->slots[i]);
        return TRUE;
      }
  return FALSE;
}

static void
free_reading (gpointer data)
{
  g_async_queue_unref (((Reading *) data)->result);
  g_free (data);
}

static void
read_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Reading *reading = task_data;

  g_async_queue_push (reading->result, read_page (source, reading->number));
  g_task_return_boolean (task, TRUE);
}

static gboolean
take_result (PlbPageCache *self, guint64 timeout_us)
{
  Reading *reading = g_task_get_task_data (self->reading);
  PlbTablePage *page = g_async_queue_timeout_pop (reading->result, timeout_us);

  if (page == NULL)
    return FALSE;
  add_page (self, reading->number, page);
  self->reading = NULL;
  return TRUE;
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer unused)
{
  PlbPageCache *self = PLB_PAGE_CACHE (source);

  if (self->reading == G_TASK (result) && take_result (self, 0))
    g_signal_emit (self, loaded_signal, 0);
}

/* One page at a time, so that those which a fast scroll has passed are never read. */
static gboolean
fetch_page (PlbPageCache *self, guint number)
{
  if (!plb_table_reads_capture (self->table))
    {
      add_page (self, number, read_page (self, number));
      return TRUE;
    }
  if (self->reading != NULL)
    return FALSE;

  g_autoptr (GTask) task = g_task_new (self, NULL, on_read, NULL);
  Reading reading = { number, g_async_queue_new_full ((GDestroyNotify) plb_table_page_free) };

  g_task_set_task_data (task, g_memdup2 (&reading, sizeof reading), free_reading);
  self->reading = task;
  g_task_run_in_thread (task, read_in_thread);
  return take_result (self, PATIENCE_US);
}

const PlbCell *
plb_page_cache_peek (PlbPageCache *self, guint position)
{
  guint number = position / PAGE_ROWS;

  if (position >= self->rows->len || !(find_page (self, number) || fetch_page (self, number)))
    return NULL;
  return plb_table_page_get_row (self->slots[0].page, position % PAGE_ROWS);
}

void
plb_page_cache_warm (PlbPageCache *self, guint position)
{
  guint middle = MIN (position, self->rows->len) / PAGE_ROWS;

  for (guint number = middle - MIN (middle, 2); number <= middle + 3 && number * PAGE_ROWS < self->rows->len;
       number++)
    if (!find_page (self, number))
      add_page (self, number, read_page (self, number));
}

static void
plb_page_cache_finalize (GObject *object)
{
  PlbPageCache *self = PLB_PAGE_CACHE (object);

  for (guint i = 0; i < MAX_PAGES; i++)
    g_clear_pointer (&self->slots[i].page, plb_table_page_free);
  g_array_unref (self->rows);
  g_object_unref (self->table);
  G_OBJECT_CLASS (plb_page_cache_parent_class)->finalize (object);
}

static void
plb_page_cache_class_init (PlbPageCacheClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_page_cache_finalize;
  loaded_signal
      = g_signal_new ("loaded", PLB_TYPE_PAGE_CACHE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
plb_page_cache_init (PlbPageCache *self)
{
}

PlbPageCache *
plb_page_cache_new (PlbTable *table, GArray *rows)
{
  PlbPageCache *self = g_object_new (PLB_TYPE_PAGE_CACHE, NULL);

  self->table = g_object_ref (table);
  self->rows = g_array_ref (rows);
  return self;
}
