#include "app/start/ask.h"
#include "device/monitor.h"

typedef struct
{
  PlbDevice *device;
  GCancellable *pending;
  GString *heard;
  int n_asked; /* atomic */
} Fixture;

static Fixture *current;

static GPtrArray *
echo (PlbDevice *device, const char *const *words, GCancellable *cancellable, GError **error)
{
  GPtrArray *answer = NULL;

  g_assert_false (g_main_context_is_owner (NULL));
  if (words == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, "nothing to say");
  else
    g_ptr_array_add (answer = g_ptr_array_new_with_free_func (g_free), g_strdup (words[0]));
  g_atomic_int_inc (&current->n_asked);
  return answer;
}

static void
hear (gpointer owner, GPtrArray *answer, const GError *error)
{
  Fixture *fixture = owner;

  g_assert_null (fixture->pending);
  g_string_append (fixture->heard, answer != NULL ? answer->pdata[0] : error->message);
}

static void
set_up (Fixture *fixture, gconstpointer unused)
{
  current = fixture;
  fixture->device = plb_devices_reach (PLB_LOCAL_DEVICE_ID, NULL, NULL, NULL);
  fixture->heard = g_string_new (NULL);
  g_main_context_acquire (NULL);
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  g_main_context_release (NULL);
  g_string_free (fixture->heard, TRUE);
}

/* Returns once the worker has its answer, but before the main context can have delivered it. */
static void
ask (Fixture *fixture, const char *word)
{
  int before = g_atomic_int_get (&fixture->n_asked);
  const char *words[] = { word, NULL };

  plb_ask (&fixture->pending, fixture->device, echo, word != NULL ? words : NULL, hear, fixture);
  while (g_atomic_int_get (&fixture->n_asked) == before)
    g_usleep (100);
}

/* Each question holds the device until it is done with. */
static void
drain (Fixture *fixture)
{
  GWeakRef watch;
  GObject *alive;

  g_weak_ref_init (&watch, fixture->device);
  g_clear_object (&fixture->device);
  while ((alive = g_weak_ref_get (&watch)) != NULL)
    {
      g_object_unref (alive);
      g_main_context_iteration (NULL, FALSE);
      g_usleep (100);
    }
  g_weak_ref_clear (&watch);
}

static void
test_only_the_latest_is_answered (Fixture *fixture, gconstpointer unused)
{
  ask (fixture, "stale");
  ask (fixture, "fresh");
  drain (fixture);
  g_assert_cmpstr (fixture->heard->str, ==, "fresh");
}

static void
test_withdrawn_is_never_answered (Fixture *fixture, gconstpointer unused)
{
  ask (fixture, "withdrawn");
  plb_ask_withdraw (&fixture->pending);
  drain (fixture);
  g_assert_cmpstr (fixture->heard->str, ==, "");
}

static void
test_failure_is_delivered (Fixture *fixture, gconstpointer unused)
{
  ask (fixture, NULL);
  drain (fixture);
  g_assert_cmpstr (fixture->heard->str, ==, "nothing to say");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/app/ask/only-the-latest-is-answered", Fixture, NULL, set_up, test_only_the_latest_is_answered,
              tear_down);
  g_test_add ("/app/ask/withdrawn-is-never-answered", Fixture, NULL, set_up, test_withdrawn_is_never_answered,
              tear_down);
  g_test_add ("/app/ask/failure-is-delivered", Fixture, NULL, set_up, test_failure_is_delivered, tear_down);
  return g_test_run ();
}
