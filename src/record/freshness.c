#include "config.h"

#include "record/freshness.h"

#include <glib/gi18n.h>

#include "catalog/config.h"
#include "symbols/image-kind.h"

#define SECOND_NS G_GINT64_CONSTANT (1000000000)
/* A runtime may write its map as it exits, and file times and start times are coarse. */
#define MAP_SLACK_NS (2 * SECOND_NS)
/* For this long the kernel is taken to have the modules that it had. */
#define MODULES_SLACK_NS (60 * SECOND_NS)
#define MAX_AGE_US (G_MAXINT64 / 4000)

static gint64
find_note_age (PlbCapture *capture, const char *key, gint64 fallback_ns)
{
  const char *text = plb_capture_get_note (capture, key);
  g_autoptr (GDateTime) then = text != NULL ? g_date_time_new_from_iso8601 (text, NULL) : NULL;
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();

  return then != NULL ? CLAMP (g_date_time_difference (now, then), 0, MAX_AGE_US) * 1000 : fallback_ns;
}

PlbCaptureAge
plb_capture_find_age (PlbCapture *capture)
{
  const char *json = plb_capture_get_note (capture, PLB_NOTE_CONFIG);
  g_autoptr (PlbConfig) config = json != NULL ? plb_config_from_json (json, NULL) : NULL;
  gint64 start_ns = find_note_age (capture, PLB_NOTE_DATE, MAX_AGE_US * 1000);

  return (PlbCaptureAge){
    start_ns,
    find_note_age (capture, PLB_NOTE_END_DATE,
                   MAX (start_ns - plb_capture_get_info (capture).duration_ns, 0)),
    config != NULL && (config->target == PLB_TARGET_PROGRAM || config->target == PLB_TARGET_PACKAGE),
  };
}

static PlbFreshness
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG, message);
  return PLB_STALE;
}

static PlbFreshness
judge_kernel (const PlbImage *image, const PlbContentsRecord *contents, PlbCaptureAge age, GError **error)
{
  g_autoptr (GString) boot = g_string_new (contents->boot_id);

  g_string_replace (boot, "-", "", 0);
  /* Without an id, the list is as old as the boot. */
  if (*image->build_id != '\0' ? !g_str_equal (boot->str, image->build_id)
                               : contents->age_ns < age.end_age_ns)
    return refuse (error, _ ("The device has restarted since the capture, and its kernel has moved."));
  return age.end_age_ns <= MODULES_SLACK_NS ? PLB_FRESH : PLB_FRESH_IN_PART;
}

static PlbFreshness
judge_perf_map (const PlbContentsRecord *contents, PlbCaptureAge age, GError **error)
{
  gboolean is_alive = contents->process_age_ns >= age.end_age_ns && contents->process_age_ns > 0;
  gint64 oldest_ns = is_alive ? contents->process_age_ns : age.has_launched ? age.start_age_ns : G_MAXINT64;

  if (contents->age_ns > oldest_ns && contents->age_ns - oldest_ns > MAP_SLACK_NS)
    return refuse (error, _ ("The one on the device was left by an earlier process with the same id."));
  if (contents->age_ns >= age.end_age_ns - MAP_SLACK_NS)
    return PLB_FRESH;
  if (is_alive)
    return PLB_FRESH_IN_PART;
  return refuse (error,
                 _ ("The one on the device was written after the capture, perhaps by another process."));
}

PlbFreshness
plb_freshness_judge (const PlbImage *image, const PlbContentsRecord *contents, PlbCaptureAge age,
                     GError **error)
{
  PlbImageKind kind = plb_image_get_kind (image);

  if (kind == PLB_IMAGE_KIND_KERNEL)
    return judge_kernel (image, contents, age, error);
  if (kind == PLB_IMAGE_KIND_GENERATED)
    return judge_perf_map (contents, age, error);
  if (*image->build_id != '\0' || contents->age_ns >= age.end_age_ns)
    return PLB_FRESH;
  return refuse (error, _ ("It has no build id, and the one on the device has changed since the capture."));
}

char *
plb_host_dup_id (void)
{
  g_autofree char *machine = NULL;

  g_file_get_contents ("/etc/machine-id", &machine, NULL, NULL);

  const char *secret = machine != NULL && *machine != '\0' ? machine : g_get_host_name ();
  char *id = g_compute_hmac_for_string (G_CHECKSUM_SHA256, (const guchar *) secret, strlen (secret),
                                        PLB_APP_ID, -1);
  id[16] = '\0';
  return id;
}
