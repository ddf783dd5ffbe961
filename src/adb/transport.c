/* Two threads serve a transport. The reader takes packets off the wire. The pump waits on the streams'
 * sockets, and alone closes streams and the wire. Nothing is sent while the lock is held. */

#include "config.h"

#include "adb/transport.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "adb/packet.h"

/* Of a stream's socket. A small write is over soon, so on a slow link the others' heartbeats get their turn.
 */
#define OUTGOING_SIZE (64 << 10)
#define INCOMING_SIZE (1 << 20)
#define CANCEL_POLL_US (50 * G_TIME_SPAN_MILLISECOND)
/* A device must wait for each write to be acknowledged, so it cannot fill more than this. */
#define MAX_BACKLOG (4 * PLB_ADB_MAX_PAYLOAD)

typedef struct
{
  guint32 id;
  guint32 remote_id; /* 0 until the device accepts it */
  int fd;
  gboolean is_opening; /* its opener still looks at it */
  gboolean may_write;
  gboolean is_closed; /* by the device */
  gboolean owes_okay;
  GByteArray *backlog; /* what its socket has not taken yet */
} Stream;

struct PlbAdbTransport
{
  guint32 max_payload;
  gint64 idle_us;
  GCancellable *stop;
  int wake_fd;

  GMutex send_lock;
  PlbAdbWire *wire; /* freed under both locks */

  GMutex lock;
  GCond changed;
  GPtrArray *streams;
  guint32 last_id;
  gint64 used_us;
  gboolean has_ended;
  char *fault;
};

static void
stream_free (gpointer data)
{
  Stream *stream = data;

  close (stream->fd);
  g_byte_array_unref (stream->backlog);
  g_free (stream);
}

static void
transport_clear (gpointer data)
{
  PlbAdbTransport *self = data;

  g_ptr_array_unref (self->streams);
  g_cancellable_release_fd (self->stop);
  g_object_unref (self->stop);
  close (self->wake_fd);
  g_mutex_clear (&self->send_lock);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self->fault);
}

PlbAdbTransport *
plb_adb_transport_ref (PlbAdbTransport *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
plb_adb_transport_unref (PlbAdbTransport *self)
{
  g_atomic_rc_box_release_full (self, transport_clear);
}

/* With the lock. */
static void
notify (PlbAdbTransport *self)
{
  g_cond_broadcast (&self->changed);
  eventfd_write (self->wake_fd, 1);
}

/* With the lock. @fault: (nullable) */
static void
end (PlbAdbTransport *self, const char *fault)
{
  if (!self->has_ended)
    self->fault = g_strdup (fault);
  self->has_ended = TRUE;
  for (guint i = 0; i < self->streams->len; i++)
    ((Stream *) self->streams->pdata[i])->is_closed = TRUE;
  notify (self);
}

/* Lets go of the lock meanwhile. */
static void
say (PlbAdbTransport *self, PlbAdbPacket packet)
{
  g_mutex_unlock (&self->lock);
  g_mutex_lock (&self->send_lock);
  gboolean sent = self->wire != NULL && plb_adb_packet_send (self->wire, packet, self->stop, NULL);
  g_mutex_unlock (&self->send_lock);
  g_mutex_lock (&self->lock);
  if (!sent)
    end (self, NULL);
}

static Stream *
find_stream (PlbAdbTransport *self, guint32 id)
{
  for (guint i = 0; i < self->streams->len; i++)
    if (((Stream *) self->streams->pdata[i])->id == id)
      return self->streams->pdata[i];
  return NULL;
}

/* Returns: how many bytes are done with, which is all of them once the socket's other end is closed */
static gsize
offer (const Stream *stream, const guint8 *data, gsize size)
{
  gssize count = send (stream->fd, data, size, MSG_NOSIGNAL | MSG_DONTWAIT);

  return count >= 0 ? (gsize) count : errno == EAGAIN ? 0 : size;
}

/* A write is acknowledged at once if nothing waits before it, so that the device prepares the next while
 * this one is being read. Otherwise the device is held up until the reader has caught up. */
static void
take_write (PlbAdbTransport *self, Stream *stream, const PlbAdbPacket *packet)
{
  guint32 id = stream->id;

  stream->owes_okay = stream->backlog->len > 0;
  if (!stream->owes_okay)
    say (self, (PlbAdbPacket){ PLB_ADB_OKAY, id, stream->remote_id });
  if ((stream = find_stream (self, id)) == NULL)
    return;

  gsize done = stream->backlog->len == 0 ? offer (stream, packet->payload, packet->size) : 0;
  g_byte_array_append (stream->backlog, packet->payload + done, packet->size - done);
  if (stream->backlog->len > MAX_BACKLOG)
    end (self, _ ("it sends without waiting to be acknowledged"));
  else if (done < packet->size)
    notify (self);
}

static void
take_packet (PlbAdbTransport *self, const PlbAdbPacket *packet)
{
  Stream *stream = find_stream (self, packet->arg1);

  /* It has started afresh, and forgotten every stream. */
  if (packet->command == PLB_ADB_CNXN || packet->command == PLB_ADB_AUTH)
    end (self, NULL);
  else if (packet->command == PLB_ADB_OPEN)
    say (self, (PlbAdbPacket){ PLB_ADB_CLSE, 0, packet->arg0 });
  else if (packet->command == PLB_ADB_OKAY && stream == NULL)
    say (self, (PlbAdbPacket){ PLB_ADB_CLSE, packet->arg1, packet->arg0 });
  else if (stream == NULL || stream->is_closed)
    return;
  else if (packet->command == PLB_ADB_WRTE && packet->arg0 == stream->remote_id)
    take_write (self, stream, packet);
  else if (packet->command == PLB_ADB_OKAY)
    {
      stream->remote_id = packet->arg0;
      stream->may_write = TRUE;
      notify (self);
    }
  else if (packet->command == PLB_ADB_CLSE)
    {
      stream->is_closed = TRUE;
      notify (self);
    }
}

static gpointer
run_reader (gpointer data)
{
  PlbAdbTransport *self = data;
  g_autofree guint8 *room = g_malloc (PLB_ADB_MAX_PAYLOAD);
  g_autoptr (GError) error = NULL;
  PlbAdbPacket packet;

  while (plb_adb_packet_receive (self->wire, &packet, room, G_MAXINT64, self->stop, &error))
    {
      g_mutex_lock (&self->lock);
      take_packet (self, &packet);
      g_mutex_unlock (&self->lock);
    }
  g_mutex_lock (&self->lock);
  end (self, g_error_matches (error, PLB_ADB_ERROR, PLB_ADB_ERROR_PROTOCOL) ? error->message : NULL);
  g_mutex_unlock (&self->lock);
  return NULL;
}

/* Returns: whether the stream goes on */
static gboolean
serve (PlbAdbTransport *self, Stream *stream, int events, guint8 *room)
{
  if (stream->backlog->len > 0)
    g_byte_array_remove_range (stream->backlog, 0,
                               offer (stream, stream->backlog->data, stream->backlog->len));
  if (stream->is_closed)
    return stream->backlog->len > 0;
  if (stream->owes_okay && stream->backlog->len == 0)
    {
      stream->owes_okay = FALSE;
      say (self, (PlbAdbPacket){ PLB_ADB_OKAY, stream->id, stream->remote_id });
    }
  if ((events & (POLLIN | POLLHUP)) == 0)
    return TRUE;

  gssize count = stream->may_write ? recv (stream->fd, room, self->max_payload, MSG_DONTWAIT) : 0;
  if (count > 0)
    {
      stream->may_write = FALSE;
      say (self, (PlbAdbPacket){ PLB_ADB_WRTE, stream->id, stream->remote_id, (guint32) count, room });
    }
  if (count > 0 || (count < 0 && errno == EAGAIN))
    return TRUE;
  if (stream->remote_id != 0)
    say (self, (PlbAdbPacket){ PLB_ADB_CLSE, stream->id, stream->remote_id });
  return FALSE;
}

static void
pump_once (PlbAdbTransport *self, guint8 *room)
{
  guint n_streams = self->streams->len;
  g_autofree struct pollfd *fds = g_new (struct pollfd, n_streams + 1);
  gint64 idle_end_us = self->used_us + self->idle_us;
  eventfd_t count;

  for (guint i = 0; i < n_streams; i++)
    {
      const Stream *stream = self->streams->pdata[i];

      fds[i] = (struct pollfd){ stream->fd, (short) ((stream->may_write && !stream->is_closed ? POLLIN : 0)
                                                     | (stream->backlog->len > 0 ? POLLOUT : 0)) };
    }
  fds[n_streams] = (struct pollfd){ self->wake_fd, POLLIN };
  g_mutex_unlock (&self->lock);
  poll (fds, n_streams + 1, n_streams > 0 ? -1 : plb_adb_time_left (idle_end_us) + 1);
  eventfd_read (self->wake_fd, &count);
  g_mutex_lock (&self->lock);

  /* Others only add streams, at the end. */
  for (guint i = self->streams->len; i-- > 0;)
    {
      Stream *stream = self->streams->pdata[i];

      if (!stream->is_opening && !serve (self, stream, i < n_streams ? fds[i].revents : 0, room))
        g_ptr_array_remove_index (self->streams, i);
      self->used_us = g_get_monotonic_time ();
    }
  if (g_get_monotonic_time () > self->used_us + self->idle_us)
    end (self, NULL);
}

static gpointer
run_pump (gpointer data)
{
  g_autoptr (PlbAdbTransport) self = data;
  g_autofree guint8 *room = g_malloc (self->max_payload);
  GThread *reader = g_thread_new ("plb-adb-reader", run_reader, self);

  g_mutex_lock (&self->lock);
  while (!self->has_ended)
    pump_once (self, room);
  g_mutex_unlock (&self->lock);

  g_cancellable_cancel (self->stop);
  g_thread_join (reader);
  g_mutex_lock (&self->send_lock);
  g_mutex_lock (&self->lock);
  self->wire->free (self->wire);
  self->wire = NULL;
  g_mutex_unlock (&self->send_lock);
  notify (self);

  /* What had arrived is still delivered. */
  while (self->streams->len > 0)
    pump_once (self, room);
  g_mutex_unlock (&self->lock);
  return NULL;
}

PlbAdbTransport *
plb_adb_transport_new (PlbAdbWire *wire, guint32 max_payload, int idle_ms)
{
  PlbAdbTransport *self = g_atomic_rc_box_new0 (PlbAdbTransport);

  self->wire = wire;
  self->max_payload = max_payload;
  self->idle_us = idle_ms * G_TIME_SPAN_MILLISECOND;
  self->used_us = g_get_monotonic_time ();
  self->streams = g_ptr_array_new_with_free_func (stream_free);
  self->wake_fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);
  self->stop = g_cancellable_new ();
  /* Otherwise each wait would make a descriptor and close it. */
  g_cancellable_get_fd (self->stop);
  g_mutex_init (&self->send_lock);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  g_thread_unref (g_thread_new ("plb-adb-pump", run_pump, plb_adb_transport_ref (self)));
  return self;
}

gboolean
plb_adb_transport_keep (PlbAdbTransport *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->used_us = g_get_monotonic_time ();
  while (self->has_ended && self->wire != NULL)
    g_cond_wait (&self->changed, &self->lock);
  return !self->has_ended;
}

char *
plb_adb_transport_dup_fault (PlbAdbTransport *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_strdup (self->fault);
}

/* With the lock. */
static gboolean
await_answer (PlbAdbTransport *self, const Stream *stream, GCancellable *cancellable, GError **error)
{
  gint64 deadline_us = g_get_monotonic_time () + PLB_ADB_TIMEOUT_MS * G_TIME_SPAN_MILLISECOND;

  while (stream->remote_id == 0 && !stream->is_closed)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      if (g_get_monotonic_time () > deadline_us)
        {
          /* The other streams have limits of their own, and the link may come back. */
          if (self->streams->len == 1)
            end (self, NULL);
          return plb_adb_fail_timed_out (error);
        }
      g_cond_wait_until (&self->changed, &self->lock, g_get_monotonic_time () + CANCEL_POLL_US);
    }
  if (stream->remote_id != 0)
    return TRUE;
  /* The server's word for a service that a device refuses. */
  g_set_error_literal (error, PLB_ADB_ERROR, self->has_ended ? PLB_ADB_ERROR_CLOSED : PLB_ADB_ERROR_REFUSED,
                       "closed");
  return FALSE;
}

GSocket *
plb_adb_transport_open (PlbAdbTransport *self, const char *service, GCancellable *cancellable, GError **error)
{
  gsize size = strlen (service) + 1;
  int ends[2];

  if (size > self->max_payload || socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    {
      g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
                   _ ("Could not open a stream to the device: %s."),
                   g_strerror (size > self->max_payload ? E2BIG : errno));
      return NULL;
    }
  setsockopt (ends[0], SOL_SOCKET, SO_SNDBUF, &(int){ OUTGOING_SIZE }, sizeof (int));
  setsockopt (ends[1], SOL_SOCKET, SO_SNDBUF, &(int){ INCOMING_SIZE }, sizeof (int));

  g_autoptr (GSocket) socket = g_socket_new_from_fd (ends[0], NULL);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Stream *stream = g_new (Stream, 1);
  gboolean is_pumped = !self->has_ended;

  *stream = (Stream){
    ++self->last_id, 0, ends[1], TRUE, .is_closed = !is_pumped, .backlog = g_byte_array_new ()
  };
  if (is_pumped)
    {
      g_ptr_array_add (self->streams, stream);
      say (self, (PlbAdbPacket){ PLB_ADB_OPEN, stream->id, 0, size, (const guint8 *) service });
    }

  gboolean is_open = await_answer (self, stream, cancellable, error);
  stream->is_opening = FALSE;
  notify (self);
  if (!is_pumped)
    stream_free (stream);
  g_socket_set_blocking (socket, FALSE);
  return is_open ? g_steal_pointer (&socket) : NULL;
}
