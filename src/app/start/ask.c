#include "app/start/ask.h"

typedef struct
{
  PlbQuestion question;
  GStrv words;
  GCancellable **pending;
  PlbAnswerFunc on_answer;
} Inquiry;

static void
inquiry_free (gpointer data)
{
  Inquiry *inquiry = data;

  g_strfreev (inquiry->words);
  g_free (inquiry);
}

static void
ask_in_thread (GTask *task, gpointer device, gpointer data, GCancellable *cancellable)
{
  Inquiry *inquiry = data;
  GError *error = NULL;
  GPtrArray *answer = inquiry->question (device, (const char *const *) inquiry->words, cancellable, &error);

  if (answer != NULL)
    g_task_return_pointer (task, answer, (GDestroyNotify) g_ptr_array_unref);
  else
    g_task_return_error (task, error);
}

static void
deliver (GObject *device, GAsyncResult *result, gpointer owner)
{
  Inquiry *inquiry = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) answer = g_task_propagate_pointer (G_TASK (result), &error);

  if (g_cancellable_is_cancelled (g_task_get_cancellable (G_TASK (result))))
    return;

  g_clear_object (inquiry->pending);
  inquiry->on_answer (owner, answer, error);
}

void
plb_ask (GCancellable **pending, PlbDevice *device, PlbQuestion question, const char *const *words,
         PlbAnswerFunc on_answer, gpointer owner)
{
  Inquiry *inquiry = g_new (Inquiry, 1);
  g_autoptr (GTask) task = NULL;

  plb_ask_withdraw (pending);
  *pending = g_cancellable_new ();
  *inquiry = (Inquiry){ question, g_strdupv ((GStrv) words), pending, on_answer };
  task = g_task_new (device, *pending, deliver, owner);
  g_task_set_task_data (task, inquiry, inquiry_free);
  g_task_run_in_thread (task, ask_in_thread);
}

void
plb_ask_withdraw (GCancellable **pending)
{
  g_cancellable_cancel (*pending);
  g_clear_object (pending);
}
