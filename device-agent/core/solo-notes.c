#include "core/solo-notes.h"

#include "core/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

static void
put_note (PlbBuffer *records, const char *key, const char *value)
{
  if (value != NULL)
    plb_record_encode (records, &(PlbRecord){ .kind = PLB_RECORD_NOTE, .note = { key, value } });
}

static void
print_json_list (FILE *json, const char *key, PlbStrings strings)
{
  fprintf (json, ",\"%s\":[", key);
  for (const char *text = NULL; (text = plb_strings_next (strings, text)) != NULL;)
    {
      fputs (text == strings.data ? "\"" : ",\"", json);
      for (const unsigned char *at = (const unsigned char *) text; *at != '\0'; at++)
        fprintf (json, *at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
      fputc ('"', json);
    }
  fputc (']', json);
}

/* As catalog/config.c reads it. */
static void
put_config (PlbBuffer *records, const PlbRequestRecord *request)
{
  static const char *const targets[] = {
    [PLB_TARGET_SYSTEM] = "system", [PLB_TARGET_PROGRAM] = "program", [PLB_TARGET_PROCESS] = "process"
  };
  char *text = NULL;
  size_t size;
  FILE *json = plb_checked (open_memstream (&text, &size));

  fprintf (json, "{\"target\":\"%s\",\"pid\":%lld,\"rate_hz\":%lld,\"duration_ns\":%lld",
           targets[request->target], (long long) request->pid, (long long) request->rate_hz,
           (long long) request->duration_ns);
  if (request->sample_rate_hz > 0)
    fprintf (json, ",\"sample_rate_hz\":%lld", (long long) request->sample_rate_hz);
  if (request->command.size > 0)
    print_json_list (json, "command", request->command);
  print_json_list (json, "counters", request->counters);
  fputc ('}', json);
  fclose (json);
  put_note (records, "config", text);
  free (text);
}

static void
put_counters (PlbBuffer *records, PlbStrings counters)
{
  char *joined = plb_alloc (counters.size + 1);

  for (size_t i = 0; i + 1 < counters.size; i++)
    joined[i] = counters.data[i] != '\0' ? counters.data[i] : ',';
  put_note (records, "counters", joined);
  free (joined);
}

void
plb_solo_write_notes (PlbBuffer *out, uint32_t stream, const PlbRequestRecord *request)
{
  const char *program = plb_strings_next (request->command, NULL);
  PlbBuffer records = { 0 };
  time_t now = time (NULL);
  struct utsname names;
  char text[256];

  uname (&names);
  put_config (&records, request);
  put_counters (&records, request->counters);
  put_note (&records, "device.name", names.nodename);
  snprintf (text, sizeof text, "Linux %s", names.release);
  put_note (&records, "device.system", text);
  strftime (text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime (&now));
  put_note (&records, "date", text);
  if (program != NULL)
    put_note (&records, "target.name", strrchr (program, '/') != NULL ? strrchr (program, '/') + 1 : program);
  else if (request->target == PLB_TARGET_PROCESS)
    put_note (&records, "target.name",
              plb_file_take (plb_file_open ("", "/proc/%d/comm", (int) request->pid), NULL));

  plb_chunk_write (out, &(PlbChunk){ PLB_CHUNK_RECORDS, PLB_CHUNK_MUST_UNDERSTAND, .stream = stream,
                                     .size = (uint32_t) records.size, .payload = records.data });
  plb_buffer_clear (&records);
}
