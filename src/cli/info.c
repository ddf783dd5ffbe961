#include "config.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "analysis/derived.h"
#include "capture/computed.h"
#include "capture/edits.h"
#include "catalog/config.h"
#include "catalog/decimal.h"
#include "catalog/units.h"
#include "catalog/words.h"
#include "cli/cli.h"
#include "cli/grid.h"
#include "exchange/front/import.h"

static const char *
name_kind (const PlbTrack *track)
{
  static const char *const names[] = {
    [PLB_TRACK_GAUGE] = "counter", [PLB_TRACK_ACCUMULATING] = "counter",
    [PLB_TRACK_SLICES] = "slices", [PLB_TRACK_SAMPLES] = "samples",
    [PLB_TRACK_LOG] = "log",
  };

  return names[track->kind];
}

static PlbConfig *
dup_config (PlbCapture *capture)
{
  const char *json = plb_capture_get_note (capture, PLB_NOTE_CONFIG);
  PlbConfig *config = json != NULL ? plb_config_from_json (json, NULL) : NULL;

  return config != NULL ? config : plb_config_new ();
}

static void
add_target (JsonBuilder *builder, PlbCapture *capture, const PlbCaptureInfo *info)
{
  g_autoptr (PlbConfig) config = dup_config (capture);

  json_builder_begin_object (json_builder_set_member_name (builder, "target"));
  plb_json_add_nullable (builder, "name", plb_capture_get_note (capture, PLB_NOTE_TARGET_NAME));
  plb_json_add_nullable (builder, "package", config->package);
  plb_json_add_nullable (builder, "activity", plb_capture_get_note (capture, PLB_NOTE_TARGET_ACTIVITY));
  plb_json_add_nullable (builder, "arguments", config->arguments);
  plb_json_add_strings (builder, "command",
                        config->command != NULL ? (const char *const *) config->command
                                                : (const char *[]){ NULL });
  if (config->target == PLB_TARGET_PROCESS)
    plb_json_add_integer (builder, "pid", config->pid);
  if (info->exit_status >= 0)
    plb_json_add_integer (builder, "exit_status", info->exit_status);
  else
    plb_json_add_nullable (builder, "exit_status", NULL);
  plb_json_add_boolean (builder, "ended", info->target_ended);
  plb_json_add_boolean (builder, "crashed", info->target_crashed);
  json_builder_end_object (builder);
}

static void
add_lists (JsonBuilder *builder, PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);
  g_autoptr (GArray) journal = plb_capture_dup_journal (capture);

  json_builder_begin_array (json_builder_set_member_name (builder, "tracks"));
  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      const char *label = plb_capture_get_label (capture, track);

      json_builder_begin_object (builder);
      plb_json_add_string (builder, "id", track->id);
      plb_json_add_string (builder, "title", track->title);
      plb_json_add_string (builder, "kind", name_kind (track));
      plb_json_add_integer (builder, "count", (gint64) plb_capture_count (capture, track));
      plb_json_add_string (builder, "label", *label != '\0' ? label : NULL);
      plb_json_add_string (builder, "expression", track->expression);
      if (plb_track_is_counter (track))
        plb_json_add_boolean (builder, "scaled", plb_capture_get_counted_percent (capture, track) < 100);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);

  json_builder_begin_array (json_builder_set_member_name (builder, "warnings"));
  for (guint i = 0; i < warnings->len; i++)
    {
      const PlbWarning *warning = &g_array_index (warnings, PlbWarning, i);

      json_builder_begin_object (builder);
      plb_json_add_string (builder, "code", warning->code);
      plb_json_add_string (builder, "message", warning->message);
      plb_json_add_string (builder, "fix", warning->fix);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);

  json_builder_begin_array (json_builder_set_member_name (builder, "capture_log"));
  for (guint i = 0; i < journal->len; i++)
    json_builder_add_string_value (builder, g_array_index (journal, PlbJournalLine, i).text);
  json_builder_end_array (builder);
}

static void
add_bookmarks (JsonBuilder *builder, PlbCapture *capture)
{
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);

  json_builder_begin_array (json_builder_set_member_name (builder, "bookmarks"));
  for (guint i = 0; i < bookmarks->len; i++)
    {
      const PlbBookmark *bookmark = &g_array_index (bookmarks, PlbBookmark, i);

      json_builder_begin_object (builder);
      plb_json_add_string (builder, "name", bookmark->name);
      plb_json_add_integer (builder, "time_ns", bookmark->time_ns);
      plb_json_add_integer (builder, "end_ns", bookmark->end_ns);
      plb_json_add_boolean (builder, "automatic", bookmark->id == 0);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
}

static void
add_origin (JsonBuilder *builder, PlbCapture *capture)
{
  const char *origin = plb_capture_get_note (capture, PLB_NOTE_TIME_ORIGIN);
  gint64 origin_ns = 0;

  if (origin != NULL && plb_parse_scaled (origin, 9, &origin_ns))
    plb_json_add_integer (builder, "origin_ns", origin_ns);
}

static void
print_json (PlbCapture *capture)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();
  PlbCaptureInfo info = plb_capture_get_info (capture);

  json_builder_begin_object (builder);
  plb_json_add_integer (builder, "format_version", info.format_version);
  plb_json_add_boolean (builder, "complete", info.complete);
  plb_json_add_nullable (builder, "date", plb_capture_get_note (capture, PLB_NOTE_DATE));
  plb_json_add_integer (builder, "duration_ns", info.duration_ns);
  add_origin (builder, capture);
  plb_json_add_nullable (builder, "imported_file", plb_capture_get_note (capture, PLB_NOTE_IMPORT_FILE));
  plb_json_add_nullable (builder, "imported_format", plb_capture_get_note (capture, PLB_NOTE_IMPORT_FORMAT));
  plb_json_add_integer (builder, "samples", (gint64) info.samples);
  plb_json_add_integer (builder, "lost_samples", (gint64) info.lost_samples);
  plb_json_add_integer (builder, "lost_points", (gint64) info.lost_points);
  plb_json_add_integer (builder, "lost_lines", (gint64) info.lost_lines);

  json_builder_begin_object (json_builder_set_member_name (builder, "device"));
  plb_json_add_nullable (builder, "id", plb_capture_get_note (capture, PLB_NOTE_DEVICE_ID));
  plb_json_add_nullable (builder, "name", plb_capture_get_note (capture, PLB_NOTE_DEVICE_NAME));
  plb_json_add_nullable (builder, "arch", *info.arch != '\0' ? info.arch : NULL);
  plb_json_add_nullable (builder, "system", plb_capture_get_note (capture, PLB_NOTE_DEVICE_SYSTEM));
  json_builder_end_object (builder);

  add_target (builder, capture, &info);
  add_lists (builder, capture);
  add_bookmarks (builder, capture);
  json_builder_end_object (builder);
  plb_cli_print_json (builder);
}

static void
add_fact (PlbGrid *grid, const char *name, const char *value)
{
  if (value != NULL && *value != '\0')
    plb_grid_add_row (grid, name, value);
}

static void
print_facts (PlbCapture *capture)
{
  g_autoptr (PlbGrid) grid = plb_grid_new ("ll");
  g_autoptr (PlbConfig) config = dup_config (capture);
  PlbCaptureInfo info = plb_capture_get_info (capture);
  g_autofree char *duration = plb_format_duration (info.duration_ns);
  g_autofree char *command = plb_join_words ((const char *const *) config->command);
  g_autofree char *status = info.exit_status >= 0 ? g_strdup_printf ("%d", info.exit_status) : NULL;

  add_fact (grid, _ ("Target"), plb_capture_get_note (capture, PLB_NOTE_TARGET_NAME));
  add_fact (grid, _ ("Activity"), plb_capture_get_note (capture, PLB_NOTE_TARGET_ACTIVITY));
  add_fact (grid, _ ("Arguments"), config->arguments);
  add_fact (grid, _ ("Command"), command);
  add_fact (grid, _ ("Exit status"), status);
  add_fact (grid, _ ("Crashed"), info.target_crashed ? _ ("yes") : NULL);
  add_fact (grid, _ ("Device"), plb_capture_get_note (capture, PLB_NOTE_DEVICE_NAME));
  add_fact (grid, _ ("System"), plb_capture_get_note (capture, PLB_NOTE_DEVICE_SYSTEM));
  add_fact (grid, _ ("Architecture"), info.arch);
  add_fact (grid, _ ("Date"), plb_capture_get_note (capture, PLB_NOTE_DATE));
  add_fact (grid, _ ("Duration"), duration);
  add_fact (grid, _ ("Imported file"), plb_capture_get_note (capture, PLB_NOTE_IMPORT_FILE));
  add_fact (grid, _ ("Imported format"), plb_import_get_format_title (capture));
  add_fact (grid, _ ("First event's time"), plb_capture_get_note (capture, PLB_NOTE_TIME_ORIGIN));
  add_fact (grid, _ ("Complete"), info.complete ? _ ("yes") : _ ("no"));
  plb_grid_print (grid);
}

static void
print_bookmarks (PlbCapture *capture)
{
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);
  g_autoptr (PlbGrid) grid = plb_grid_new ("lrr");

  if (bookmarks->len == 0)
    return;

  /* As --from and --to take them. */
  plb_grid_add_row (grid, _ ("Bookmark"), _ ("Seconds"), "");
  for (guint i = 0; i < bookmarks->len; i++)
    {
      const PlbBookmark *bookmark = &g_array_index (bookmarks, PlbBookmark, i);
      char start[PLB_DECIMAL_SIZE];
      char end[PLB_DECIMAL_SIZE];

      plb_print_seconds (start, bookmark->time_ns);
      plb_print_seconds (end, bookmark->end_ns);

      g_autofree char *until
          = bookmark->end_ns > bookmark->time_ns ? g_strdup_printf (_ ("to %s"), end) : NULL;
      plb_grid_add_row (grid, bookmark->name, start, until);
    }
  putchar ('\n');
  plb_grid_print (grid);
}

static void
print_text (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  g_autoptr (PlbGrid) grid = plb_grid_new ("lrll");
  g_autoptr (GPtrArray) problems = plb_derived_list_problems (capture);

  print_facts (capture);
  plb_grid_add_row (grid, _ ("Track"), _ ("Count"), _ ("Title"), NULL);
  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      g_autofree char *count = g_strdup_printf ("%" G_GUINT64_FORMAT, plb_capture_count (capture, track));
      g_autofree char *formula
          = track->expression != NULL ? g_strconcat ("= ", track->expression, NULL) : NULL;

      plb_grid_add_row (grid, track->id, count, track->title,
                        formula != NULL ? formula : plb_capture_get_label (capture, track));
    }
  putchar ('\n');
  plb_grid_print (grid);
  print_bookmarks (capture);
  for (guint i = 0; i < problems->len; i++)
    plb_cli_tell ("%s", (const char *) problems->pdata[i]);
  plb_cli_tell_warnings (capture, 0);
}

int
plb_cli_info (int argc, char **argv)
{
  gboolean json = FALSE;
  const GOptionEntry entries[] = { PLB_JSON_OPTION (&json), G_OPTION_ENTRY_NULL };
  g_autoptr (PlbCapture) capture = NULL;
  g_autoptr (GError) error = NULL;

  if (!plb_cli_parse (&argc, &argv, PLB_OPERANDS_FILE, entries,
                      _ ("Describes a capture: its device, target, tracks, bookmarks and warnings."), &error)
      || (capture = plb_cli_open (argv[1], PLB_OPEN_ALL, &error)) == NULL)
    return plb_cli_fail (error);

  plb_derived_sync (capture);
  plb_capture_catch_up (capture, NULL);
  (json ? print_json : print_text) (capture);
  return PLB_EXIT_DONE;
}
