/* The source for code inside the program, fed with rings that this process makes and hands to it alone. */
#include "fixture.h"
#include "sources/inside/inlet.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define RING_SIZE 8192u

static PlbFamily family = { .root = "" };

static void
start (Fixture *self)
{
  self->context.family = &family;
  self->context.start_ns = 1;
  g_assert_true (fixture_start (self, &plb_inside_source));
}

static int
call (Fixture *self)
{
  struct sockaddr_un address;
  socklen_t size = sizeof address;
  int fd = socket (AF_UNIX, SOCK_STREAM, 0);

  g_assert_no_errno (getsockname (self->source->fds[0], (struct sockaddr *) &address, &size));
  g_assert_no_errno (connect (fd, (struct sockaddr *) &address, size));
  return fd;
}

/* Closes both. */
static void
hand_over (int fd, int memory)
{
  g_assert_true (plumbline_c_send (fd, 0, memory));
  close (memory);
  close (fd);
}

static PlumblineRing *
make_ring (int fd, uint32_t writer)
{
  int memory = (int) plumbline_c_make_memory (sizeof (PlumblineRing) + RING_SIZE);
  PlumblineRing *ring = plumbline_c_map (memory, writer, RING_SIZE);

  ring->n_offers = 1;
  ring->tid = 7;
  hand_over (fd, memory);
  return ring;
}

static void
free_ring (PlumblineRing *ring)
{
  munmap (ring, sizeof *ring + RING_SIZE);
}

/* The source takes no time to be later than the real one, and the fixture counts from T0. */
static gboolean
write_at (PlumblineRing *ring, unsigned type, int64_t ms, const char *name)
{
  static const int64_t no_budget;

  return plumbline_c_write (ring, type, ms * PLB_MS, type == PLUMBLINE_RECORD_FRAME ? &no_budget : NULL,
                            name);
}

static void
test_no_frame_spans_a_loss (Fixture *self, gconstpointer unused)
{
  start (self);

  PlumblineRing *ring = make_ring (call (self), PLUMBLINE_WRITER_THREAD);
  for (int ms = 10; ms <= 50; ms += 10)
    if (ms == 30)
      plumbline_c_lose (ring, PLUMBLINE_LOST_FRAMES, 1);
    else
      write_at (ring, PLUMBLINE_RECORD_FRAME, ms, "");
  fixture_poll (self);

  g_assert_cmpstr (fixture_points (self, "frame.interval[0]"), ==,
                   "Frame -999990--999980, Frame -999960--999950");
  g_assert_true (g_str_has_prefix (fixture_warnings (self), "annotations-lost"));
  free_ring (ring);
}

static void
test_threads_share_a_stream (Fixture *self, gconstpointer unused)
{
  start (self);

  PlumblineRing *rings[] = { make_ring (call (self), PLUMBLINE_WRITER_THREAD),
                             make_ring (call (self), PLUMBLINE_WRITER_THREAD) };
  for (int i = 1; i <= 3; i++)
    write_at (rings[i % 2], PLUMBLINE_RECORD_FRAME, 10 * i, "");
  fixture_poll (self);

  g_assert_cmpstr (fixture_points (self, "frame.interval[0]"), ==,
                   "Frame -999990--999980, Frame -999980--999970");
  free_ring (rings[0]);
  free_ring (rings[1]);
}

static void
test_a_slow_caller_is_waited_for (Fixture *self, gconstpointer unused)
{
  start (self);

  int fd = call (self);
  fixture_poll (self);

  PlumblineRing *ring = make_ring (fd, PLUMBLINE_WRITER_THREAD);
  write_at (ring, PLUMBLINE_RECORD_MARK, 10, "late");
  fixture_poll (self);

  g_assert_cmpstr (fixture_points (self, "app.annotations[7]"), ==, "late -999990--999990");
  free_ring (ring);
}

static void
test_records_survive_wrapping (Fixture *self, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) expected = g_string_new ("");

  start (self);

  PlumblineRing *ring = make_ring (call (self), PLUMBLINE_WRITER_THREAD);
  for (int i = 0; i < 1000; i++)
    {
      g_autofree char *name = g_strnfill (g_rand_int_range (rand, 1, PLUMBLINE_MAX_NAME + 1), 'a' + i % 26);

      if (!write_at (ring, PLUMBLINE_RECORD_MARK, 10, name))
        {
          fixture_poll (self);
          g_assert_true (write_at (ring, PLUMBLINE_RECORD_MARK, 10, name));
        }
      g_string_append_printf (expected, "%s%s -999990--999990", i > 0 ? ", " : "", name);
    }
  fixture_poll (self);

  g_assert_cmpstr (fixture_points (self, "app.annotations[7]"), ==, expected->str);
  free_ring (ring);
}

static void
test_memory_that_can_shrink_is_not_mapped (Fixture *self, gconstpointer unused)
{
  int memory = memfd_create ("unsealed", 0);

  start (self);
  g_assert_no_errno (ftruncate (memory, sizeof (PlumblineRing) + RING_SIZE));

  PlumblineRing *ring = plumbline_c_map (memory, PLUMBLINE_WRITER_THREAD, RING_SIZE);
  hand_over (call (self), memory);
  fixture_poll (self);

  g_assert_cmpuint (ring->reader, ==, 0);
  g_assert_true (g_str_has_prefix (fixture_warnings (self), "channel-version"));
  free_ring (ring);
}

static void
test_counters_are_limited (Fixture *self, gconstpointer unused)
{
  start (self);

  PlumblineRing *ring = make_ring (call (self), PLUMBLINE_WRITER_THREAD);
  for (int i = 1; i <= 1030; i++)
    {
      g_autofree char *name = g_strdup_printf ("%d", i);

      g_assert_true (plumbline_c_write (ring, PLUMBLINE_RECORD_COUNTER, PLB_MS, &(double){ i }, name));
      if (i % 103 == 0)
        fixture_poll (self);
    }

  g_assert_true (g_str_has_prefix (fixture_warnings (self), "too-many-tracks"));
  g_assert_cmpint (self->n_points, ==, 1024);
  g_assert_cmpint (self->n_lost_points, ==, 6);
  free_ring (ring);
}

/* Bytes that are mostly small or zero pass for counts and for the ends of text. */
static void
write_noise (GRand *rand, PlumblineRing *ring)
{
  static const int64_t times[] = { INT64_MIN, -1, 0, PLB_MS, PLB_SECOND, INT64_MAX };
  uint32_t size = g_rand_int_range (rand, 4, 24) * PLUMBLINE_ALIGNMENT;
  PlumblineRecord *record
      = plumbline_c_reserve (ring, g_rand_int_range (rand, 0, PLB_WIRE_WARNING + 2),
                             times[g_rand_int_range (rand, 0, G_N_ELEMENTS (times))], size, 0);

  if (record == NULL)
    return;
  for (uint8_t *byte = (uint8_t *) (record + 1); size-- > 0; byte++)
    *byte
        = g_rand_int_range (rand, 0, 4) > 0 ? 0 : g_rand_int_range (rand, 0, g_rand_boolean (rand) ? 4 : 256);
  plumbline_c_commit (ring, record);
}

static void
test_any_bytes_give_a_sound_stream (Fixture *self, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (8);

  for (int round = 0; round < 400; round++)
    {
      start (self);

      PlumblineRing *ring = make_ring (call (self), round % 2);
      for (int pass = 0; pass < 3; pass++)
        {
          for (int i = 0; i < 20; i++)
            write_noise (rand, ring);

          /* The writer itself goes on with what it knew. */
          PlumblineRing known = *ring;
          size_t reach = g_rand_boolean (rand) ? sizeof *ring : sizeof *ring + RING_SIZE;
          for (int edits = g_rand_int_range (rand, 0, 8); edits > 0; edits--)
            ((uint8_t *) ring)[g_rand_int_range (rand, 0, (int) reach)] = g_rand_int (rand);
          fixture_poll (self);
          ring->size = known.size;
          ring->head = known.head;
        }
      ring->state = PLUMBLINE_STATE_CLOSED;
      self->context.is_ending = round % 2 == PLUMBLINE_WRITER_THREAD;
      fixture_poll (self);
      self->context.is_ending = false;
      fixture_receive (self, FALSE);
      free_ring (ring);
    }

  g_assert_nonnull (strstr (fixture_warnings (self), "channel-damaged"));
  g_assert_nonnull (fixture_points (self, "gpu.workload[0]"));
  g_assert_nonnull (fixture_points (self, "frame.interval[0]"));
  g_assert_cmpint (self->n_points, >, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  plb_family_adopt (&family, getpid (), true);
  fixture_add ("/agent/inside/no-frame-spans-a-loss", test_no_frame_spans_a_loss);
  fixture_add ("/agent/inside/threads-share-a-stream", test_threads_share_a_stream);
  fixture_add ("/agent/inside/a-slow-caller-is-waited-for", test_a_slow_caller_is_waited_for);
  fixture_add ("/agent/inside/records-survive-wrapping", test_records_survive_wrapping);
  fixture_add ("/agent/inside/memory-that-can-shrink-is-not-mapped",
               test_memory_that_can_shrink_is_not_mapped);
  fixture_add ("/agent/inside/counters-are-limited", test_counters_are_limited);
  fixture_add ("/agent/inside/any-bytes-give-a-sound-stream", test_any_bytes_give_a_sound_stream);
  return g_test_run ();
}
