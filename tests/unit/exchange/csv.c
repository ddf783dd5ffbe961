#include "exchange/csv/csv.h"

#include <glib/gstdio.h>

#include "analysis/derived.h"
#include "capture/computed.h"
#include "exchange/output.h"
#include "sample.h"

#define EVERYTHING ((PlbRange){ G_MININT64, G_MAXINT64 })

static char *folder;

/* Returns: (transfer full) */
static char *export(PlbCapture *capture, PlbRange range)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();

  g_assert_true (plb_csv_export (capture, range, stream, NULL, NULL, NULL, NULL));
  return g_strndup (g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (stream)),
                    g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (stream)));
}

/* Returns: (transfer full) (nullable): what @text exports as, once imported, and "cut" if it is incomplete */
static char *
import (const char *text, gssize size, GCancellable *cancellable, GError **error)
{
  g_autoptr (GInputStream) stream
      = g_memory_input_stream_new_from_data (text, size < 0 ? (gssize) strlen (text) : size, NULL);
  g_autoptr (PlbInput) input = plb_input_new (stream, cancellable);
  PlbSink *sink = plb_sink_new ();
  PlbCapture *capture = plb_sink_get_capture (sink);
  gboolean is_sink_at_fault = FALSE;
  char *result = NULL;

  if (plb_csv_read (input, sink, 0, &is_sink_at_fault, error) && plb_sink_close (sink, FALSE, error))
    {
      g_autofree char *rows = export(capture, EVERYTHING);

      result = g_strconcat (rows, plb_capture_get_info (capture).complete ? "" : "cut", NULL);
    }
  g_assert_false (is_sink_at_fault);
  plb_sink_free (sink);
  return result;
}

static void
test_export (void)
{
  g_auto (Sample) sample = sample_new ();

  sample_add_track (&sample, (PlbTrackRecord){ 5, .name = "core", .has_instance = TRUE });
  g_assert_true (plb_derived_set (sample.capture, &(PlbDefinition){ "-h;m", "hits / misses" }, NULL, NULL));
  g_assert_true (plb_derived_set (sample.capture, &(PlbDefinition){ "all", "hits + misses" }, NULL, NULL));
  plb_capture_catch_up (sample.capture, NULL);

  g_autofree char *whole = export(sample.capture, EVERYTHING);
  g_assert_cmpstr (whole, ==,
                   "time,hits,misses,depth,core[0],core[0] (2),\"'-h;m\",all\n"
                   "0.000000000,90,10,2,1,,9,100\n"
                   "1.000000000,0,0,,,,NaN,0\n"
                   "2.000000000,10,30,NaN,,,0.3333333333333333,40\n"
                   "3.000000000,100,0,5,,,NaN,100\n"
                   "4.000000000,,,,,,,\n");

  g_autofree char *again = import (whole, -1, NULL, NULL);
  g_assert_cmpstr (again, ==, whole);

  g_autofree char *part = export(sample.capture, (PlbRange){ 2 * SECOND + 1, 3 * SECOND });
  g_assert_cmpstr (strchr (part, '\n') + 1, ==,
                   "2.000000001,10,30,,1,,0.3333333333333333,40\n"
                   "3.000000000,,,,,,,\n");
}

static void
test_spellings_read_alike (void)
{
  static const char expected[] = "time,a,b c\n0.000000000,1234.5,-2\n0.250000000,,NaN\n1.500000000,3,0.04\n";
  static const char *const cases[] = {
    "t,a,b c\n0,1234.5,-2\n0.25,,NaN\n1.5,3,0.04",
    "\xef\xbb\xbft,a,b c\r\n0,1234.5,-2\r\n0.25,,N/A\r\n1.5,3,4e-2\r\n\r\n,,\r\n",
    "t,a,b c\r0,1234.5,-2\r0.25,,null\r1.5,+3,.04\r",
    "\"t\",\"a\",\"b\r\nc\"\n\"0\",\"1,234.5\",\"-2\"\n\"0.25\",\"\",\"nan\"\n\"1.5\",\"3\",\"0.04\"\n",
    "sep=;\nt;a;b c\n0;1.234,5;−2\n0,25;;#N/A\n1,5;3;0,04\n",
    "Zeit, in s;a;b c\n0,000;1 234,500;-2,000\n0,250;;-\n1,500;3,000;0,040\n",
    "t\ta\tb c\t\n0\t1234.5\t-2\t\n0.25\t\tNaN\n1.5\t3\t0.04\t\t\n",
    "Run 7\n# by the rig, at night\n\n t , a , b c \n 0 , 1234.5 , -2\n# pause\n0.25, ,NaN\n1.5,3,0.04\n",
    "# t,a,b c\n0,1234.5,-2\n0.25,,NaN\n1.5,3,0.04\n",
    ",a,b c\n-1,1234.5,-2\n-0.75,,NaN\n0.5,3,0.04\n",
    "t,a,b c\n1712345678.999999999,1234.5,-2\n1712345679.249999999,,NaN\n1712345680.499999999,3,0.04\n",
    "Time (ms),a,b c\n1000,1234.5,-2\n1250,,NaN\n2500,3,0.04\n",
    "timeNs,a,b c\n0,1234.5,\n0,,-2\n250000000,,NaN\n1500000000,3,0.04\n",
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    for (guint wide = 0; wide <= !g_str_has_prefix (cases[i], "\xef"); wide++)
      {
        g_autoptr (GError) error = NULL;
        gsize size = 0;
        g_autofree char *text
            = g_convert (cases[i], -1, wide ? "UTF-16" : "UTF-8", "UTF-8", NULL, &size, NULL);
        g_autofree char *result = import (text, (gssize) size, NULL, &error);

        g_test_message ("case %u", i);
        g_assert_no_error (error);
        g_assert_cmpstr (result, ==, expected);
        g_assert_true (plb_csv_recognises ((guint8 *) text, size));
      }
}

static void
test_a_repeated_time_hides_no_value (void)
{
  g_autofree char *result = import ("t,a\n0,1\n1,900\n1,2\n2,3\n", -1, NULL, NULL);

  g_assert_cmpstr (result, ==, "time,a\n0.000000000,1\n1.000000000,900\n1.000000001,2\n2.000000000,3\n");
}

static void
test_a_cut_row_is_left_out (void)
{
  static const char *const rows[] = { "1", "-", "12,", "12,3", "12,3,4e", "12,3,N", "12,3,\"4", "12,\"" };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    {
      g_autofree char *text = g_strconcat ("t,a,b\n10,1,2\n", rows[i], NULL);
      g_autofree char *result = import (text, -1, NULL, NULL);

      g_assert_cmpstr (result, ==, "time,a,b\n0.000000000,1,2\ncut");
    }

  gsize size = 0;
  g_autofree char *wide = g_convert ("t,a\n0,1\n1,234", -1, "UTF-16", "UTF-8", NULL, &size, NULL);
  g_autofree char *result = import (wide, (gssize) size - 1, NULL, NULL);
  g_assert_cmpstr (result, ==, "time,a\n0.000000000,1\ncut");
}

static void
test_a_cut_gzip_gives_whole_rows (void)
{
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  g_autoptr (GString) text = g_string_new ("time,a\n");
  char packed[1000];
  gsize n_read = 0;
  gsize size = 0;

  for (guint i = 0; i < 20; i++)
    g_string_append_printf (text, "%u.000000000,%u\n", i, 7919 * (i + 1));
  g_converter_convert (G_CONVERTER (gzip), text->str, text->len, packed, sizeof packed,
                       G_CONVERTER_INPUT_AT_END, &n_read, &size, NULL);

  for (gsize length = size / 2; length <= size; length += length + 3 < size ? 3 : 1)
    {
      g_autofree char *result = import (packed, (gssize) length, NULL, NULL);

      g_assert_cmpint (g_str_has_suffix (result, "cut"), ==, length < size);
      g_assert_true (strncmp (result, text->str, strlen (result) - strlen ("cut")) == 0);
    }
}

static void
test_other_files_are_not_recognised (void)
{
  static const char *const texts[] = { "",
                                       "Dear all,\nthe build takes 12, 13 minutes.\n",
                                       "{\"a\": [\n1,2]}",
                                       "[\n1,2\n]",
                                       "<svg>\n1,2\n",
                                       "\177ELF\2\1\1\n1,2\n" };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_assert_false (plb_csv_recognises ((guint8 *) texts[i], strlen (texts[i])));
}

static void
test_faults_are_located (void)
{
  g_autofree char *endless = g_strnfill (5 << 20, 'x');
  const char *const cases[][2] = {
    { "", "It is empty" },
    { "t a\n0 1\n", "No line has two columns" },
    { "t,a\n", "no values" },
    { "0,1\n1,2\n", "Line 1, column 1: The numbers begin without a header" },
    { "t,a\ns,ms\n0,1\n", "Line 2, column 1: “s” is not a time in seconds. Leave just one header" },
    { "t,a,a\n0,1,2\n", "Line 1, column 3: Column 2 is also called “a”" },
    { "t,\xb0"
      "C\n0,1\n",
      "Line 1, column 2: “\xef\xbf\xbd"
      "C” is not UTF-8" },
    { "minutes,a\n0,1\n", "Line 1, column 1: By its header" },
    { "t,a\n0,1\n2,1\n\n1,1\n", "Line 5, column 1: The time 1 is before that of line 3" },
    { "fps,time\n60,0\n58,1\n", "but “time” is column 2" },
    { "t,a\n0,1\n,2\n", "Line 3, column 1: The time is missing" },
    { "t,a\n0,1\n#VALUE!,2\n", "Line 3, column 1: “#VALUE!” is not a time" },
    { "t,a\n12:00:01,1\n", "Line 2, column 1: “12:00:01” is not a time" },
    { "t,a\n1712345678123,1\n", "Line 2, column 1: “1712345678123” is too far off" },
    { "t,a\n-9e9,1\n9e9,1\n", "Line 3, column 1: “9e9” is too far off" },
    { "t,a,b\n0,1,2\n1,3\n", "Line 3, column 3: The row ends before “b”" },
    { "t,a,b\n0,1", "Line 2, column 2: The file ends here" },
    { "t,a\n0,1\nTotal", "Line 3, column 1: “Total” is not a time" },
    { "t,a\n0,1,5\n", "Line 2, column 3: This cell has no header" },
    { "t,,b\n0,1,2\n", "Line 2, column 2: This cell has no header" },
    { "t,\"a\nb\"\n0,12ms\n", "Line 3, column 2: “12ms” under “a b” is not a number" },
    { "t,a\n0,inf\n", "Line 2, column 2: “inf” under" },
    { "t,a\n0,1e999\n", "Line 2, column 2: “1e999” is too large" },
    { "t,a\n0,\"1\n1,2\n", "Line 2, column 2: This quote is never closed" },
    { "t,a\n0,\"1\"2\n", "Line 2, column 2: There is more after the closing quote" },
    { "t;a\n0;1.234\n", "Line 2, column 2: “1.234” could have decimals or thousands" },
    { "t,a\n0,\"1,234\"\n", "Line 2, column 2: “1,234” could have decimals or thousands" },
    { "t;a\n0;1,5\n1;2.5\n", "Line 3, column 2: “2.5” does not fit the decimal mark" },
    { "\xff\xfe\x41\x41\x01\xd8\x41\x41", "Save it as UTF-8" },
    { endless, "over 4 MiB" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (import (cases[i][0], -1, NULL, &error));
      g_test_message ("%s", error->message);
      g_assert_nonnull (strstr (error->message, cases[i][1]));
    }
}

static void
test_garbled_text_is_refused_or_round_trips (void)
{
  static const char whole[] = "t,a,\"b c\",a[1]\n0,1.5,-2,7\n0.25,,NaN,8\r\n1.5,3,\"4\",9\n2,1e3,5,\n";
  static const char symbols[] = ",;\t\"\n\r.-e 09#'=[]\xff";
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);
  guint n_read = 0;

  for (guint round = 0; round < 250; round++)
    {
      g_autofree char *text = g_strdup (whole);
      g_autoptr (GError) error = NULL;

      for (int n = g_rand_int_range (rand, 1, 3); n > 0; n--)
        text[g_rand_int_range (rand, 0, sizeof whole - 1)]
            = symbols[g_rand_int_range (rand, 0, sizeof symbols)];

      g_autofree char *first = import (text, sizeof whole - 1, NULL, &error);
      if (first != NULL && g_str_has_suffix (first, "cut"))
        first[strlen (first) - strlen ("cut")] = '\0';
      g_autofree char *second = first != NULL ? import (first, -1, NULL, NULL) : NULL;

      g_assert_true ((first == NULL) == (error != NULL));
      g_assert_cmpstr (first, ==, second);
      n_read += first != NULL;
    }
  g_assert_cmpuint (n_read, >, 25);
}

static void
test_cancelling_leaves_no_file (void)
{
  g_auto (Sample) sample = sample_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree char *path = g_build_filename (folder, "out.csv", NULL);
  g_autoptr (GError) import_error = NULL;
  g_autoptr (GError) export_error = NULL;
  PlbOutputFile *output = plb_output_file_new (path, NULL);

  g_cancellable_cancel (cancellable);
  g_assert_null (import ("t,a\n0,1\n", -1, cancellable, &import_error));
  g_assert_error (import_error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_false (plb_csv_export (sample.capture, EVERYTHING, plb_output_file_get_stream (output), NULL, NULL,
                                  cancellable, &export_error));
  g_assert_error (export_error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  plb_output_file_free (output);

  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);
  g_assert_null (g_dir_read_name (files));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  folder = g_dir_make_tmp ("plumbline-XXXXXX", NULL);
  g_test_add_func ("/csv/export", test_export);
  g_test_add_func ("/csv/spellings-read-alike", test_spellings_read_alike);
  g_test_add_func ("/csv/repeated-time-hides-no-value", test_a_repeated_time_hides_no_value);
  g_test_add_func ("/csv/cut-row-is-left-out", test_a_cut_row_is_left_out);
  g_test_add_func ("/csv/cut-gzip-gives-whole-rows", test_a_cut_gzip_gives_whole_rows);
  g_test_add_func ("/csv/other-files-are-not-recognised", test_other_files_are_not_recognised);
  g_test_add_func ("/csv/faults-are-located", test_faults_are_located);
  g_test_add_func ("/csv/garbled-text", test_garbled_text_is_refused_or_round_trips);
  g_test_add_func ("/csv/cancelling-leaves-no-file", test_cancelling_leaves_no_file);

  int status = g_test_run ();
  g_rmdir (folder);
  g_free (folder);
  return status;
}
