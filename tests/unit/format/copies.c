#include <glib.h>

#include "format/copies.h"

#define N_ROUNDS 60
#define N_THREADS 40 /* more than the encoder remembers */
#define STACK_SIZE 1024

static const guint n_registers[] = { 17, 33, 16 };
static const guint stack_pointers[] = { 7, 31, 13 };

static void
spell_sample (const PlbSample *sample, void *text)
{
  g_string_append_printf (text, "%u %" G_GINT64_FORMAT " %s %zu\n", sample->owner, sample->time_ns,
                          sample->event, sample->stack.depth);
}

static void
spell_copy (const PlbStackCopy *copy, void *text)
{
  spell_sample (&copy->sample, text);
  g_string_append_printf (text, "%d %zu %zu\n", copy->machine, copy->n_kernel_frames, copy->size);
  g_string_append_len (text, (const char *) copy->registers,
                       (gssize) (n_registers[copy->machine] * sizeof (guint64)));
  if (copy->size > 0)
    g_string_append_len (text, (const char *) copy->data, (gssize) copy->size);
}

/* Each thread's stack changes a little between its samples, and one of them ends at the highest address. */
static void
encode (GRand *rand, PlbCopyEncoder *encoder, PlbBuffer *out, GString *copies, GString *samples)
{
  static const guint64 frames[] = { 0xffffffff81000000, 0x401000, PLB_FRAME_NOT_UNWOUND };
  static guint8 stacks[N_THREADS][STACK_SIZE];
  int n_threads = g_rand_boolean (rand) ? 2 : N_THREADS;
  int n_rows = g_rand_int_range (rand, 1, 80);

  for (int row = 0; row < n_rows; row++)
    {
      guint thread = g_rand_int_range (rand, 0, n_threads);
      guint top = g_rand_int_range (rand, 0, STACK_SIZE + 1);
      PlbStackCopy copy = {
        .sample = { .track = 1, .owner = thread, .time_ns = row, .event = "cycles", .stack = { frames, 3 } },
        .n_kernel_frames = row % 2,
        .machine = (PlbMachine) g_rand_int_range (rand, 0, 3),
        .data = stacks[thread] + top,
        .size = g_rand_int_range (rand, 0, (int) (STACK_SIZE - top + 1)),
      };

      for (int i = 0; i < 5; i++)
        stacks[thread][g_rand_int_range (rand, 0, STACK_SIZE)] = (guint8) g_rand_int (rand);
      for (guint i = 0; i < n_registers[copy.machine]; i++)
        copy.registers[i] = (guint64) g_rand_int (rand) << g_rand_int_range (rand, 0, 40);
      copy.registers[stack_pointers[copy.machine]] = ((guint64) thread << 20) - STACK_SIZE + top;
      plb_copy_encoder_add (encoder, &copy);
      spell_copy (&copy, copies);
      spell_sample (&copy.sample, samples);
    }
  g_assert_cmpuint (plb_copy_encoder_finish (encoder, out).count, ==, n_rows);
  g_assert_cmpuint (plb_copy_encoder_get_size (encoder), ==, 0);
}

static void
test_each_chunk_round_trips_alone_and_survives_damage (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  PlbCopyEncoder *encoder = plb_copy_encoder_new ();

  for (int round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (GString) copies = g_string_new (NULL);
      g_autoptr (GString) samples = g_string_new (NULL);
      g_autoptr (GString) read = g_string_new (NULL);
      PlbBuffer payload = { 0 };

      encode (rand, encoder, &payload, copies, samples);
      g_assert_true (plb_copies_decode (payload.data, payload.size, spell_copy, read));
      g_assert_cmpmem (read->str, read->len, copies->str, copies->len);
      g_assert_true (
          plb_copies_decode_samples (payload.data, payload.size, spell_sample, g_string_truncate (read, 0)));
      g_assert_cmpstr (read->str, ==, samples->str);

      gsize size = g_rand_int_range (rand, 1, (int) payload.size);
      g_autofree guint8 *cut = g_memdup2 (payload.data, size);
      g_assert_false (plb_copies_decode (cut, size, spell_copy, read));

      g_autofree guint8 *garbled = g_memdup2 (payload.data, payload.size);
      for (int i = 0; i < 20; i++)
        {
          garbled[g_rand_int_range (rand, 0, (int) payload.size)] = (guint8) g_rand_int (rand);
          plb_copies_decode (garbled, payload.size, spell_copy, g_string_truncate (read, 0));
        }
      plb_buffer_clear (&payload);
    }
  plb_copy_encoder_free (encoder);
}

static void
test_unchanged_bytes_are_stored_once (void)
{
  static guint8 stack[32768];
  PlbCopyEncoder *encoder = plb_copy_encoder_new ();

  for (gsize i = 0; i < sizeof stack; i++)
    stack[i] = (guint8) (i * i >> 5);
  for (guint i = 0; i < 100; i++)
    {
      gsize top = (gsize) i * 16;
      PlbStackCopy copy = { .sample.owner = i % 2, .data = stack + top, .size = 16384 };

      copy.registers[stack_pointers[PLB_MACHINE_X86_64]] = 0x7000 + top;
      plb_copy_encoder_add (encoder, &copy);
    }

  g_assert_cmpuint (plb_copy_encoder_get_size (encoder), <, 3 * 16384);
  plb_copy_encoder_free (encoder);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/format/copies/each-chunk-round-trips-alone-and-survives-damage",
                   test_each_chunk_round_trips_alone_and_survives_damage);
  g_test_add_func ("/format/copies/unchanged-bytes-are-stored-once", test_unchanged_bytes_are_stored_once);
  return g_test_run ();
}
