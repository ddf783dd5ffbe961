#include "config.h"

#include "exchange/front/recognise.h"

#include <glib/gi18n.h>

#include "exchange/csv/csv.h"
#include "exchange/front/archive.h"
#include "format/chunk.h"

#define STREAMLINE                                                                                           \
  N_ ("It is an Arm Streamline capture (.apc), whose format is closed. Export its timeline from Streamline " \
      "as "                                                                                                  \
      "CSV and import that, or record again with Plumbline.")
#define UPROF                                                                                                \
  N_ ("It is an AMD uProf session, whose format is closed. Record again with Plumbline, or with perf and "   \
      "import its perf.data.")
#define SPREADSHEET N_ ("It is a spreadsheet. Save it as CSV, and import that.")
#define APK N_ ("It is an Android package, not a trace. To name a capture's functions, add it as symbols.")

/* Those with a signature come first. */
static const PlbImporter *const importers[] = {
  &plb_perf_data_importer,   &plb_simpleperf_report_importer, &plb_perfetto_importer,
  &plb_chrome_json_importer, &plb_ftrace_text_importer,       &plb_folded_importer,
};

static const struct
{
  const char *magic;
  const char *refusal;
} signatures[] = {
  { "\177ELF",
    N_ ("It is a program or a library (ELF), not a trace. Record it, or add it to a capture as symbols.") },
  { "\027\010Dtracing", N_ ("It is trace-cmd's binary trace.dat. Convert it with “trace-cmd report -t > "
                            "trace.txt”, and import that.") },
  { "\004\042M\030", N_ ("It is compressed with LZ4. Unpack it first.") },
  { "7z\274\257\047\034", N_ ("It is a 7-Zip archive. Unpack it first.") },
  { "Rar!\032\007", N_ ("It is a RAR archive. Unpack it first.") },
  { "\211PNG\r\n", N_ ("It is a picture (PNG), not a trace. Open the file that it was made from.") },
  { "SQLite format 3", N_ ("It is an SQLite database. Export a table of it as CSV, and import that.") },
  { "JAVA PROFILE 1.",
    N_ ("It is a Java heap dump (HPROF), which has no timeline. Open it in Android Studio.") },
  { "\320\317\021\340",
    N_ ("It is an Office document. If it is a spreadsheet, save it as CSV and import that.") },
};

/* Closed formats keep their data in files of these names. */
static const struct
{
  const char *pattern;
  const char *refusal;
} closed_files[] = {
  { "*.apc", STREAMLINE },    { "captured.xml", STREAMLINE }, { "0000000000", STREAMLINE },
  { "session.uprof", UPROF }, { "*.caperf", UPROF },          { "*.prd", UPROF },
};

static const char *
explain_closed (const char *name)
{
  const char *slash = strrchr (name, '/');

  for (guint i = 0; i < G_N_ELEMENTS (closed_files); i++)
    if (g_pattern_match_simple (closed_files[i].pattern, slash != NULL ? slash + 1 : name))
      return _ (closed_files[i].refusal);
  return NULL;
}

const char *
plb_explain_bundle (const char *name)
{
  if (g_str_equal (name, "xl/workbook.xml") || g_str_equal (name, "content.xml"))
    return _ (SPREADSHEET);
  if (g_str_equal (name, "resources.arsc") || g_str_equal (name, "classes.dex"))
    return _ (APK);
  return strstr (name, ".apc/") != NULL ? _ (STREAMLINE) : explain_closed (name);
}

static gboolean
is_bzip2 (const guint8 *head, gsize size)
{
  return size >= 10 && memcmp (head, "BZh", 3) == 0 && memcmp (head + 4, "1AY&SY", 6) == 0;
}

/* A type of sample is two numbers: field 1, and field 2. */
static gboolean
is_sample_type (PlbCursor message)
{
  for (guint64 tag = 1 << 3; tag <= 2 << 3; tag += 1 << 3)
    if (plb_cursor_varint (&message) != tag || plb_cursor_varint (&message) == 0)
      return FALSE;
  return message.left == 0;
}

/* It may begin as a Perfetto trace does, but that has no other field than 1. */
static gboolean
is_pprof (const guint8 *head, gsize size)
{
  PlbCursor in = plb_cursor_over (head, size);
  gboolean has_type = FALSE;
  gboolean has_others = FALSE;

  while (in.left > 0 && !(has_type && has_others))
    {
      guint64 tag = plb_cursor_varint (&in);

      if (tag >> 3 < 1 || tag >> 3 > 15 || ((tag & 7) != 0 && (tag & 7) != 2))
        return FALSE;
      if (tag >> 3 == 1 && !(has_type = (tag & 7) == 2 && is_sample_type (plb_cursor_block (&in))))
        return FALSE;
      if (tag >> 3 != 1 && (tag & 7) == 2)
        plb_cursor_block (&in);
      else if (tag >> 3 != 1)
        plb_cursor_varint (&in);
      has_others |= tag >> 3 != 1;
    }
  return has_type && has_others;
}

static const char *
explain_signature (const guint8 *head, gsize size)
{
  for (guint i = 0; i < G_N_ELEMENTS (signatures); i++)
    if (size >= strlen (signatures[i].magic)
        && memcmp (head, signatures[i].magic, strlen (signatures[i].magic)) == 0)
      return _ (signatures[i].refusal);
  if (is_bzip2 (head, size))
    return _ ("It is compressed with bzip2. Unpack it first.");
  if (is_pprof (head, size))
    return _ (
        "It is a pprof profile, which Plumbline writes but does not read. Open it with “go tool pprof”, or "
        "import the file that it was made from.");
  return NULL;
}

/* A sample's line, and then its frames, each after a tab. It would pass for a table. */
static gboolean
is_perf_script (const guint8 *head, gsize size)
{
  g_autofree char *text = g_strndup ((const char *) head, size);

  return g_regex_match_simple (" \\d+\\.\\d+: [^\\n]*\\n\\t *[0-9a-f]+ [^\\n]*\\)\\r?\\n", text, G_REGEX_RAW,
                               0);
}

static gboolean
is_named_csv (const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);

  return g_pattern_match_simple ("*.?sv", lower) || g_pattern_match_simple ("*.?sv.*", lower);
}

PlbContent
plb_recognise (PlbInput *input, const char *name)
{
  gsize size = 0;
  const guint8 *head = plb_input_peek (input, PLB_SNIFF_SIZE, &size);
  const char *refusal = NULL;
  guint32 version = 0;

  size = MIN (size, PLB_SNIFF_SIZE);
  if (size == 0 && plb_input_is_cut (input))
    return (PlbContent){ PLB_CONTENT_REFUSED,
                         .refusal
                         = _ ("It is compressed, and cut off or damaged at its start. Copy it again.") };
  if (size == 0)
    return (PlbContent){ PLB_CONTENT_UNKNOWN,
                         .refusal = _ ("It is empty. Check that the tracer finished, and copy it again.") };

  PlbParseResult header = plb_file_header_parse (head, size, &version);
  if (header == PLB_PARSE_SHORT)
    return (PlbContent){ PLB_CONTENT_REFUSED,
                         .refusal = _ ("It was cut off before any data. Copy or record it again.") };
  if (header == PLB_PARSE_OK)
    return (PlbContent){ PLB_CONTENT_CAPTURE };
  if (plb_is_archive (head, size))
    return (PlbContent){ PLB_CONTENT_ARCHIVE };
  if ((refusal = explain_closed (name)) != NULL || (refusal = explain_signature (head, size)) != NULL)
    return (PlbContent){ PLB_CONTENT_REFUSED, .refusal = refusal };

  for (guint i = 0; i < G_N_ELEMENTS (importers); i++)
    if (importers[i]->recognises (head, size))
      return (PlbContent){ PLB_CONTENT_TRACE, importers[i] };
  if (is_perf_script (head, MIN (size, 4096)))
    return (PlbContent){ PLB_CONTENT_REFUSED,
                         .refusal = _ ("It is the text that “perf script” prints. Import the perf.data that "
                                       "it was made from, or fold its stacks first.") };
  if (plb_csv_recognises (head, size) || is_named_csv (name))
    return (PlbContent){ PLB_CONTENT_CSV, .is_guess = !is_named_csv (name) };
  return (PlbContent){
    PLB_CONTENT_UNKNOWN,
    .refusal = _ ("It is not a Plumbline capture, nor a known trace. Plumbline reads Perfetto, Chrome JSON, "
                  "systrace and trace-cmd text, perf.data, simpleperf reports, folded stacks and CSV."),
  };
}

const PlbImporter *
plb_importer_find (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (importers); i++)
    if (g_strcmp0 (importers[i]->name, name) == 0)
      return importers[i];
  return NULL;
}
