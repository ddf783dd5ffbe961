#include "config.h"

#include "app/details/profile-captions.h"

#include <glib/gi18n.h>

#include "analysis/tracks.h"

static gboolean
is_of_samples (gconstpointer track, gconstpointer unused)
{
  return ((const PlbTrack *) track)->kind == PLB_TRACK_SAMPLES;
}

static gboolean
was_asked_for (PlbCapture *capture)
{
  const char *note = plb_capture_get_note (capture, PLB_NOTE_COUNTERS);
  g_auto (GStrv) ids = g_strsplit (note != NULL ? note : "", ",", -1);

  return g_strv_contains ((const char *const *) ids, PLB_SAMPLES_ID);
}

static PlbEmptiness
explain_capture (PlbCapture *capture, gboolean is_live)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);
  gboolean has_track = g_ptr_array_find_with_equal_func (tracks, NULL, is_of_samples, NULL);
  PlbEmptiness self = { _ ("No Stack Samples") };

  if (!has_track && plb_capture_is_import (capture))
    return (PlbEmptiness){ self.title, _ ("The imported file holds none.") };
  if (!has_track && !was_asked_for (capture))
    {
      self.reason = is_live ? _ ("This capture is not recording them. The CPU template does.")
                            : _ ("This capture did not record them. The CPU template does.");
      if (!is_live && plb_capture_get_note (capture, PLB_NOTE_CONFIG) != NULL)
        return (PlbEmptiness){ self.title, self.reason, _ ("Capture Again with CPU"),
                               "win.capture-with-cpu" };
      return self;
    }
  if (is_live && (has_track || warnings->len == 0))
    return (PlbEmptiness){ _ ("No Samples So Far"), _ ("They appear here once the target uses a core.") };

  if (!has_track)
    self.reason = _ ("They were asked for, but sampling could not start.");
  else if (plb_capture_get_info (capture).lost_samples > 0)
    self.reason = _ ("All were lost. Lower the sample rate.");
  else
    self.reason = _ ("The target hardly used a core. Record for longer, or raise the sample rate.");
  if (warnings->len > 0)
    return (PlbEmptiness){ self.title, self.reason, _ ("Show Warnings"), "win.warnings" };
  return self;
}

PlbEmptiness
plb_caption_no_samples (PlbProfile *profile, gboolean is_selection, gboolean is_live)
{
  PlbCapture *capture = plb_profile_get_capture (profile);

  if (plb_profile_get_threads (profile)->len > 0)
    return (PlbEmptiness){ _ ("No Samples in This Thread"),
                           is_selection ? _ ("Only other threads were sampled in this range.")
                                        : _ ("Only other threads were sampled."),
                           _ ("Show All Threads"), "details.all-threads" };
  if (is_selection && plb_capture_get_info (capture).samples > 0)
    return (PlbEmptiness){ _ ("No Samples in This Selection"),
                           _ ("A thread is sampled only while it runs on a core."),
                           _ ("Show the Whole Capture"), "details.clear-selection" };
  return explain_capture (capture, is_live);
}

static gboolean
has_loss_in (PlbCapture *capture, PlbRange range)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);

  for (guint i = 0; i < tracks->len; i++)
    {
      g_autoptr (GArray) losses = is_of_samples (tracks->pdata[i], NULL)
                                      ? plb_capture_dup_losses (capture, tracks->pdata[i])
                                      : NULL;

      for (guint j = 0; losses != NULL && j < losses->len; j++)
        if (g_array_index (losses, PlbRange, j).start_ns < range.end_ns
            && g_array_index (losses, PlbRange, j).end_ns >= range.start_ns)
          return TRUE;
    }
  return FALSE;
}

char *
plb_caption_losses (PlbCapture *capture, PlbRange range)
{
  unsigned long long n_lost = plb_capture_get_info (capture).lost_samples;

  if (n_lost > 0 && range.start_ns == G_MININT64)
    return g_strdup_printf (ngettext ("%'llu sample lost", "%'llu samples lost", n_lost), n_lost);
  return has_loss_in (capture, range) ? g_strdup (_ ("Some samples lost")) : NULL;
}

static gboolean
ends_another (const char *const *paths, guint index, const char *end)
{
  for (guint i = 0; paths[i] != NULL; i++)
    if (i != index && (g_str_has_suffix (paths[i], end) || g_str_equal (paths[i], end + 1)))
      return TRUE;
  return FALSE;
}

const char *
plb_caption_file (const char *const *paths, guint index)
{
  const char *path = paths[index];

  for (gsize i = strlen (path); i > 0; i--)
    if (path[i - 1] == '/' && !ends_another (paths, index, path + i - 1))
      return path + i;
  return path;
}

static void
clear_choice (gpointer data)
{
  g_free (((PlbThreadChoice *) data)->thread);
  g_free (((PlbThreadChoice *) data)->label);
}

static int
compare_busiest_first (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const PlbThreadChoice *) b)->percent, ((const PlbThreadChoice *) a)->percent);
}

typedef struct
{
  guint n_threads;
  double weight;
} Group;

GArray *
plb_caption_threads (PlbProfile *profile)
{
  const GArray *threads = plb_profile_get_threads (profile);
  g_autoptr (GHashTable) groups = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  GArray *choices = g_array_new (FALSE, FALSE, sizeof (PlbThreadChoice));
  double whole = 0;

  g_array_set_clear_func (choices, clear_choice);
  for (guint i = 0; i < threads->len; i++)
    {
      const PlbSampledThread *thread = &g_array_index (threads, PlbSampledThread, i);
      Group *group = g_hash_table_lookup (groups, thread->owner.name);

      if (group == NULL)
        g_hash_table_insert (groups, (gpointer) thread->owner.name, group = g_new0 (Group, 1));
      group->n_threads++;
      group->weight += (double) thread->cost.weight;
      whole += (double) thread->cost.weight;
    }

  for (guint i = 0; i < threads->len; i++)
    {
      const PlbSampledThread *thread = &g_array_index (threads, PlbSampledThread, i);
      const char *name = thread->owner.name;
      Group *group = g_hash_table_lookup (groups, name);
      PlbThreadChoice own
          = { g_strdup_printf ("%d", thread->owner.tid), g_strdup_printf ("%s (%d)", name, thread->owner.tid),
              100 * (double) thread->cost.weight / MAX (whole, 1) };

      /* A name of digits would be taken for an id. */
      if (group->n_threads > 1 && group->n_threads < threads->len
          && name[strspn (name, "0123456789")] != '\0')
        {
          PlbThreadChoice all
              = { g_strdup (name),
                  g_strdup_printf (ngettext ("%s (%u thread)", "%s (%u threads)", group->n_threads), name,
                                   group->n_threads),
                  100 * group->weight / MAX (whole, 1) };

          g_array_append_val (choices, all);
          group->n_threads = 0;
        }
      g_array_append_val (choices, own);
    }
  g_array_sort (choices, compare_busiest_first);
  return choices;
}
