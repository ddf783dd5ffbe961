/* The local pipe and the link, with shell scripts in the agent's place. */

#include "device/agent-link.h"
#include "device/command.h"
#include "device/monitor.h"

#include <glib/gstdio.h>
#include <unistd.h>

typedef struct
{
  PlbDevice *device;
  PlbBuffer bytes; /* what the script finds in the file "$1" */
  char *path;
  PlbAgentLink *link;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer unused)
{
  fixture->device = plb_devices_reach (PLB_LOCAL_DEVICE_ID, NULL, NULL, NULL);
  close (g_file_open_tmp ("plumbline-link-XXXXXX", &fixture->path, NULL));
  plb_file_header_write (&fixture->bytes);
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  plb_agent_link_free (fixture->link);
  g_unlink (fixture->path);
  g_free (fixture->path);
  plb_buffer_clear (&fixture->bytes);
  g_object_unref (fixture->device);
}

static void
start (Fixture *fixture, const char *script)
{
  const PlbRequestRecord request = { .stream = 7, .rate_hz = 123 };

  g_file_set_contents_full (fixture->path, (char *) fixture->bytes.data, fixture->bytes.size,
                            G_FILE_SET_CONTENTS_NONE, 0600, NULL);
  fixture->link
      = plb_agent_link_open (fixture->device, PLB_SCRIPT (script, fixture->path), &request, NULL, NULL);
  g_assert_nonnull (fixture->link);
}

static void
assert_fails (Fixture *fixture, const char *pattern)
{
  g_autoptr (GError) error = NULL;
  PlbChunk chunk;

  g_assert_false (plb_agent_link_receive (fixture->link, &chunk, NULL, &error));
  g_assert_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED);
  if (!g_pattern_match_simple (pattern, error->message))
    g_test_fail_printf ("“%s” does not match “%s”", error->message, pattern);
}

static void
keep_record (const PlbRecord *record, void *copy)
{
  *(PlbRecord *) copy = *record;
}

static void
test_both_directions_carry_chunks (Fixture *fixture, gconstpointer unused)
{
  PlbRecord record = { 0 };
  PlbChunk chunk;

  start (fixture, "[ \"$2\" = --pipe ] && cat \"$1\" -");
  g_assert_true (plb_agent_link_send (fixture->link, PLB_RECORD_STOP, NULL, NULL));

  g_assert_true (plb_agent_link_receive (fixture->link, &chunk, NULL, NULL));
  plb_records_decode (chunk.payload, chunk.size, keep_record, &record);
  g_assert_cmpint (record.request.rate_hz, ==, 123);
  g_assert_true (plb_agent_link_receive (fixture->link, &chunk, NULL, NULL));
  plb_records_decode (chunk.payload, chunk.size, keep_record, &record);
  g_assert_cmpint (record.kind, ==, PLB_RECORD_STOP);
  g_assert_cmpuint (chunk.stream, ==, 7);
  g_assert_cmpuint (chunk.sequence, ==, 1);
}

static void
test_chunks_survive_any_split (Fixture *fixture, gconstpointer unused)
{
  static const guint32 sizes[] = { 0, 1, 47, 300000, 65536, 5 };
  g_autofree char *payload = g_strnfill (300000, 'x');
  PlbChunk chunk;

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    plb_chunk_write (&fixture->bytes,
                     &(PlbChunk){ .type = PLB_CHUNK_LOGS, .size = sizes[i], .payload = (guint8 *) payload });
  start (fixture, "{ dd bs=1 count=300; cat; } <\"$1\" 2>/dev/null");

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_assert_true (plb_agent_link_receive (fixture->link, &chunk, NULL, NULL));
      g_assert_cmpmem (chunk.payload, chunk.size, payload, sizes[i]);
    }
  assert_fails (fixture, "*ended early (exit status 0)*");
}

static void
test_failure_becomes_the_error (Fixture *fixture, gconstpointer unused)
{
  plb_record_write_chunk (&fixture->bytes, 7, 0,
                          &(PlbRecord){ PLB_RECORD_FAILURE, .warning = { "code", "No \xff.", "Fix it." } });
  start (fixture, "cat \"$1\"");
  assert_fails (fixture, "No \xef\xbf\xbd. Fix it.");
}

static void
test_death_is_named (Fixture *fixture, gconstpointer unused)
{
  start (fixture, "cat \"$1\"; kill -9 $$");
  assert_fails (fixture, "*signal 9*");
  g_assert_false (plb_agent_link_send (fixture->link, PLB_RECORD_HEARTBEAT, NULL, NULL));
}

static void
test_failed_start_is_quoted (Fixture *fixture, gconstpointer unused)
{
  start (fixture, "echo Permission denied >&2; exit 126");
  assert_fails (fixture, "*could not start*126*“Permission denied”*");
}

static void
test_other_bytes_are_refused (Fixture *fixture, gconstpointer unused)
{
  start (fixture, "echo Welcome to the board; cat");
  assert_fails (fixture, "*not this version’s agent*");
}

static void
test_damage_is_refused (Fixture *fixture, gconstpointer unused)
{
  plb_record_write_chunk (&fixture->bytes, 7, 0, &(PlbRecord){ PLB_RECORD_END, .end = { 1 } });
  fixture->bytes.data[fixture->bytes.size - 1] ^= 1;
  start (fixture, "cat \"$1\"");
  assert_fails (fixture, "*damaged*");
}

static gpointer
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_waiting_ends (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (PlbPipe) pipe = plb_device_spawn (fixture->device, PLB_ARGV ("cat"), NULL, NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) stalled = NULL;
  g_autoptr (GError) cancelled = NULL;
  GThread *thread;
  char byte;

  g_assert_cmpint (plb_pipe_read (pipe, &byte, 1, 10, cancellable, &stalled), ==, -1);
  g_assert_error (stalled, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED);

  thread = g_thread_new (NULL, cancel, cancellable);
  g_assert_cmpint (plb_pipe_read (pipe, &byte, 1, G_MAXINT, cancellable, &cancelled), ==, -1);
  g_assert_error (cancelled, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_thread_join (thread);
}

static void
test_child_leads_its_group (Fixture *fixture, gconstpointer unused)
{
  /* More stderr than a pipe holds must not block it either. */
  g_autoptr (PlbOutput) output = plb_device_run (
      fixture->device,
      PLB_SCRIPT ("yes | head -c 200000 >&2; set -- $(cat /proc/$$/stat); echo $(($5 - $$)); exit 3", ""), 60,
      NULL, NULL);

  g_assert_cmpstr (output->out, ==, "0\n");
  g_assert_true (g_str_has_prefix (output->err, "y\ny\n"));
  g_assert_cmpint (output->status, ==, 3);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*func) (Fixture *, gconstpointer);
  } tests[] = {
    { "/link/both-directions-carry-chunks", test_both_directions_carry_chunks },
    { "/link/chunks-survive-any-split", test_chunks_survive_any_split },
    { "/link/failure-becomes-the-error", test_failure_becomes_the_error },
    { "/link/death-is-named", test_death_is_named },
    { "/link/failed-start-is-quoted", test_failed_start_is_quoted },
    { "/link/other-bytes-are-refused", test_other_bytes_are_refused },
    { "/link/damage-is-refused", test_damage_is_refused },
    { "/pipe/waiting-ends", test_waiting_ends },
    { "/pipe/child-leads-its-group", test_child_leads_its_group },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].name, Fixture, NULL, set_up, tests[i].func, tear_down);
  return g_test_run ();
}
