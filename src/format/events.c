#include "format/events.h"

#include <stdlib.h>
#include <string.h>

#include "format/intern.h"

/* Every kind of row begins with a track and a time. A reader ignores columns past those it knows. */
enum
{
  COLUMN_TRACK,
  COLUMN_TIME,

  SLICE_PHASE = 2,
  SLICE_COOKIE,
  SLICE_DURATION,
  SLICE_NAME,
  SLICE_ARGUMENTS,
  SLICE_FLOWS,
  SLICE_STACK,

  SAMPLE_OWNER = 2,
  SAMPLE_CORE,
  SAMPLE_EVENT,
  SAMPLE_WEIGHT,
  SAMPLE_STACK,

  LOG_LEVEL = 2,
  LOG_PID,
  LOG_TID,
  LOG_TAG,
  LOG_TEXT,
  LOG_CONTINUES,

  MAX_COLUMNS = SLICE_STACK + 1,
};

struct PlbEventEncoder
{
  PlbExtent extent;
  int64_t last_ns;
  PlbInternTable strings;
  PlbInternTable stacks; /* as they were given, so that a repeat need not be coded */
  PlbBuffer coded_stacks;
  PlbBuffer scratch;
  PlbBuffer columns[MAX_COLUMNS];
};

PlbEventEncoder *
plb_event_encoder_new (void)
{
  return calloc (1, sizeof (PlbEventEncoder));
}

void
plb_event_encoder_free (PlbEventEncoder *self)
{
  if (self == NULL)
    return;
  plb_intern_table_clear (&self->strings);
  plb_intern_table_clear (&self->stacks);
  plb_buffer_clear (&self->coded_stacks);
  plb_buffer_clear (&self->scratch);
  for (size_t i = 0; i < MAX_COLUMNS; i++)
    plb_buffer_clear (&self->columns[i]);
  free (self);
}

static void
begin_row (PlbEventEncoder *self, uint32_t track, int64_t time_ns, int64_t duration_ns)
{
  plb_buffer_put_varint (&self->columns[COLUMN_TRACK], track);
  plb_buffer_put_signed (&self->columns[COLUMN_TIME], plb_wrapping_sub (time_ns, self->last_ns));
  self->last_ns = time_ns;
  plb_extent_add (&self->extent, time_ns, plb_wrapping_add (time_ns, duration_ns));
}

static void
put_string (PlbEventEncoder *self, int column, const char *string)
{
  const char *text = string != NULL ? string : "";

  plb_buffer_put_varint (&self->columns[column], plb_intern (&self->strings, text, strlen (text) + 1));
}

static void
put_stack (PlbEventEncoder *self, int column, PlbStack stack)
{
  uint32_t n_known = self->stacks.count;

  plb_buffer_put_varint (&self->columns[column],
                         plb_intern (&self->stacks, stack.frames, stack.depth * sizeof *stack.frames));
  self->coded_stacks.failed |= self->stacks.entries.failed;
  if (self->stacks.count == n_known)
    return;
  plb_buffer_reset (&self->scratch);
  plb_buffer_put_deltas (&self->scratch, stack.frames, stack.depth);
  plb_buffer_put_block (&self->coded_stacks, &self->scratch);
}

static void
put_argument (PlbEventEncoder *self, const PlbArgument *argument)
{
  PlbBuffer *column = &self->columns[SLICE_ARGUMENTS];

  put_string (self, SLICE_ARGUMENTS, argument->name);
  plb_buffer_put_varint (column, argument->type);
  if (argument->type == PLB_ARGUMENT_INT)
    plb_buffer_put_signed (column, argument->integer);
  else if (argument->type == PLB_ARGUMENT_DOUBLE)
    plb_buffer_put_double (column, argument->real);
  else
    put_string (self, SLICE_ARGUMENTS, argument->string);
}

void
plb_event_encoder_add_slice (PlbEventEncoder *self, const PlbSlice *slice)
{
  begin_row (self, slice->track, slice->time_ns, slice->duration_ns);
  plb_buffer_put_varint (&self->columns[SLICE_PHASE], slice->phase);
  plb_buffer_put_varint (&self->columns[SLICE_COOKIE], slice->cookie);
  plb_buffer_put_signed (&self->columns[SLICE_DURATION], slice->duration_ns);
  put_string (self, SLICE_NAME, slice->name);
  plb_buffer_put_varint (&self->columns[SLICE_ARGUMENTS], slice->n_arguments);
  for (size_t i = 0; i < slice->n_arguments; i++)
    put_argument (self, &slice->arguments[i]);
  plb_buffer_put_varint (&self->columns[SLICE_FLOWS], slice->n_flows);
  for (size_t i = 0; i < slice->n_flows; i++)
    plb_buffer_put_varint (&self->columns[SLICE_FLOWS], slice->flows[i]);
  put_stack (self, SLICE_STACK, slice->stack);
}

void
plb_event_encoder_add_sample (PlbEventEncoder *self, const PlbSample *sample)
{
  begin_row (self, sample->track, sample->time_ns, 0);
  plb_buffer_put_varint (&self->columns[SAMPLE_OWNER], sample->owner);
  plb_buffer_put_signed (&self->columns[SAMPLE_CORE], sample->core);
  put_string (self, SAMPLE_EVENT, sample->event);
  plb_buffer_put_varint (&self->columns[SAMPLE_WEIGHT], sample->weight);
  put_stack (self, SAMPLE_STACK, sample->stack);
}

void
plb_event_encoder_add_log (PlbEventEncoder *self, const PlbLogLine *line)
{
  begin_row (self, line->track, line->time_ns, 0);
  plb_buffer_put_varint (&self->columns[LOG_LEVEL], line->level);
  plb_buffer_put_signed (&self->columns[LOG_PID], line->pid);
  plb_buffer_put_signed (&self->columns[LOG_TID], line->tid);
  put_string (self, LOG_TAG, line->tag);
  put_string (self, LOG_TEXT, line->text);
  plb_buffer_put_varint (&self->columns[LOG_CONTINUES], line->continues);
}

size_t
plb_event_encoder_get_size (const PlbEventEncoder *self)
{
  size_t size = self->strings.entries.size + self->coded_stacks.size;

  for (size_t i = 0; i < MAX_COLUMNS; i++)
    size += self->columns[i].size;
  return size;
}

PlbExtent
plb_event_encoder_finish (PlbEventEncoder *self, PlbBuffer *out)
{
  PlbExtent extent = self->extent;

  plb_buffer_put_varint (out, extent.count);
  plb_buffer_put_block (out, &self->strings.entries);
  plb_buffer_put_block (out, &self->coded_stacks);
  for (size_t i = 0; i < MAX_COLUMNS; i++)
    {
      /* Each row adds to all the columns of its kind, so only the unused, last ones are empty. */
      if (self->columns[i].size > 0 || self->columns[i].failed)
        plb_buffer_put_block (out, &self->columns[i]);
      plb_buffer_reset (&self->columns[i]);
    }

  plb_intern_table_reset (&self->strings);
  plb_intern_table_reset (&self->stacks);
  plb_buffer_reset (&self->coded_stacks);
  self->extent = (PlbExtent){ 0 };
  self->last_ns = 0;
  return extent;
}

typedef struct
{
  bool failed;
  uint64_t rows_left;
  uint32_t track;
  int64_t time_ns;
  PlbCursor columns[MAX_COLUMNS];
  PlbBuffer strings;   /* const char * */
  PlbBuffer frames;    /* uint64_t, of all stacks */
  PlbBuffer stacks;    /* size_t: where each stack ends in `frames` */
  PlbBuffer arguments; /* PlbArgument, of the current row */
  PlbBuffer flows;     /* uint64_t, of the current row */
} Decoder;

static void
read_strings (Decoder *self, PlbCursor table)
{
  while (table.left > 0 && !self->failed)
    {
      PlbCursor entry = plb_cursor_block (&table);

      self->failed = entry.left == 0 || entry.at[entry.left - 1] != '\0';
      plb_buffer_put (&self->strings, &entry.at, sizeof entry.at);
    }
}

static void
read_stacks (Decoder *self, PlbCursor table)
{
  while (table.left > 0 && !self->failed)
    {
      PlbCursor entry = plb_cursor_block (&table);
      uint64_t address = 0;

      while (entry.left > 0)
        {
          address += (uint64_t) plb_cursor_signed (&entry);
          plb_buffer_put (&self->frames, &address, sizeof address);
        }

      size_t end = self->frames.size / sizeof address;
      plb_buffer_put (&self->stacks, &end, sizeof end);
      self->failed = entry.failed;
    }
}

static void
decoder_init (Decoder *self, const uint8_t *data, size_t size)
{
  PlbCursor in = plb_cursor_over (data, size);

  *self = (Decoder){ .rows_left = plb_cursor_varint (&in) };
  read_strings (self, plb_cursor_block (&in));
  read_stacks (self, plb_cursor_block (&in));
  for (size_t i = 0; i < MAX_COLUMNS && in.left > 0; i++)
    self->columns[i] = plb_cursor_block (&in);
  self->failed |= in.failed || self->strings.failed || self->frames.failed || self->stacks.failed;
}

static bool
next_row (Decoder *self)
{
  if (self->failed || self->rows_left == 0)
    return false;
  self->rows_left--;
  self->track = (uint32_t) plb_cursor_varint (&self->columns[COLUMN_TRACK]);
  self->time_ns = plb_wrapping_add (self->time_ns, plb_cursor_signed (&self->columns[COLUMN_TIME]));
  return true;
}

static bool
row_is_whole (Decoder *self)
{
  for (size_t i = 0; i < MAX_COLUMNS; i++)
    self->failed |= self->columns[i].failed;
  self->failed |= self->arguments.failed || self->flows.failed;
  return !self->failed;
}

static bool
decoder_finish (Decoder *self)
{
  plb_buffer_clear (&self->strings);
  plb_buffer_clear (&self->frames);
  plb_buffer_clear (&self->stacks);
  plb_buffer_clear (&self->arguments);
  plb_buffer_clear (&self->flows);
  return !self->failed;
}

static const char *
get_string (Decoder *self, int column)
{
  uint64_t index = plb_cursor_varint (&self->columns[column]);

  if (index < self->strings.size / sizeof (const char *))
    return ((const char **) self->strings.data)[index];
  self->failed = true;
  return "";
}

static PlbStack
get_stack (Decoder *self, int column)
{
  uint64_t index = plb_cursor_varint (&self->columns[column]);
  const size_t *ends = (const size_t *) self->stacks.data;

  if (index >= self->stacks.size / sizeof *ends)
    {
      self->failed = true;
      return (PlbStack){ 0 };
    }

  size_t start = index > 0 ? ends[index - 1] : 0;
  if (start == ends[index])
    return (PlbStack){ 0 };
  return (PlbStack){ (const uint64_t *) self->frames.data + start, ends[index] - start };
}

static void
get_arguments (Decoder *self, PlbSlice *slice)
{
  PlbCursor *column = &self->columns[SLICE_ARGUMENTS];

  plb_buffer_reset (&self->arguments);
  for (uint64_t left = plb_cursor_varint (column); left > 0 && !column->failed; left--)
    {
      PlbArgument argument = { .name = get_string (self, SLICE_ARGUMENTS) };
      uint64_t type = plb_cursor_varint (column);

      if (type == PLB_ARGUMENT_INT)
        argument.integer = plb_cursor_signed (column);
      else if (type == PLB_ARGUMENT_DOUBLE)
        argument.real = plb_cursor_double (column);
      else if (type == PLB_ARGUMENT_STRING)
        argument.string = get_string (self, SLICE_ARGUMENTS);
      else
        self->failed = true;
      argument.type = (PlbArgumentType) type;
      plb_buffer_put (&self->arguments, &argument, sizeof argument);
    }
  slice->arguments = (const PlbArgument *) self->arguments.data;
  slice->n_arguments = self->arguments.size / sizeof (PlbArgument);
}

static void
get_flows (Decoder *self, PlbSlice *slice)
{
  PlbCursor *column = &self->columns[SLICE_FLOWS];

  plb_buffer_reset (&self->flows);
  for (uint64_t left = plb_cursor_varint (column); left > 0 && !column->failed; left--)
    {
      uint64_t flow = plb_cursor_varint (column);

      plb_buffer_put (&self->flows, &flow, sizeof flow);
    }
  slice->flows = (const uint64_t *) self->flows.data;
  slice->n_flows = self->flows.size / sizeof (uint64_t);
}

bool
plb_slices_decode (const uint8_t *data, size_t size, PlbSliceFunc func, void *user_data)
{
  Decoder in;

  for (decoder_init (&in, data, size); next_row (&in);)
    {
      uint64_t phase = plb_cursor_varint (&in.columns[SLICE_PHASE]);
      PlbSlice slice = {
        .track = in.track,
        .time_ns = in.time_ns,
        .phase = (PlbSlicePhase) phase,
        .cookie = plb_cursor_varint (&in.columns[SLICE_COOKIE]),
        .duration_ns = plb_cursor_signed (&in.columns[SLICE_DURATION]),
        .name = get_string (&in, SLICE_NAME),
        .stack = get_stack (&in, SLICE_STACK),
      };

      get_arguments (&in, &slice);
      get_flows (&in, &slice);
      in.failed |= phase > PLB_SLICE_END;
      if (row_is_whole (&in))
        func (&slice, user_data);
    }
  return decoder_finish (&in);
}

bool
plb_samples_decode (const uint8_t *data, size_t size, PlbSampleFunc func, void *user_data)
{
  Decoder in;

  for (decoder_init (&in, data, size); next_row (&in);)
    {
      PlbSample sample = {
        .track = in.track,
        .time_ns = in.time_ns,
        .owner = (uint32_t) plb_cursor_varint (&in.columns[SAMPLE_OWNER]),
        .core = (int32_t) plb_cursor_signed (&in.columns[SAMPLE_CORE]),
        .event = get_string (&in, SAMPLE_EVENT),
        .weight = plb_cursor_varint (&in.columns[SAMPLE_WEIGHT]),
        .stack = get_stack (&in, SAMPLE_STACK),
      };

      if (row_is_whole (&in))
        func (&sample, user_data);
    }
  return decoder_finish (&in);
}

bool
plb_logs_decode (const uint8_t *data, size_t size, PlbLogFunc func, void *user_data)
{
  Decoder in;

  for (decoder_init (&in, data, size); next_row (&in);)
    {
      uint64_t level = plb_cursor_varint (&in.columns[LOG_LEVEL]);
      PlbLogLine line = {
        .track = in.track,
        .time_ns = in.time_ns,
        .level = level >= PLB_LOG_VERBOSE && level <= PLB_LOG_FATAL ? (PlbLogLevel) level : PLB_LOG_INFO,
        .pid = (int32_t) plb_cursor_signed (&in.columns[LOG_PID]),
        .tid = (int32_t) plb_cursor_signed (&in.columns[LOG_TID]),
        .tag = get_string (&in, LOG_TAG),
        .text = get_string (&in, LOG_TEXT),
        .continues = plb_cursor_varint (&in.columns[LOG_CONTINUES]) != 0,
      };

      if (row_is_whole (&in))
        func (&line, user_data);
    }
  return decoder_finish (&in);
}
