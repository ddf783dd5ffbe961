/* The bytes of one file in an archive. */
#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <lzma.h>

#include "capture/files.h"
#include "exchange/front/archive.h"
#include "exchange/front/codecs.h"
#include "exchange/front/input-private.h"

#define BUFFER_SIZE (32u << 10)

typedef struct
{
  GInputStream parent;
  int fd;
  PlbMember member;  /* without its name */
  gpointer inflater; /* nullable */
  guint64 n_taken;
  guint64 n_given;
  guint32 crc;
  gboolean is_over;
  gboolean is_damaged;
  guint8 *buffer;
  gsize start;
  gsize end;
} PlbMemberStream;

typedef GInputStreamClass PlbMemberStreamClass;

GType plb_member_stream_get_type (void);
G_DEFINE_FINAL_TYPE (PlbMemberStream, plb_member_stream, G_TYPE_INPUT_STREAM)

static gssize
take (PlbMemberStream *self, void *data, gsize size, GError **error)
{
  gssize count = plb_read_at (self->fd, data, MIN (size, self->member.packed_size - self->n_taken),
                              self->member.offset + self->n_taken);
  int code = errno;

  if (count < 0)
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "%s.", g_strerror (code));
  self->n_taken += (guint64) MAX (count, 0);
  return count;
}

static gssize
inflate_some (PlbMemberStream *self, void *data, gsize size, GCancellable *cancellable, GError **error)
{
  while (!self->is_over)
    {
      PlbUnpackStep step = { self->buffer + self->start, self->end - self->start, data, size };
      PlbUnpackResult result = plb_deflate_codec.step (self->inflater, &step);

      self->start += step.in_size;
      self->is_over = result != PLB_UNPACK_MORE;
      self->is_damaged = result == PLB_UNPACK_DAMAGED;
      if (step.out_size > 0 || self->is_over)
        return (gssize) step.out_size;
      if (step.in_size > 0)
        continue;

      gssize count = g_cancellable_set_error_if_cancelled (cancellable, error)
                         ? -1
                         : take (self, self->buffer, BUFFER_SIZE, error);
      if (count < 0)
        return -1;
      self->start = 0;
      self->end = (gsize) count;
      self->is_over = self->is_damaged = count == 0;
    }
  return 0;
}

static gssize
plb_member_stream_read (GInputStream *stream, void *data, gsize size, GCancellable *cancellable,
                        GError **error)
{
  PlbMemberStream *self = (PlbMemberStream *) stream;

  if (!plb_check_expansion (self->member.packed_size, MAX (self->n_given, self->member.size), error))
    return -1;

  gssize count = self->inflater != NULL ? inflate_some (self, data, size, cancellable, error)
                                        : take (self, data, size, error);
  if (count > 0)
    {
      self->n_given += (guint64) count;
      self->crc = self->member.has_crc ? lzma_crc32 (data, (gsize) count, self->crc) : 0;
    }
  /* A deflated entry knows its own end. */
  else if (count == 0
           && ((self->inflater != NULL ? self->is_damaged : self->member.is_cut)
               || self->crc != self->member.crc))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                           _ ("The archive is cut off or damaged."));
      return -1;
    }
  return count;
}

static void
plb_member_stream_finalize (GObject *object)
{
  PlbMemberStream *self = (PlbMemberStream *) object;

  g_clear_pointer (&self->inflater, plb_deflate_codec.end);
  g_free (self->buffer);
  G_OBJECT_CLASS (plb_member_stream_parent_class)->finalize (object);
}

static void
plb_member_stream_class_init (PlbMemberStreamClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_member_stream_finalize;
  klass->read_fn = plb_member_stream_read;
}

static void
plb_member_stream_init (PlbMemberStream *self)
{
  self->buffer = g_malloc (BUFFER_SIZE);
}

PlbInput *
plb_member_open (const PlbMember *member, int fd, GCancellable *cancellable)
{
  g_autoptr (GInputStream) stream = g_object_new (plb_member_stream_get_type (), NULL);
  PlbMemberStream *self = (PlbMemberStream *) stream;

  self->fd = fd;
  self->member = *member;
  self->member.name = NULL;
  self->inflater = member->is_deflated ? plb_deflate_codec.begin () : NULL;
  return plb_input_new_member (stream, member->size, member->packed_size, cancellable);
}
