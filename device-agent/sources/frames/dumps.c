#include "sources/frames/dumps.h"

#include "core/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define WRAPPER "RequestedLayerState{"
#define BLOCK_MARK "---PROFILEDATA---"
#define MAX_COLUMNS 48
#define FLAG_SKIPPED 8
#define LEAST_REFRESH_NS PLB_MS

static bool
begins_with (const char *text, const char *prefix)
{
  return strncmp (text, prefix, strlen (prefix)) == 0;
}

/* The list of layers */

/* From Android 15 a line describes the layer. Its name ends in "#N", which none of what follows has. */
static void
unwrap (char *line)
{
  char *name = line + strlen (WRAPPER);
  char *number = strrchr (name, '#');
  size_t length = strlen (name);

  if (number != NULL)
    length = (size_t) (number + 1 - name) + strspn (number + 1, "0123456789");
  else if (length > 0 && name[length - 1] == '}')
    length--;
  memmove (line, name, length);
  line[length] = '\0';
}

static bool
is_of_package_name (char character)
{
  return isalnum ((unsigned char) character) || character == '.' || character == '_';
}

static bool
mentions (const char *name, const char *package)
{
  for (const char *at = name; (at = strstr (at, package)) != NULL && *at != '\0'; at++)
    if ((at == name || !is_of_package_name (at[-1])) && !is_of_package_name (at[strlen (package)]))
      return true;
  return false;
}

/* These only hold other layers, or are drawn by the system. */
static bool
is_systems (const char *name)
{
  static const char *const signs[] = {
    "ActivityRecord", "AppWindowToken{", "Background for ", "Bounds for ",
    "Splash Screen ", "Snapshot",        "animation-leash",
  };

  for (size_t i = 0; i < PLB_COUNT (signs); i++)
    {
      const char *at = strstr (name, signs[i]);

      if (at != NULL && (at == name || at[-1] == ' '))
        return true;
    }
  return false;
}

bool
plb_layers_next (const char **text, const char *package, char out_name[PLB_LAYER_NAME_SIZE])
{
  while (*text != NULL)
    {
      const char *line = *text;
      size_t length = strcspn (line, "\r\n");

      *text = plb_next_line (line);
      if (length >= PLB_LAYER_NAME_SIZE)
        continue;
      memcpy (out_name, line, length);
      out_name[length] = '\0';
      if (begins_with (out_name, WRAPPER))
        unwrap (out_name);
      if (mentions (out_name, package) && !is_systems (out_name))
        return true;
    }
  return false;
}

bool
plb_layer_is_surface_view (const char *name)
{
  return strstr (name, "SurfaceView[") != NULL || strstr (name, "SurfaceView - ") != NULL;
}

/* Histories */

static int64_t
get_newest (const PlbDump *self)
{
  return self->n_frames > 0 ? self->frames[self->n_frames - 1].present_ns : 0;
}

/* That leaves out an unused slot (0), a fence that failed (-1), and one that is pending (INT64_MAX). */
static void
add_frame (PlbDump *self, PlbDumpFrame frame, int64_t now_ns)
{
  if (frame.present_ns > get_newest (self) && frame.present_ns <= now_ns
      && self->n_frames < PLB_COUNT (self->frames))
    self->frames[self->n_frames++] = frame;
}

static void
end_block (PlbDump *block, PlbDump *out)
{
  if (get_newest (block) > get_newest (out))
    *out = *block;
  block->n_frames = 0;
}

static bool
is_refresh (int64_t period_ns)
{
  return period_ns >= LEAST_REFRESH_NS && period_ns <= PLB_SECOND;
}

void
plb_parse_latency (const char *text, int64_t now_ns, PlbDump *out)
{
  const char *first = text;
  PlbDump block = { 0 };
  size_t n_used = 0;

  if (plb_parse_numbers (&first, &block.refresh_ns, 1) != 1 || !is_refresh (block.refresh_ns))
    block.refresh_ns = 0;
  *out = block;

  /* Layers that share a name each give their rows, and then a blank line. */
  for (const char *line = text; (line = plb_next_line (line)) != NULL;)
    {
      const char *at = line;
      int64_t times[3]; /* desired, actual, ready */

      if (plb_parse_numbers (&at, times, PLB_COUNT (times)) != PLB_COUNT (times))
        {
          end_block (&block, out);
          n_used = 0;
          continue;
        }
      n_used += times[1] != 0;
      block.is_full = n_used >= PLB_LATENCY_HISTORY;
      add_frame (&block, (PlbDumpFrame){ times[1] }, now_ns);
    }
  end_block (&block, out);
}

typedef enum
{
  FLAGS,
  INTENDED,
  COMPLETED,
  DEADLINE,
  INTERVAL,
  START,
  N_FIELDS,
} Field;

/* Each version of Android has other columns. One that is absent is MAX_COLUMNS. */
static void
find_columns (const char *header, size_t *out_columns)
{
  static const char *const names[N_FIELDS] = {
    "Flags,", "IntendedVsync,", "FrameCompleted,", "FrameDeadline,", "FrameInterval,", "FrameStartTime,",
  };

  for (Field field = 0; field < N_FIELDS; field++)
    out_columns[field] = MAX_COLUMNS;
  for (size_t column = 0; column < MAX_COLUMNS; column++)
    {
      for (Field field = 0; field < N_FIELDS; field++)
        if (begins_with (header, names[field]))
          out_columns[field] = column;
      header += strcspn (header, ",\n");
      if (*header++ != ',')
        break;
    }
}

static void
take_row (PlbDump *block, const char *row, const size_t *columns, int64_t now_ns)
{
  int64_t cells[MAX_COLUMNS + 1] = { 0 };

  for (size_t i = 0; i < MAX_COLUMNS && (*row == '-' || isdigit ((unsigned char) *row)); i++)
    {
      char *end;
      int64_t cell = strtoll (row, &end, 10);

      if (*end != ',')
        break;
      cells[i] = cell;
      row = end + 1;
    }

  PlbDumpFrame frame = { cells[columns[COMPLETED]], cells[columns[INTENDED]], cells[columns[DEADLINE]] };

  if ((cells[columns[FLAGS]] & FLAG_SKIPPED) != 0 || frame.intended_ns <= 0
      || frame.intended_ns >= frame.present_ns)
    return;
  if (frame.deadline_ns <= frame.intended_ns)
    frame.deadline_ns = 0;
  /* Android does not hold such a frame, as a window's first, to its deadline. */
  if (cells[columns[FLAGS]] != 0)
    frame.deadline_ns = INT64_MAX;
  /* Some versions print these two under each other's names. */
  for (Field field = INTERVAL; field <= START; field++)
    if (is_refresh (cells[columns[field]]))
      block->refresh_ns = cells[columns[field]];
  add_frame (block, frame, now_ns);
}

void
plb_parse_framestats (const char *text, int64_t now_ns, PlbDump *out)
{
  PlbDump block = { 0 };
  size_t columns[N_FIELDS];
  size_t n_rows = 0;
  bool is_in_block = false;

  *out = block;
  for (const char *line = text; line != NULL; line = plb_next_line (line))
    if (begins_with (line, BLOCK_MARK))
      {
        end_block (&block, out);
        is_in_block = false;
      }
    else if (begins_with (line, "Flags,"))
      {
        find_columns (line, columns);
        is_in_block = true;
        n_rows = 0;
      }
    else if (is_in_block)
      {
        block.is_full = ++n_rows >= PLB_FRAMESTATS_HISTORY;
        take_row (&block, line, columns, now_ns);
      }
  end_block (&block, out);
}
