#include "record/freshness.h"

#define S G_GINT64_CONSTANT (1000000000)
#define MAP "/tmp/perf-7.map"

typedef struct
{
  const char *name;
  PlbImage image;
  /* In seconds. The capture lasted 100. */
  gint64 since_end;
  gint64 file_age;
  gint64 process_age;
  gboolean has_launched;
  PlbFreshness expected;
} Case;

static const Case cases[] = {
  { "a-build-id-speaks-for-itself", { "/a", "abcd" }, 500, 1, 0, TRUE, PLB_FRESH },
  { "an-untouched-file", { "/a", "" }, 500, 900, 0, TRUE, PLB_FRESH },
  { "a-file-rebuilt-since", { "/a", "" }, 500, 499, 0, TRUE, PLB_STALE },
  { "the-kernel-at-once", { PLB_IMAGE_KERNEL, "0123abcd" }, 1, 900, 0, TRUE, PLB_FRESH },
  { "the-kernel-later", { PLB_IMAGE_KERNEL, "0123abcd" }, 500, 900, 0, TRUE, PLB_FRESH_IN_PART },
  { "the-kernel-of-another-boot", { PLB_IMAGE_KERNEL, "9999abcd" }, 1, 900, 0, TRUE, PLB_STALE },
  { "a-kernel-with-no-id-booted-since", { PLB_IMAGE_KERNEL, "" }, 500, 400, 0, TRUE, PLB_STALE },
  { "a-map-as-its-process-left-it", { MAP, "" }, 500, 550, 0, TRUE, PLB_FRESH },
  { "a-map-written-on-exit", { MAP, "" }, 500, 499, 0, TRUE, PLB_FRESH },
  { "a-map-from-before-the-launch", { MAP, "" }, 500, 700, 0, TRUE, PLB_STALE },
  { "a-map-from-before-the-attach", { MAP, "" }, 500, 700, 800, FALSE, PLB_FRESH },
  { "a-map-older-than-its-process", { MAP, "" }, 500, 900, 800, FALSE, PLB_STALE },
  { "a-map-that-has-grown", { MAP, "" }, 500, 10, 800, FALSE, PLB_FRESH_IN_PART },
  { "a-map-of-a-later-process", { MAP, "" }, 500, 10, 20, FALSE, PLB_STALE },
  { "a-map-of-a-later-process-that-ended", { MAP, "" }, 500, 10, 0, TRUE, PLB_STALE },
};

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  const PlbContentsRecord contents
      = { .age_ns = self->file_age * S, .process_age_ns = self->process_age * S, .boot_id = "01-23-ab-cd" };
  const PlbCaptureAge age = { (self->since_end + 100) * S, self->since_end * S, self->has_launched };
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (plb_freshness_judge (&self->image, &contents, age, &error), ==, self->expected);
  g_assert_cmpint (error != NULL, ==, self->expected == PLB_STALE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/symbols/freshness/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  return g_test_run ();
}
