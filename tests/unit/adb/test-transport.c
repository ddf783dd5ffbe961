/* The test plays the device, at the other end of a wire. */

#include <sys/socket.h>

#include "adb/packet.h"
#include "adb/transport.h"

#define MAX_PAYLOAD 4096
#define REMOTE_ID 77

typedef struct
{
  PlbAdbWire wire;
  GSocket *socket;
} Wire;

static gboolean
wire_receive (PlbAdbWire *wire, void *buffer, gsize size, gint64 deadline_us, GCancellable *cancellable,
              GError **error)
{
  GSocket *socket = ((Wire *) wire)->socket;

  return plb_adb_socket_wait (socket, plb_adb_time_left (deadline_us), cancellable, error)
         && plb_adb_socket_read (socket, buffer, size, cancellable, error);
}

static gboolean
wire_send (PlbAdbWire *wire, const guint8 *packet, gsize size, GCancellable *cancellable, GError **error)
{
  return plb_adb_socket_write (((Wire *) wire)->socket, packet, size, cancellable, error);
}

static void
wire_free (PlbAdbWire *wire)
{
  g_object_unref (((Wire *) wire)->socket);
  g_free (wire);
}

static PlbAdbWire *
wire_new (int fd)
{
  Wire wire = { { wire_receive, wire_send, NULL, wire_free }, g_socket_new_from_fd (fd, NULL) };

  g_socket_set_blocking (wire.socket, FALSE);
  return g_memdup2 (&wire, sizeof wire);
}

typedef struct
{
  PlbAdbWire *device;
  PlbAdbTransport *transport;
  GSocket *stream;
  guint32 id;
} Fixture;

static guint8 room[PLB_ADB_MAX_PAYLOAD];

static PlbAdbPacket
expect (Fixture *self, PlbAdbCommand command)
{
  PlbAdbPacket packet = { 0 };

  g_assert_true (plb_adb_packet_receive (self->device, &packet, room, G_MAXINT64, NULL, NULL));
  g_assert_cmphex (packet.command, ==, command);
  return packet;
}

static void
say (Fixture *self, PlbAdbCommand command, const void *payload, guint32 size)
{
  plb_adb_packet_send (self->device, (PlbAdbPacket){ command, REMOTE_ID, self->id, size, payload }, NULL,
                       NULL);
}

static gpointer
open_stream (gpointer transport)
{
  return plb_adb_transport_open (transport, "shell:", NULL, NULL);
}

static void
set_up (Fixture *self, gconstpointer unused)
{
  int ends[2];

  g_assert_cmpint (socketpair (AF_UNIX, SOCK_STREAM, 0, ends), ==, 0);
  self->device = wire_new (ends[0]);
  self->transport = plb_adb_transport_new (wire_new (ends[1]), MAX_PAYLOAD, 600000);

  GThread *opener = g_thread_new ("opener", open_stream, self->transport);
  self->id = expect (self, PLB_ADB_OPEN).arg0;
  g_assert_cmpstr ((char *) room, ==, "shell:");
  say (self, PLB_ADB_OKAY, NULL, 0);
  self->stream = g_thread_join (opener);
}

static void
await_end (Fixture *self)
{
  while (plb_adb_transport_keep (self->transport))
    g_usleep (100);
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  g_clear_object (&self->stream);
  wire_free (self->device);
  await_end (self);
  plb_adb_transport_unref (self->transport);
}

static void
test_writes_wait_for_okay (Fixture *self, gconstpointer unused)
{
  static const guint8 zeros[MAX_PAYLOAD + 1];

  g_assert_true (plb_adb_socket_write (self->stream, zeros, sizeof zeros, NULL, NULL));
  g_assert_cmpuint (expect (self, PLB_ADB_WRTE).size, ==, MAX_PAYLOAD);
  /* The refusal of the device's own stream comes next, and not the last byte. */
  say (self, PLB_ADB_OPEN, "tcp:1", 6);
  g_assert_cmpuint (expect (self, PLB_ADB_CLSE).arg0, ==, 0);
  say (self, PLB_ADB_OKAY, NULL, 0);
  g_assert_cmpuint (expect (self, PLB_ADB_WRTE).size, ==, 1);
  g_clear_object (&self->stream);
  g_assert_cmpuint (expect (self, PLB_ADB_CLSE).arg1, ==, REMOTE_ID);
}

static void
test_data_outlives_the_wire (Fixture *self, gconstpointer unused)
{
  g_autoptr (GError) error = NULL;
  gsize size = 0;

  for (int i = 0; i < 3; i++)
    say (self, PLB_ADB_WRTE, room, sizeof room);
  g_socket_send (((Wire *) self->device)->socket, (char *) room, PLB_ADB_HEADER_SIZE, NULL, NULL);
  g_socket_shutdown (((Wire *) self->device)->socket, FALSE, TRUE, NULL);
  await_end (self);
  for (gssize count;
       (count = plb_adb_socket_read_some (self->stream, room, sizeof room, -1, NULL, &error)) > 0;)
    size += count;
  g_assert_cmpuint (size, ==, 3 * sizeof room);
  g_assert_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_CLOSED);
}

static void
test_a_flood_is_a_fault (Fixture *self, gconstpointer unused)
{
  for (int i = 0; i < 12; i++)
    say (self, PLB_ADB_WRTE, room, sizeof room);
  await_end (self);

  g_autofree char *fault = plb_adb_transport_dup_fault (self->transport);
  g_assert_nonnull (strstr (fault, "without waiting"));
}

/* Whatever a device sends, a stream gets only what was written to it, in order, and then its end. */
static void
test_any_packets (void)
{
  static const guint32 commands[]
      = { PLB_ADB_WRTE, PLB_ADB_WRTE, PLB_ADB_WRTE, PLB_ADB_OPEN, PLB_ADB_STLS, 0, PLB_ADB_CLSE };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < 40; round++)
    {
      g_autoptr (GByteArray) due = g_byte_array_new ();
      guint8 got[64];
      gboolean is_open = TRUE;
      gsize size = 0;
      Fixture self;

      set_up (&self, NULL);
      for (guint8 i = 0; i < 30; i++)
        {
          PlbAdbPacket packet
              = { commands[g_rand_int_range (rand, 0, G_N_ELEMENTS (commands))],
                  REMOTE_ID + g_rand_boolean (rand), self.id + g_rand_int_range (rand, 0, 2), 1, &i };

          plb_adb_packet_send (self.device, packet, NULL, NULL);
          is_open &= packet.command != PLB_ADB_CLSE || packet.arg1 != self.id;
          if (is_open && packet.command == PLB_ADB_WRTE && packet.arg0 == REMOTE_ID && packet.arg1 == self.id)
            g_byte_array_append (due, &i, 1);
        }
      say (&self, PLB_ADB_CNXN, NULL, 0);
      for (gssize count;
           (count = plb_adb_socket_read_some (self.stream, got + size, sizeof got - size, -1, NULL, NULL))
           > 0;)
        size += count;
      g_assert_cmpmem (got, size, due->data, due->len);
      tear_down (&self, NULL);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/transport/writes-wait-for-okay", Fixture, NULL, set_up, test_writes_wait_for_okay, tear_down);
  g_test_add ("/transport/data-outlives-the-wire", Fixture, NULL, set_up, test_data_outlives_the_wire,
              tear_down);
  g_test_add ("/transport/a-flood-is-a-fault", Fixture, NULL, set_up, test_a_flood_is_a_fault, tear_down);
  g_test_add_func ("/transport/any-packets", test_any_packets);
  return g_test_run ();
}
