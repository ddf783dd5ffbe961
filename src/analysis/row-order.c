#include "analysis/row-order.h"

#include "analysis/sorting.h"

/* The most text that a sort holds at a time. */
#define KEY_BUDGET_BYTES (24 << 20)
#define MAX_KEY_WIDTH 256
#define HEAD_BYTES 8

/* Returns: @text in one case, valid until @scratch is next used */
static const char *
fold (const char *text, GString *scratch)
{
  guchar all_bits = 0;

  g_string_assign (scratch, text);
  for (char *at = scratch->str; *at != '\0'; at++)
    {
      all_bits |= (guchar) *at;
      if (*at >= 'A' && *at <= 'Z')
        *at += 'a' - 'A';
    }
  if (all_bits >= 0x80)
    {
      g_autofree char *folded = g_utf8_casefold (text, -1);

      g_string_assign (scratch, folded);
    }
  return scratch->str;
}

typedef struct
{
  const char *folded;
  gboolean may_be_number;
  GString *scratch;
} Search;

static gboolean
text_matches (const Search *search, const char *text)
{
  return text != NULL && strstr (fold (text, search->scratch), search->folded) != NULL;
}

/* Formatting is most of a search's cost, and a lone slice's total, minimum and maximum are one number. */
static gboolean
repeats_previous (PlbTable *table, const PlbCell *cells, guint column)
{
  return column > 0 && cells[column].unit != NULL && cells[column].unit == cells[column - 1].unit
         && cells[column - 1].is_set && cells[column].integer == cells[column - 1].integer
         && cells[column].per_second == cells[column - 1].per_second
         && plb_table_get_column (table, column - 1)->title != NULL;
}

static gboolean
cell_matches (const Search *search, const PlbColumn *column, const PlbCell *cell)
{
  if (column->title == NULL || !cell->is_set)
    return FALSE;
  if (column->type == PLB_COLUMN_TEXT)
    return text_matches (search, cell->text) || text_matches (search, cell->title);

  g_autofree char *number = search->may_be_number ? plb_cell_format (cell, column->type) : NULL;
  return text_matches (search, number);
}

GArray *
plb_rows_search (PlbTable *table, const char *text, GCancellable *cancellable)
{
  g_autofree char *folded = g_strstrip (g_utf8_casefold (text, -1));
  g_autoptr (GString) scratch = g_string_new (NULL);
  g_auto (PlbTableIter) iter = plb_table_iterate (table, NULL, cancellable);
  const Search search = { folded, g_ascii_isdigit (folded[strspn (folded, "-.,")]), scratch };
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint));
  const PlbCell *cells;

  if (folded[0] == '\0')
    {
      g_array_set_size (rows, plb_table_get_n_rows (table));
      for (guint row = 0; row < rows->len; row++)
        g_array_index (rows, guint, row) = row;
      return rows;
    }

  for (guint row = 0; (cells = plb_table_iter_next (&iter)) != NULL; row++)
    for (guint column = 0; column < plb_table_get_n_columns (table); column++)
      if (!repeats_previous (table, cells, column)
          && cell_matches (&search, plb_table_get_column (table, column), &cells[column]))
        {
          g_array_append_val (rows, row);
          break;
        }
  return rows;
}

/* Every cell has a key: bytes that sort as the cell should. A million lines' keys are too much to hold, so
 * each pass reads the next few bytes of them, for just the rows that are still tied. */

typedef struct
{
  guint64 head; /* the pass's first bytes, which settle most comparisons without a look at the rest */
  guint rank;   /* where the rows that it is tied with begin */
  guint index;  /* among the pass's rows */
} Entry;

typedef struct
{
  PlbTable *table;
  PlbSort sort;
  GCancellable *cancellable;
  GString *key;
  GString *scratch;
  guint *sorted;

  /* The rows that are still tied, in the table's order, and their ranks. */
  GArray *rows;
  GArray *ranks;
  gsize offset;
  gsize tail_width;
  guint8 *tails;
  guint8 *goes_on; /* for each row, whether its key is longer */
} Sorter;

/* A run of digits goes by its length first, so that 9 comes before 10. */
static void
append_text_key (GString *key, const char *folded)
{
  while (*folded != '\0')
    {
      gsize length = strcspn (folded, "0123456789");

      if (length == 0)
        {
          while (folded[0] == '0' && g_ascii_isdigit (folded[1]))
            folded++;
          length = strspn (folded, "0123456789");
          g_string_append_c (key, '0');
          g_string_append_c (key, (char) MIN (length, 127));
        }
      g_string_append_len (key, folded, (gssize) length);
      folded += length;
    }
  g_string_append_c (key, '\0');
}

static void
append_number_key (GString *key, const PlbCell *cell, PlbColumnType type)
{
  const guint64 sign = G_GUINT64_CONSTANT (1) << 63;
  union
  {
    double real;
    guint64 bits;
  } number;

  if (type == PLB_COLUMN_INTEGER)
    number.bits = (guint64) cell->integer ^ sign;
  else
    {
      number.real = cell->real + 0.0;
      number.bits = number.bits & sign ? ~number.bits : number.bits | sign;
    }
  number.bits = GUINT64_TO_BE (number.bits);
  g_string_append_len (key, (const char *) &number.bits, sizeof number.bits);
}

static void
make_key (Sorter *self, const PlbCell *cell)
{
  PlbColumnType type = plb_table_get_column (self->table, self->sort.column)->type;
  GString *key = g_string_truncate (self->key, 0);

  g_string_append_c (key, !cell->is_set);
  if (cell->is_set && type == PLB_COLUMN_TEXT)
    {
      g_string_append_c (key, (char) cell->rank);
      append_text_key (key, fold (cell->title != NULL ? cell->title : cell->text, self->scratch));
    }
  else if (cell->is_set)
    append_number_key (key, cell, type);

  for (gsize i = 1; self->sort.descending && i < key->len; i++)
    key->str[i] = (char) ~key->str[i];
}

static GArray *
read_entries (Sorter *self)
{
  g_auto (PlbTableIter) iter = plb_table_iterate (self->table, self->rows, self->cancellable);
  GArray *entries = g_array_sized_new (FALSE, FALSE, sizeof (Entry), self->rows->len);
  gsize width = HEAD_BYTES + self->tail_width;
  const PlbCell *cells;

  for (guint i = 0; (cells = plb_table_iter_next (&iter)) != NULL; i++)
    {
      guint8 part[MAX_KEY_WIDTH];
      Entry entry = { 0, g_array_index (self->ranks, guint, i), i };

      make_key (self, &cells[self->sort.column]);
      memset (part, 0, width);
      if (self->key->len > self->offset)
        memcpy (part, self->key->str + self->offset, MIN (self->key->len - self->offset, width));
      memcpy (&entry.head, part, HEAD_BYTES);
      entry.head = GUINT64_FROM_BE (entry.head);
      memcpy (self->tails + i * self->tail_width, part + HEAD_BYTES, self->tail_width);
      self->goes_on[i] = self->key->len > self->offset + width;
      g_array_append_val (entries, entry);
    }
  return entries;
}

static int
compare_entries (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const Sorter *self = user_data;
  const Entry *first = a;
  const Entry *second = b;

  if (first->rank != second->rank)
    return PLB_COMPARE (first->rank, second->rank);
  if (first->head != second->head)
    return PLB_COMPARE (first->head, second->head);
  return memcmp (self->tails + first->index * self->tail_width,
                 self->tails + second->index * self->tail_width, self->tail_width);
}

/* Puts each row in its place so far, and clears goes_on for those that are no longer tied. */
static void
place_entries (Sorter *self, const Entry *entries, guint n_entries)
{
  guint position = 0;
  guint rank = 0;

  for (guint i = 0; i < n_entries; i++)
    {
      gboolean ties_previous = i > 0 && compare_entries (&entries[i - 1], &entries[i], self) == 0;
      guint index = entries[i].index;

      position = i > 0 && entries[i - 1].rank == entries[i].rank ? position + 1 : entries[i].rank;
      rank = ties_previous ? rank : position;
      self->sorted[position] = g_array_index (self->rows, guint, index);
      g_array_index (self->ranks, guint, index) = rank;
      if (self->goes_on[index] && !ties_previous)
        self->goes_on[index] = i + 1 < n_entries && compare_entries (&entries[i], &entries[i + 1], self) == 0;
    }
}

static void
run_pass (Sorter *self)
{
  gboolean is_text = plb_table_get_column (self->table, self->sort.column)->type == PLB_COLUMN_TEXT;
  gsize tail_width = is_text ? CLAMP (KEY_BUDGET_BYTES / self->rows->len, 8, MAX_KEY_WIDTH - HEAD_BYTES) : 1;
  g_autofree guint8 *tails = g_malloc_n (self->rows->len, tail_width);
  g_autofree guint8 *goes_on = g_malloc0 (self->rows->len);
  g_autoptr (GArray) entries = NULL;
  guint n_tied = 0;

  self->tail_width = tail_width;
  self->tails = tails;
  self->goes_on = goes_on;
  entries = read_entries (self);
  plb_array_sort (entries, compare_entries, self, self->cancellable);
  if (g_cancellable_is_cancelled (self->cancellable))
    return;

  place_entries (self, (const Entry *) (gpointer) entries->data, entries->len);
  for (guint i = 0; i < self->rows->len; i++)
    if (goes_on[i])
      {
        g_array_index (self->rows, guint, n_tied) = g_array_index (self->rows, guint, i);
        g_array_index (self->ranks, guint, n_tied++) = g_array_index (self->ranks, guint, i);
      }
  g_array_set_size (self->rows, n_tied);
  self->offset += HEAD_BYTES + tail_width;
}

void
plb_rows_sort (PlbTable *table, GArray *rows, PlbSort sort, GCancellable *cancellable)
{
  if (sort.column < 0 || rows->len < 2)
    return;

  g_autoptr (GString) key = g_string_new (NULL);
  g_autoptr (GString) scratch = g_string_new (NULL);
  g_autoptr (GArray) tied = g_array_copy (rows);
  g_autoptr (GArray) ranks = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint)), rows->len);
  Sorter sorter = { table, sort, cancellable, key, scratch, (guint *) (gpointer) rows->data, tied, ranks };

  while (tied->len > 0 && !g_cancellable_is_cancelled (cancellable))
    run_pass (&sorter);
}
