#include "analysis/sites.h"

#include "capture/keys.h"
#include "capture/numbering.h"

/* A symbol table keeps each text once, so pointers can be compared. */
static guint
hash_function (gconstpointer data)
{
  return g_direct_hash (((const PlbFunction *) data)->name);
}

static gboolean
functions_equal (gconstpointer a, gconstpointer b)
{
  const PlbFunction *first = a;
  const PlbFunction *second = b;

  return first->image == second->image && first->name == second->name;
}

void
plb_sites_init (PlbSites *self, PlbCapture *capture)
{
  *self = (PlbSites){
    .sites = g_array_new (FALSE, FALSE, sizeof (PlbSite)),
    .steps = g_array_new (FALSE, FALSE, sizeof (PlbStep)),
    .functions = g_array_new (FALSE, FALSE, sizeof (PlbFunction)),
    .instructions = g_array_new (FALSE, FALSE, sizeof (PlbSymbol)),
    .capture = capture,
    .tables = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) plb_symbol_table_free),
    .strings = g_string_chunk_new (256),
    .site_numbers = g_hash_table_new_full (plb_frame_hash, plb_frame_equal, g_free, NULL),
    .linked_numbers = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL),
    .function_numbers = g_hash_table_new_full (hash_function, functions_equal, g_free, NULL),
  };
}

void
plb_sites_seal (PlbSites *self)
{
  g_clear_pointer (&self->site_numbers, g_hash_table_unref);
  g_clear_pointer (&self->linked_numbers, g_hash_table_unref);
  g_clear_pointer (&self->function_numbers, g_hash_table_unref);
}

void
plb_sites_clear (PlbSites *self)
{
  plb_sites_seal (self);
  g_array_unref (self->sites);
  g_array_unref (self->steps);
  g_array_unref (self->functions);
  g_array_unref (self->instructions);
  g_hash_table_unref (self->tables);
  g_string_chunk_free (self->strings);
}

static PlbSymbol
find_symbol (PlbSites *self, PlbFrame frame)
{
  PlbSymbol symbol = { frame.offset };

  if (frame.image == NULL)
    return symbol;

  PlbSymbolTable *table = g_hash_table_lookup (self->tables, frame.image);
  if (table == NULL)
    {
      table = plb_capture_read_symbols (self->capture, frame.image);
      g_hash_table_insert (self->tables, (gpointer) frame.image, table);
    }
  plb_symbol_table_find (table, frame.offset, &symbol);
  return symbol;
}

static const char *
name_the_nameless (PlbSites *self, PlbFrame frame)
{
  if (frame.image == NULL)
    return frame.offset == PLB_FRAME_CUT_OFF       ? PLB_CUT_OFF_FUNCTION
           : frame.offset == PLB_FRAME_NOT_UNWOUND ? PLB_NOT_UNWOUND_FUNCTION
                                                   : PLB_UNKNOWN_FUNCTION;
  if (frame.image->name[0] == '[')
    return frame.image->name;

  g_autofree char *name = g_strconcat ("[", frame.image->name, "]", NULL);
  return g_string_chunk_insert_const (self->strings, name);
}

static void
add_step (PlbSites *self, PlbFunction function, const PlbSourceFrame *source)
{
  PlbStep step = { plb_number_item (self->function_numbers, self->functions, &function),
                   self->instructions->len - 1, source };

  g_array_index (self->functions, PlbFunction, step.function).is_inlined &= function.is_inlined;
  g_array_append_val (self->steps, step);
}

/* Ends a site whose steps were added from @first_step on. Returns: its number plus 1 */
static gpointer
add_site (PlbSites *self, guint32 first_step)
{
  PlbSite site = { first_step, self->steps->len - first_step };

  return GUINT_TO_POINTER (g_array_append_val (self->sites, site)->len);
}

static guint32
find_plain (PlbSites *self, PlbFrame frame)
{
  gpointer number = g_hash_table_lookup (self->site_numbers, &frame);

  if (number == NULL)
    {
      PlbSymbol symbol = find_symbol (self, frame);
      guint32 first_step = self->steps->len;

      g_array_append_val (self->instructions, symbol);
      if (symbol.n_frames == 0)
        add_step (self, (PlbFunction){ name_the_nameless (self, frame), frame.image }, NULL);
      for (guint i = symbol.n_frames; i-- > 0;)
        add_step (self,
                  (PlbFunction){ symbol.frames[i].function, frame.image, TRUE, i + 1 < symbol.n_frames },
                  &symbol.frames[i]);
      number = add_site (self, first_step);
      g_hash_table_insert (self->site_numbers, g_memdup2 (&frame, sizeof frame), number);
    }
  return GPOINTER_TO_UINT (number) - 1;
}

/* While a function has not saved its return address, the chain of frame pointers skips its caller,
 * which only the link register then knows. Otherwise that register holds what is left from the last call. */
static gboolean
is_link_the_caller (PlbSites *self, const PlbBlockFrame *frame)
{
  PlbSymbol own = find_symbol (self, frame->frame);

  if (own.return_place != PLB_RETURN_UNKNOWN)
    return own.return_place == PLB_RETURN_IN_LINK_REGISTER;
  if (frame->link_is_caller)
    return FALSE;
  return frame->link.image != frame->frame.image
         || (own.size != 0 && frame->link.offset - own.start >= own.size);
}

static void
copy_steps (PlbSites *self, guint32 number)
{
  PlbSite site = g_array_index (self->sites, PlbSite, number);

  for (guint i = 0; i < site.n_steps; i++)
    {
      PlbStep step = plb_sites_get_steps (self, &site)[i];

      g_array_append_val (self->steps, step);
    }
}

guint32
plb_sites_find (PlbSites *self, const PlbBlockFrame *frame)
{
  guint32 own = find_plain (self, frame->frame);

  if (frame->link.image == NULL || !is_link_the_caller (self, frame))
    return own;

  guint32 caller = find_plain (self, frame->link);
  guint64 key = (guint64) caller << 32 | own;
  gpointer number = g_hash_table_lookup (self->linked_numbers, &key);

  if (number == NULL)
    {
      guint32 first_step = self->steps->len;

      copy_steps (self, caller);
      copy_steps (self, own);
      number = add_site (self, first_step);
      g_hash_table_insert (self->linked_numbers, g_memdup2 (&key, sizeof key), number);
    }
  return GPOINTER_TO_UINT (number) - 1;
}
