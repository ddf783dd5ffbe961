/* A track event's arguments. Nested ones become "outer.inner" and "list[0]". */
#include "config.h"

#include <glib/gi18n.h>

#include "exchange/perfetto/reader-private.h"

#define MAX_ARGUMENTS 4096
#define MAX_DEPTH 16

static void
skip (PlbPerfettoReader *self, guint64 count)
{
  plb_builder_skip (self->builder, _ ("arguments that are damaged, too many or nested too deeply"), count);
}

static void
add (PlbPerfettoReader *self, PlbArgument argument)
{
  if (self->arguments->len < MAX_ARGUMENTS)
    g_array_append_val (self->arguments, argument);
  else
    skip (self, 1);
}

static void
add_text (PlbPerfettoReader *self, const char *name, const char *text)
{
  if (text != NULL)
    add (self, (PlbArgument){ name, PLB_ARGUMENT_STRING, .string = text });
}

static const char *
name_entry (PlbPerfettoReader *self, const char *outer, const char *inner)
{
  return outer != NULL ? plb_pf_arena_printf (&self->arena, "%.500s.%.200s", outer, plb_pf_text (inner))
                       : plb_pf_text (inner);
}

static const char *
name_item (PlbPerfettoReader *self, const char *outer, gsize index)
{
  return plb_pf_arena_printf (&self->arena, "%.500s[%zu]", outer, index);
}

/* Returns: (nullable): NULL, once counted, past a limit */
static gpointer
unpack (PlbPerfettoReader *self, const ProtobufCMessageDescriptor *type, ProtobufCBinaryData bytes,
        guint depth)
{
  gpointer message = depth < MAX_DEPTH && self->arguments->len < MAX_ARGUMENTS
                         ? plb_pf_arena_unpack (&self->arena, type, plb_cursor_over (bytes.data, bytes.len))
                         : NULL;

  if (message == NULL)
    skip (self, 1);
  return message;
}

static void
add_nested (PlbPerfettoReader *self, const char *name, const Pf__NestedValue *value, guint depth)
{
  const Pf__NestedValue *inner;

  if (value->has_integer)
    add (self, (PlbArgument){ name, PLB_ARGUMENT_INT, .integer = value->integer });
  else if (value->has_real)
    add (self, (PlbArgument){ name, PLB_ARGUMENT_DOUBLE, .real = value->real });
  else
    add_text (self, name, !value->has_boolean ? value->text : value->boolean ? "true" : "false");

  for (gsize i = 0; i < MIN (value->n_keys, value->n_entries); i++)
    if ((inner = unpack (self, &pf__nested_value__descriptor, value->entries[i], depth)) != NULL)
      add_nested (self, name_entry (self, name, value->keys[i]), inner, depth + 1);
  for (gsize i = 0; i < value->n_items; i++)
    if ((inner = unpack (self, &pf__nested_value__descriptor, value->items[i], depth)) != NULL)
      add_nested (self, name_item (self, name, i), inner, depth + 1);
}

static const char *
find_name (const PfSequence *sequence, const Pf__Annotation *annotation)
{
  return annotation->has_name_iid ? plb_pf_find_text (sequence, PF_ANNOTATION_NAMES, annotation->name_iid)
                                  : annotation->name;
}

static void
add_plain (PlbPerfettoReader *self, const PfSequence *sequence, const char *name, const Pf__Annotation *value)
{
  if (value->has_integer || (value->has_natural && value->natural <= G_MAXINT64))
    add (self, (PlbArgument){ name, PLB_ARGUMENT_INT,
                              .integer = value->has_integer ? value->integer : (gint64) value->natural });
  else if (value->has_natural)
    add_text (self, name, plb_pf_arena_printf (&self->arena, "%" G_GUINT64_FORMAT, value->natural));
  else if (value->has_real)
    add (self, (PlbArgument){ name, PLB_ARGUMENT_DOUBLE, .real = value->real });
  else if (value->has_boolean)
    add_text (self, name, value->boolean ? "true" : "false");
  else if (value->has_pointer)
    add_text (self, name, plb_pf_arena_printf (&self->arena, "0x%" G_GINT64_MODIFIER "x", value->pointer));
  else if (value->has_text_iid)
    add_text (self, name, plb_pf_text (plb_pf_find_text (sequence, PF_ANNOTATION_TEXTS, value->text_iid)));
  else
    add_text (self, name, value->text != NULL ? value->text : value->json);
  self->n_typed_arguments += value->base.n_unknown_fields > 0;
}

static void
add_annotation (PlbPerfettoReader *self, const PfSequence *sequence, const char *name,
                const Pf__Annotation *value, guint depth)
{
  const Pf__NestedValue *nested;
  const Pf__Annotation *inner;

  add_plain (self, sequence, name, value);
  if (value->has_nested
      && (nested = unpack (self, &pf__nested_value__descriptor, value->nested, depth)) != NULL)
    add_nested (self, name, nested, depth + 1);
  for (gsize i = 0; i < value->n_entries; i++)
    if ((inner = unpack (self, &pf__annotation__descriptor, value->entries[i], depth)) != NULL)
      add_annotation (self, sequence, name_entry (self, name, find_name (sequence, inner)), inner, depth + 1);
  for (gsize i = 0; i < value->n_items; i++)
    if ((inner = unpack (self, &pf__annotation__descriptor, value->items[i], depth)) != NULL)
      add_annotation (self, sequence, name_item (self, name, i), inner, depth + 1);
}

static const Pf__SourceLocation *
find_location (PlbPerfettoReader *self, const PfSequence *sequence, guint64 iid)
{
  const PfInterned *entry = plb_pf_find_interned (sequence, PF_LOCATIONS, iid);

  return entry != NULL && entry->size <= G_MAXUINT16
             ? PF_UNPACK (self, source_location, plb_cursor_over (entry->data, entry->size))
             : NULL;
}

static const char *
print_place (PlbPerfettoReader *self, const Pf__SourceLocation *location)
{
  if (location == NULL || location->file == NULL || location->line == 0)
    return location != NULL ? location->file : NULL;
  return plb_pf_arena_printf (&self->arena, "%s:%u", location->file, location->line);
}

const char *
plb_pf_find_place (PlbPerfettoReader *self, const PfSequence *sequence, guint64 iid)
{
  return print_place (self, find_location (self, sequence, iid));
}

static void
add_location (PlbPerfettoReader *self, const char *place, const char *function,
              const Pf__SourceLocation *location)
{
  add_text (self, place, print_place (self, location));
  add_text (self, function, location != NULL ? location->function : NULL);
}

void
plb_pf_read_arguments (PlbPerfettoReader *self, PfEvent *event)
{
  const Pf__TrackEvent *message = event->message;
  const PfSequence *sequence = event->sequence;

  self->arguments->len = 0;
  for (gsize i = 0; i < message->n_annotations; i++)
    add_annotation (self, sequence, name_entry (self, NULL, find_name (sequence, message->annotations[i])),
                    message->annotations[i], 0);
  if (message->task != NULL)
    add_location (self, "posted_from", "posted_by",
                  find_location (self, sequence, message->task->posted_from_iid));
  if (message->location != NULL || message->has_location_iid)
    add_location (self, "source", "function",
                  message->location != NULL ? message->location
                                            : find_location (self, sequence, message->location_iid));
  if (*event->category != '\0' && message->type != PF_SLICE_END
      && (message->legacy == NULL || message->legacy->phase == 0
          || strchr ("EeF", (char) message->legacy->phase) == NULL))
    add_text (self, "category", event->category);
  event->slice.arguments = (const PlbArgument *) self->arguments->data;
  event->slice.n_arguments = self->arguments->len;
}
