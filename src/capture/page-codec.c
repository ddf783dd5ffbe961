#include "capture/page-codec.h"

#include <string.h>

/* More than a writer ever puts in a page; it bounds what a reader allocates. */
#define MAX_ROWS 8192
#define MAX_LEVEL 255
#define LARGEST_EXACT 9007199254740992.0
#define IS_OPEN 0x80

enum
{
  NUMBERS_WHOLE,
  NUMBERS_DOUBLE,
};

/* A field of each element of an array. */
#define COLUMN(array, type, field) &g_array_index (array, type, 0).field, sizeof (type), (array)->len
#define NUMBER_AT(first, stride, index) (*(double *) ((char *) (first) + (stride) * (index)))

static void
put_numbers (PlbBuffer *out, const double *first, gsize stride, guint count)
{
  gboolean are_whole = TRUE;
  gint64 last = 0;

  for (guint i = 0; i < count && are_whole; i++)
    {
      double value = NUMBER_AT (first, stride, i);

      are_whole = isnan (value) || (fabs (value) <= LARGEST_EXACT && value == trunc (value));
    }
  plb_buffer_put_varint (out, are_whole ? NUMBERS_WHOLE : NUMBERS_DOUBLE);

  for (guint i = 0; i < count; i++)
    {
      double value = NUMBER_AT (first, stride, i);

      if (!are_whole)
        plb_buffer_put_double (out, value);
      else if (isnan (value))
        plb_buffer_put_signed (out, G_MININT64);
      else
        {
          plb_buffer_put_signed (out, (gint64) value - last);
          last = (gint64) value;
        }
    }
}

static void
get_numbers (PlbCursor *in, double *first, gsize stride, guint count)
{
  gboolean are_whole = plb_cursor_varint (in) == NUMBERS_WHOLE;
  gint64 last = 0;

  for (guint i = 0; i < count; i++)
    if (!are_whole)
      NUMBER_AT (first, stride, i) = plb_cursor_double (in);
    else
      {
        gint64 step = plb_cursor_signed (in);

        NUMBER_AT (first, stride, i)
            = step == G_MININT64 ? NAN : (double) (last = plb_wrapping_add (last, step));
      }
}

static guint
get_count (PlbCursor *in, guint most)
{
  guint64 count = plb_cursor_varint (in);

  if (count > most)
    plb_cursor_fail (in);
  return in->failed ? 0 : (guint) count;
}

static gint64
get_length (PlbCursor *in)
{
  guint64 length = plb_cursor_varint (in);

  return (gint64) MIN (length, 2 * (guint64) PLB_TIME_LIMIT);
}

/* A name is spelt out where it first appears, and is a number after that. */
static void
put_name (PlbBuffer *out, GHashTable *numbers, const char *name)
{
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (numbers, name));

  plb_buffer_put_varint (out, number);
  if (number == 0)
    {
      plb_buffer_put_varint (out, strlen (name));
      plb_buffer_put (out, name, strlen (name));
      g_hash_table_insert (numbers, (char *) name, GUINT_TO_POINTER (g_hash_table_size (numbers) + 1));
    }
}

typedef struct
{
  const char *text;
  guint32 hash;
} Name;

static Name
get_name (PlbCursor *in, PlbPage *page, GArray *names)
{
  guint number = get_count (in, names->len);

  if (number > 0)
    return g_array_index (names, Name, number - 1);

  PlbCursor text = plb_cursor_block (in);
  Name name = { "" };

  if (text.left > 0 && g_utf8_validate_len ((const char *) text.at, text.left, NULL))
    {
      if (page->names == NULL)
        page->names = g_string_chunk_new (512);
      name.text = g_string_chunk_insert_len (page->names, (const char *) text.at, (gssize) text.left);
      page->names_size += text.left + 16;
    }
  name.hash = g_str_hash (name.text);
  g_array_append_val (names, name);
  return name;
}

#define FOR_EACH(node, array)                                                                                \
  for (PlbNode *node = (PlbNode *) (array)->data, *end = node + (array)->len; node < end; node++)

static void
put_nodes (PlbBuffer *out, PlbPageKind kind, const GArray *nodes, GHashTable *names)
{
  gint64 last_ns = 0;
  guint64 last_number = 0;

  FOR_EACH (node, nodes)
    {
      plb_buffer_put_signed (out, node->start_ns - last_ns);
      last_ns = node->end_ns;
    }
  FOR_EACH (node, nodes)
    plb_buffer_put_varint (out, (guint64) (node->end_ns - node->start_ns));
  FOR_EACH (node, nodes)
    plb_buffer_put_signed (out, node->end_ns - node->start_ns - node->covered_ns);
  FOR_EACH (node, nodes)
    plb_buffer_put_varint (out, node->count);

  if (kind != PLB_PAGE_EVENTS)
    {
      put_numbers (out, COLUMN (nodes, PlbNode, min));
      put_numbers (out, COLUMN (nodes, PlbNode, max));
      put_numbers (out, COLUMN (nodes, PlbNode, sum));
      return;
    }

  FOR_EACH (node, nodes)
    plb_buffer_put_varint (out, node->count > 1 ? (guint64) node->longest_ns : 0);
  FOR_EACH (node, nodes)
    {
      plb_buffer_put_signed (out, (gint64) (node->number - last_number));
      last_number = node->number;
    }
  FOR_EACH (node, nodes)
    plb_buffer_put_varint (out, node->level | (node->is_open ? IS_OPEN : 0));
  FOR_EACH (node, nodes)
    put_name (out, names, node->name);
}

static void
get_nodes (PlbCursor *in, PlbPage *page, GArray *nodes, GArray *names)
{
  gint64 last_ns = 0;
  guint64 last_number = 0;

  FOR_EACH (node, nodes)
    *node = (PlbNode){ .start_ns = plb_cursor_signed (in) };
  FOR_EACH (node, nodes)
    {
      /* A counter's nodes follow on from one another. */
      if (page->kind != PLB_PAGE_EVENTS && (char *) node != nodes->data && node->start_ns != 0)
        plb_cursor_fail (in);
      node->start_ns = plb_clamp_time (plb_wrapping_add (last_ns, node->start_ns));
      node->end_ns = last_ns = plb_clamp_time (node->start_ns + get_length (in));
    }
  FOR_EACH (node, nodes)
    {
      gint64 covered_ns = plb_wrapping_sub (node->end_ns - node->start_ns, plb_cursor_signed (in));

      node->covered_ns = CLAMP (covered_ns, 0, 2 * PLB_TIME_LIMIT);
    }
  FOR_EACH (node, nodes)
    node->count = plb_cursor_varint (in);

  if (page->kind != PLB_PAGE_EVENTS)
    {
      get_numbers (in, COLUMN (nodes, PlbNode, min));
      get_numbers (in, COLUMN (nodes, PlbNode, max));
      get_numbers (in, COLUMN (nodes, PlbNode, sum));
      return;
    }

  FOR_EACH (node, nodes)
    {
      gint64 longest_ns = get_length (in);

      node->longest_ns = node->count > 1 ? longest_ns : node->end_ns - node->start_ns;
    }
  FOR_EACH (node, nodes)
    node->number = last_number += (guint64) plb_cursor_signed (in);
  FOR_EACH (node, nodes)
    {
      guint flags = get_count (in, G_MAXUINT8);

      node->level = MIN (flags & ~IS_OPEN, PLB_LOG_FATAL);
      node->is_open = (flags & IS_OPEN) != 0;
    }
  FOR_EACH (node, nodes)
    {
      Name name = get_name (in, page, names);

      node->name = name.text;
      node->name_hash = name.hash;
    }
}

static void
put_branch (PlbBuffer *out, const PlbPage *page, GHashTable *names)
{
  plb_buffer_put_varint (out, page->n_children);
  for (guint i = 0; i < page->n_children; i++)
    {
      plb_buffer_put_varint (out, page->children[i].ref);
      plb_buffer_put_varint (out, page->children[i].n_nodes);
    }
  put_nodes (out, page->kind, page->nodes, names);

  plb_buffer_put_varint (out, page->totals != NULL ? page->totals->len : 0);
  for (guint i = 0; page->totals != NULL && i < page->totals->len; i++)
    {
      const PlbTotal *total = &g_array_index (page->totals, PlbTotal, i);

      put_name (out, names, total->name);
      plb_buffer_put_varint (out, total->count);
      plb_buffer_put_varint (out, (guint64) total->total_ns);
      plb_buffer_put_varint (out, (guint64) total->min_ns);
      plb_buffer_put_varint (out, (guint64) total->max_ns);
      plb_buffer_put_signed (out, total->longest_start_ns);
    }
}

static gboolean
get_branch (PlbCursor *in, PlbPage *page, GArray *names)
{
  guint n_nodes = 0;

  page->n_children = get_count (in, PLB_PAGE_FANOUT);
  for (PlbChild *child = page->children; child < page->children + page->n_children; child++)
    {
      child->ref = plb_cursor_varint (in);
      child->first = n_nodes;
      n_nodes += child->n_nodes = get_count (in, MAX_ROWS);
      if (child->n_nodes == 0)
        return FALSE;
    }
  if (n_nodes == 0)
    return FALSE;
  get_nodes (in, page, g_array_set_size (page->nodes, n_nodes), names);
  plb_page_describe_children (page);

  for (guint left = get_count (in, MAX_ROWS); left > 0; left--)
    {
      PlbTotal total = { .name = get_name (in, page, names).text };

      total.count = plb_cursor_varint (in);
      total.total_ns = get_length (in);
      total.min_ns = get_length (in);
      total.max_ns = get_length (in);
      total.longest_start_ns = plb_clamp_time (plb_cursor_signed (in));
      if (page->totals == NULL)
        page->totals = g_array_sized_new (FALSE, FALSE, sizeof (PlbTotal), left);
      g_array_append_val (page->totals, total);
    }
  return TRUE;
}

static void
put_points (PlbBuffer *out, const GArray *points, const PlbPointSource *source)
{
  const PlbCounterPoint *point = (const PlbCounterPoint *) points->data;
  guint n_chunks = source != NULL ? source->n_chunks : 0;
  gint64 last_step_ns = 0;

  plb_buffer_put_varint (out, points->len);
  plb_buffer_put_signed (out, point->time_ns);
  plb_buffer_put_varint (out, n_chunks);
  if (n_chunks > 0)
    {
      plb_buffer_put_varint (out, source->track);
      for (guint i = 0; i < n_chunks; i++)
        plb_buffer_put_varint (out, source->chunks[i] - (i > 0 ? source->chunks[i - 1] : 0));
      return;
    }

  for (guint i = 1; i < points->len; i++)
    {
      gint64 step_ns = point[i].time_ns - point[i - 1].time_ns;

      plb_buffer_put_signed (out, step_ns - last_step_ns);
      last_step_ns = step_ns;
    }
  put_numbers (out, COLUMN (points, PlbCounterPoint, value));
}

typedef struct
{
  PlbCounterPoint *next;
  PlbCounterPoint *end;
  gint64 from_ns;
} Gathering;

static void
gather (const PlbSeriesView *series, void *user_data)
{
  Gathering self = *(Gathering *) user_data;

  for (const PlbPoint *each = series->points, *end = each + series->n_points;
       each < end && self.next < self.end; each++)
    {
      PlbCounterPoint point = plb_convert_point (each);

      if (point.time_ns >= self.from_ns)
        {
          *self.next++ = point;
          self.from_ns = point.time_ns + 1;
        }
    }
  *(Gathering *) user_data = self;
}

static gboolean
get_points (PlbCursor *in, GArray *points, PlbStore *store)
{
  g_array_set_size (points, get_count (in, MAX_ROWS));

  PlbCounterPoint *point = (PlbCounterPoint *) points->data;
  gint64 first_ns = plb_clamp_time (plb_cursor_signed (in));
  guint n_chunks = get_count (in, MAX_ROWS);
  gint64 step_ns = 0;

  if (points->len == 0)
    return FALSE;
  if (n_chunks > 0)
    {
      Gathering gathering = { point, point + points->len, first_ns };
      guint32 track = (guint32) plb_cursor_varint (in);

      for (PlbRef ref = 0; n_chunks > 0; n_chunks--)
        {
          g_autoptr (GBytes) chunk = plb_store_get (store, ref += plb_cursor_varint (in), PLB_CHUNK_COUNTERS);

          if (chunk == NULL)
            return FALSE;
          plb_counters_decode_track (g_bytes_get_data (chunk, NULL), g_bytes_get_size (chunk), track, gather,
                                     &gathering);
        }
      return gathering.next == gathering.end && point->time_ns == first_ns;
    }

  point->time_ns = first_ns;
  for (guint i = 1; i < points->len; i++)
    {
      step_ns = plb_wrapping_add (step_ns, plb_cursor_signed (in));
      if (step_ns <= 0 || step_ns > PLB_TIME_LIMIT - point[i - 1].time_ns)
        return FALSE;
      point[i].time_ns = point[i - 1].time_ns + step_ns;
    }
  get_numbers (in, COLUMN (points, PlbCounterPoint, value));
  return TRUE;
}

void
plb_page_encode (const PlbPage *page, const PlbPointSource *source, PlbBuffer *out)
{
  g_autoptr (GHashTable) names = g_hash_table_new (NULL, NULL);

  plb_buffer_put_varint (out, page->kind);
  plb_buffer_put_varint (out, page->level);
  if (page->level > 0)
    put_branch (out, page, names);
  else if (page->points != NULL)
    put_points (out, page->points, source);
  else
    {
      plb_buffer_put_varint (out, page->events->len);
      put_nodes (out, page->kind, page->events, names);
    }
}

PlbPage *
plb_page_decode (GBytes *payload, PlbPageKind kind, PlbStore *store)
{
  PlbCursor in = plb_cursor_over (g_bytes_get_data (payload, NULL), g_bytes_get_size (payload));

  if (plb_cursor_varint (&in) != kind)
    return NULL;

  g_autoptr (PlbPage) page = plb_page_new (kind, get_count (&in, MAX_LEVEL));
  g_autoptr (GArray) names = g_array_new (FALSE, FALSE, sizeof (Name));
  gboolean ok;

  if (page->level > 0)
    ok = get_branch (&in, page, names);
  else if (page->points != NULL)
    ok = get_points (&in, page->points, store);
  else if ((ok = g_array_set_size (page->events, get_count (&in, MAX_ROWS))->len > 0))
    get_nodes (&in, page, page->events, names);

  return ok && !in.failed ? g_steal_pointer (&page) : NULL;
}
