#include "config.h"

#include "app/details/captions.h"

#include <glib/gi18n.h>

#include "catalog/units.h"

/* A range's ends are given to this fraction of its length. */
#define RANGE_STEPS 100

char *
plb_caption_range (const PlbRange *selection)
{
  if (selection == NULL)
    return g_strdup (_ ("Whole capture"));

  gint64 length_ns = selection->end_ns - selection->start_ns;
  int decimals = (int) plb_time_decimals (length_ns / RANGE_STEPS);
  g_autofree char *start = g_strdup_printf ("%.*f", decimals, (double) selection->start_ns / 1e9);
  g_autofree char *end = g_strdup_printf ("%.*f", decimals, (double) selection->end_ns / 1e9);
  g_autofree char *length = plb_format_duration (length_ns);

  /* Translators: two times in seconds, and the length between them: “12.800 to 13.280 s (480 ms)”. */
  return g_strdup_printf (_ ("%s to %s s (%s)"), start, end, length);
}

static gboolean
lacks_older_rows (const PlbListing *listing)
{
  return listing->query.max_newest > 0 && plb_table_get_n_rows (listing->table) >= listing->query.max_newest;
}

char *
plb_caption_count (const PlbListing *listing)
{
  guint n_rows = plb_table_get_n_rows (listing->table);
  guint n_shown = listing->rows->len;

  if (lacks_older_rows (listing) && n_shown < n_rows)
    return g_strdup_printf (_ ("%'u of the newest %'u rows"), n_shown, n_rows);
  if (lacks_older_rows (listing))
    return g_strdup_printf (_ ("Only the newest %'u rows while recording"), n_rows);
  if (n_shown < n_rows)
    return g_strdup_printf (ngettext ("%'u of %'u row", "%'u of %'u rows", n_rows), n_shown, n_rows);
  return g_strdup_printf (ngettext ("%'u row", "%'u rows", n_rows), n_rows);
}

char *
plb_caption_emptiness (const PlbListing *listing, gboolean is_live, char **out_reason)
{
  const PlbQuery *query = &listing->query;
  gboolean is_selection = query->range.start_ns != G_MININT64;

  if (plb_table_get_n_rows (listing->table) > 0)
    {
      *out_reason
          = g_strdup (lacks_older_rows (listing) ? _ ("To search older rows while recording, select a range.")
                      : is_selection             ? _ ("Only the selection was searched.")
                                                 : "");
      return g_strdup_printf (_ ("No Results for “%s”"), query->search);
    }
  if (is_selection && listing->has_rows_elsewhere)
    {
      *out_reason = g_strdup (_ (query->view->none_in_range));
      return g_strdup (_ ("Nothing in This Selection"));
    }
  *out_reason
      = g_strdup (is_live ? _ ("Rows appear here as they are recorded.") : _ (query->view->why_empty));
  return g_strdup (is_live ? _ ("Nothing So Far") : _ ("Nothing in This Capture"));
}
