/* Drives the device layer where plumbline-cli does not.
 *
 *   watch                    print the monitor's list on one line at each change
 *   drain DEVICE COMMAND...  read a command's output, and print its size
 *   echo DEVICE SIZE...      send each SIZE of bytes through a `cat` of its own, all at once and beside a
 *                            stream that nobody reads; fail unless they all come back */

#include <stdio.h>

#include "device/command.h"
#include "device/monitor.h"

#define TIMEOUT_MS 60000

static PlbDevice *device;

static void
print_list (GListModel *list)
{
  for (guint i = 0; i < g_list_model_get_n_items (list); i++)
    {
      g_autoptr (PlbDevice) each = g_list_model_get_item (list, i);

      printf ("%s=%s ", plb_device_get_id (each), plb_device_get_state_word (each));
    }
  putchar ('\n');
  fflush (stdout);
}

static void
watch (void)
{
  PlbDeviceMonitor *monitor = plb_device_monitor_new ();

  g_signal_connect (monitor, "items-changed", G_CALLBACK (print_list), NULL);
  print_list (G_LIST_MODEL (monitor));
  for (;;)
    g_main_context_iteration (NULL, TRUE);
}

static PlbPipe *
spawn (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  PlbPipe *pipe = plb_device_spawn (device, argv, NULL, &error);

  g_assert_no_error (error);
  return pipe;
}

static gssize
take (PlbPipe *pipe, void *buffer, gsize size)
{
  g_autoptr (GError) error = NULL;
  gssize count = plb_pipe_read (pipe, buffer, size, TIMEOUT_MS, NULL, &error);

  g_assert_no_error (error);
  return count;
}

static void
drain (const char *const *argv)
{
  /* As much as a recording reads at a time. */
  static char buffer[65536];
  g_autoptr (PlbPipe) pipe = spawn (argv);
  long long size = 0;

  for (gssize count; (count = take (pipe, buffer, sizeof buffer)) > 0;)
    size += count;
  printf ("%lld\n", size);
}

typedef struct
{
  PlbPipe *pipe;
  guint8 *bytes;
  gsize size;
} Echo;

static gpointer
send_all (gpointer data)
{
  const Echo *echo = data;

  g_assert_true (plb_pipe_write (echo->pipe, echo->bytes, echo->size, NULL, NULL));
  return NULL;
}

/* Nothing follows the bytes until they are back, so a transfer that is left open would hang. */
static gpointer
run_echo (gpointer text)
{
  gsize size = g_ascii_strtoull (text, NULL, 10);
  g_autoptr (GRand) rand = g_rand_new_with_seed (size);
  g_autoptr (PlbPipe) pipe = spawn (PLB_ARGV ("cat"));
  g_autofree guint8 *sent = g_malloc (size);
  g_autofree guint8 *back = g_malloc (size);
  Echo echo = { pipe, sent, size };

  for (gsize i = 0; i < size; i++)
    sent[i] = (guint8) g_rand_int (rand);

  GThread *sender = g_thread_new ("sender", send_all, &echo);
  for (gssize done = 0, count; done < (gssize) size; done += count)
    g_assert_cmpint ((count = take (pipe, back + done, size - done)), >, 0);
  g_thread_join (sender);
  g_assert_cmpmem (back, size, sent, size);
  plb_pipe_close_input (pipe);
  g_assert_cmpint (take (pipe, back, size), ==, 0);
  g_assert_cmpint (plb_pipe_get_exit_status (pipe), ==, 0);
  return NULL;
}

static void
echo_all (char **sizes)
{
  g_autoptr (PlbPipe) unread = spawn (PLB_ARGV ("cat", "/dev/zero"));
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();

  for (; *sizes != NULL; sizes++)
    g_ptr_array_add (threads, g_thread_new ("echo", run_echo, *sizes));
  for (guint i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (argc < 4)
    watch ();
  device = plb_devices_reach (argv[2], NULL, NULL, &error);
  g_assert_no_error (error);
  if (g_str_equal (argv[1], "drain"))
    drain ((const char *const *) argv + 3);
  else
    echo_all (argv + 3);
  return 0;
}
