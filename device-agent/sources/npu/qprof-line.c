#include "sources/npu/qprof-line.h"

#include "core/files.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STAMP_KEY "Timestamp:"
#define ID_KEY "Metric ID:"

void
plb_qprof_clean_line (char *line)
{
  char *out = line;

  for (const char *at = line; *at != '\0';)
    if (at[0] == '\033' && at[1] == '[')
      {
        at += 2 + strspn (at + 2, "0123456789;?");
        at += *at != '\0';
      }
    else
      {
        *out++ = (char) ((unsigned char) *at < ' ' ? ' ' : *at);
        at++;
      }
  while (out > line && out[-1] == ' ')
    out--;
  *out = '\0';
}

/* Nanoseconds since 1970 are beyond plb_parse_numbers(). */
static int64_t
parse_stamp (const char *line)
{
  const char *text = strstr (line, STAMP_KEY);
  char *end;

  if (text == NULL)
    return -1;
  text += strlen (STAMP_KEY);

  long long stamp = strtoll (text, &end, 10);
  return end > text && (*end == ' ' || *end == ',') && stamp >= 0 && stamp < INT64_MAX ? stamp : -1;
}

bool
plb_qprof_parse_line (const char *line, PlbQprofValue *out)
{
  const char *name = strstr (line, ID_KEY);
  int64_t id;
  char *unit;

  if (name == NULL)
    return false;
  name += strlen (ID_KEY);
  if (plb_parse_numbers (&name, &id, 1) != 1 || id < 0 || id > UINT16_MAX)
    return false;
  name += strspn (name, " ,");

  /* The value is the first field after the id. Others, such as a pid, may follow it. */
  const char *colon = strchr (name, ':');
  if (colon == NULL)
    return false;

  double value = strtod (colon + 1, &unit);
  if (!isfinite (value) || unit == colon + 1)
    return false;
  unit += strspn (unit, " ");

  size_t unit_length = strcspn (unit, " ,:");
  *out = (PlbQprofValue){ (int) id, parse_stamp (line), value };
  snprintf (out->name, sizeof out->name, "%.*s", (int) (colon - name), name);
  snprintf (out->unit, sizeof out->unit, "%.*s", unit[unit_length] != ':' ? (int) unit_length : 0, unit);
  return true;
}
