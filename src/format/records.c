#include "format/records.h"

#include <string.h>

typedef enum
{
  FIELD_NONE,
  FIELD_NUMBER,
  FIELD_STRING,
  FIELD_STRINGS,
} FieldType;

typedef struct
{
  uint8_t type;
  uint8_t offset;
} Field;

#define MAX_FIELDS 24

/* clang-format off */
#define F(member)                                                                                             \
  { _Generic (((PlbRecord *) 0)->member,                                                                      \
              int64_t: FIELD_NUMBER, const char *: FIELD_STRING, PlbStrings: FIELD_STRINGS),                  \
    offsetof (PlbRecord, member) }

/* A field's number on disk is its place in its row, from 1: only ever add at the end of a row. */
static const Field schemas[][MAX_FIELDS] = {
  [PLB_RECORD_START] = { F (start.time_ns), F (start.agent_version), F (start.arch), F (start.kernel),
                         F (start.n_cores), F (start.agent_pid), F (start.uid) },
  [PLB_RECORD_END] = { F (end.time_ns), F (end.reason), F (end.index) },
  [PLB_RECORD_TRACK] = { F (track.id), F (track.parent), F (track.owner), F (track.kind), F (track.name),
                         F (track.has_instance), F (track.instance), F (track.label), F (track.title),
                         F (track.description), F (track.group), F (track.unit), F (track.period_ns) },
  [PLB_RECORD_OWNER] = { F (owner.id), F (owner.parent), F (owner.pid), F (owner.tid), F (owner.name),
                         F (owner.start_ns), F (owner.end_ns) },
  [PLB_RECORD_MAPPING] = { F (mapping.owner), F (mapping.start_ns), F (mapping.end_ns), F (mapping.address),
                           F (mapping.length), F (mapping.file_offset), F (mapping.path),
                           F (mapping.build_id) },
  [PLB_RECORD_CLOCKS] = { F (clocks.monotonic_ns), F (clocks.realtime_ns), F (clocks.boottime_ns),
                          F (clocks.raw_ns) },
  [PLB_RECORD_WARNING] = { F (warning.code), F (warning.message), F (warning.fix) },
  [PLB_RECORD_LOSS] = { F (loss.start_ns), F (loss.end_ns), F (loss.track), F (loss.points), F (loss.slices),
                        F (loss.samples), F (loss.lines) },
  [PLB_RECORD_EXIT] = { F (exit.time_ns), F (exit.has_status), F (exit.status), F (exit.signal),
                        F (exit.by_agent) },
  [PLB_RECORD_NOTE] = { F (note.key), F (note.value) },
  [PLB_RECORD_JOURNAL] = { F (journal.realtime_ns), F (journal.text) },
  [PLB_RECORD_BOOKMARK] = { F (bookmark.id), F (bookmark.time_ns), F (bookmark.name), F (bookmark.removed) },
  [PLB_RECORD_IMAGE] = { F (image.path), F (image.build_id), F (image.detail), F (image.problem.code),
                         F (image.problem.message), F (image.problem.fix), F (image.origin) },
  [PLB_RECORD_SCALING] = { F (scaling.track), F (scaling.counted_permille) },
  [PLB_RECORD_FAILURE] = { F (warning.code), F (warning.message), F (warning.fix) },
  [PLB_RECORD_OFFER] = { F (offer.name), F (offer.title), F (offer.description), F (offer.group),
                         F (offer.unit), F (offer.kind), F (offer.needs_target), F (offer.available),
                         F (offer.reason), F (offer.follows_target), F (offer.is_foreign), F (offer.product), F (offer.family), F (offer.facts) },
  [PLB_RECORD_PROCESS] = { F (process.pid), F (process.uid), F (process.name), F (process.command),
                           F (process.is_own) },
  [PLB_RECORD_FILE] = { F (file.name), F (file.is_folder), F (file.is_executable) },
  [PLB_RECORD_CONTENTS] = { F (contents.error), F (contents.size), F (contents.age_ns),
                            F (contents.process_age_ns), F (contents.boot_id) },
  [PLB_RECORD_REQUEST] = { F (request.action), F (request.stream), F (request.counters), F (request.rate_hz),
                           F (request.duration_ns), F (request.target), F (request.command),
                           F (request.environment), F (request.folder), F (request.pid), F (request.package),
                           F (request.uid), F (request.logcat), F (request.silence_ns),
                           F (request.sample_rate_hz), F (request.call_stacks), F (request.image),
                           F (request.build_id) },
  [PLB_RECORD_HEARTBEAT] = { { FIELD_NONE } },
};
/* clang-format on */

_Static_assert(sizeof (PlbRecord) <= UINT8_MAX, "a field's offset must fit in a byte");

static bool
is_known (uint64_t kind)
{
  if (kind == PLB_RECORD_STOP || kind == PLB_RECORD_HEARTBEAT)
    return true;
  return kind < sizeof schemas / sizeof *schemas && schemas[kind][0].type != FIELD_NONE;
}

const char *
plb_strings_next (PlbStrings strings, const char *previous)
{
  size_t offset = previous != NULL ? (size_t) (previous - strings.data) + strlen (previous) + 1 : 0;

  return offset < strings.size ? strings.data + offset : NULL;
}

/* A tag is the field's number, doubled, plus 1 when a block follows in place of a number. */
static void
put_field (PlbBuffer *out, unsigned number, FieldType type, const void *member)
{
  PlbStrings text = { 0 };

  if (type == FIELD_NUMBER && *(const int64_t *) member != 0)
    {
      plb_buffer_put_varint (out, number << 1);
      plb_buffer_put_signed (out, *(const int64_t *) member);
    }
  else if (type == FIELD_STRINGS)
    text = *(const PlbStrings *) member;
  else if (type == FIELD_STRING)
    {
      text.data = *(const char *const *) member;
      text.size = text.data != NULL && *text.data != '\0' ? strlen (text.data) + 1 : 0;
    }

  if (text.size > 0)
    {
      plb_buffer_put_varint (out, number << 1 | 1);
      plb_buffer_put_varint (out, text.size);
      plb_buffer_put (out, text.data, text.size);
    }
}

void
plb_record_encode (PlbBuffer *out, const PlbRecord *record)
{
  const Field *fields = schemas[record->kind];

  plb_buffer_put_varint (out, record->kind);
  for (unsigned i = 0; i < MAX_FIELDS && fields[i].type != FIELD_NONE; i++)
    put_field (out, i + 1, fields[i].type, (const char *) record + fields[i].offset);
  plb_buffer_put_varint (out, 0);
}

void
plb_record_write_chunk (PlbBuffer *out, uint32_t stream, uint32_t sequence, const PlbRecord *record)
{
  PlbBuffer payload = { 0 };

  plb_record_encode (&payload, record);
  out->failed |= payload.failed;
  plb_chunk_write (out, &(PlbChunk){
                            .type = record->kind == PLB_RECORD_END ? PLB_CHUNK_END : PLB_CHUNK_RECORDS,
                            .flags = PLB_CHUNK_MUST_UNDERSTAND,
                            .stream = stream,
                            .sequence = sequence,
                            .size = (uint32_t) payload.size,
                            .payload = payload.data,
                        });
  plb_buffer_clear (&payload);
}

static bool
read_field (PlbCursor *in, uint64_t tag, FieldType type, void *member)
{
  if ((tag & 1) == 0)
    {
      int64_t number = plb_cursor_signed (in);

      if (type == FIELD_NUMBER)
        *(int64_t *) member = number;
      return type == FIELD_NUMBER || type == FIELD_NONE;
    }

  PlbCursor block = plb_cursor_block (in);
  if (type == FIELD_NONE)
    return true;
  if (type == FIELD_NUMBER || block.left == 0 || block.at[block.left - 1] != '\0')
    return false;

  if (type == FIELD_STRING)
    *(const char **) member = (const char *) block.at;
  else
    *(PlbStrings *) member = (PlbStrings){ (const char *) block.at, block.left };
  return true;
}

bool
plb_records_decode (const uint8_t *data, size_t size, PlbRecordFunc func, void *user_data)
{
  PlbCursor in = plb_cursor_over (data, size);

  while (in.left > 0)
    {
      uint64_t kind = plb_cursor_varint (&in);
      const Field *fields = schemas[is_known (kind) ? kind : 0];
      PlbRecord record;

      memset (&record, 0, sizeof record);
      record.kind = (PlbRecordKind) kind;
      for (size_t i = 0; i < MAX_FIELDS; i++)
        if (fields[i].type == FIELD_STRING)
          *(const char **) ((char *) &record + fields[i].offset) = "";

      for (uint64_t tag; (tag = plb_cursor_varint (&in)) != 0;)
        {
          uint64_t index = (tag >> 1) - 1;
          Field field = index < MAX_FIELDS ? fields[index] : (Field){ FIELD_NONE };

          if (!read_field (&in, tag, field.type, (char *) &record + field.offset))
            return false;
        }

      if (in.failed)
        return false;
      if (is_known (kind))
        func (&record, user_data);
    }
  return true;
}
