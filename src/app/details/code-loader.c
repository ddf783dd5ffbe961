#include "app/details/code-loader.h"

#include "app/symbol-settings.h"
#include "app/widgets.h"

struct _PlbCodeLoader
{
  GObject parent_instance;

  GSettings *settings;
  GCancellable *cancellable;
  PlbProfile *profile;
  guint function;
  PlbFunctionCode *code;
  gboolean is_loading;
  gboolean is_due;

  /* It remembers where the images are, so one serves all the jobs of a capture, and they take turns. */
  PlbDisassembler *disassembler;
  gboolean disassembler_is_stale;
};

G_DEFINE_FINAL_TYPE (PlbCodeLoader, plb_code_loader, G_TYPE_OBJECT)

typedef struct
{
  PlbProfile *profile;
  guint function;
  GArray *remaps;
} Job;

static void load (PlbCodeLoader *self);

static void
free_job (gpointer data)
{
  Job *job = data;

  g_object_unref (job->profile);
  g_array_unref (job->remaps);
  g_free (job);
}

static void
load_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  const Job *job = task_data;

  g_task_return_pointer (task,
                         plb_function_code_new (job->profile, job->function,
                                                PLB_CODE_LOADER (source)->disassembler, job->remaps,
                                                cancellable),
                         (GDestroyNotify) plb_function_code_unref);
}

static void
on_loaded (GObject *source, GAsyncResult *result, gpointer unused)
{
  PlbCodeLoader *self = PLB_CODE_LOADER (source);
  g_autoptr (PlbFunctionCode) code = g_task_propagate_pointer (G_TASK (result), NULL);

  self->is_loading = FALSE;
  /* While a recording grows, or a selection is dragged, there is always a newer profile. */
  if (code != NULL && self->profile != NULL
      && (!self->is_due
          || g_str_equal (code->function->name,
                          plb_profile_get_function (self->profile, self->function)->name)))
    {
      g_autoptr (PlbFunctionCode) old = self->code;

      self->code = g_steal_pointer (&code);
      g_signal_emit_by_name (self, "loaded");
    }
  if (self->is_due)
    load (self);
  g_application_release (g_application_get_default ());
}

static void
renew_disassembler (PlbCodeLoader *self)
{
  g_auto (GStrv) folders = plb_settings_dup_symbol_folders (self->settings);
  PlbSearch search
      = { (const char *const *) folders, g_settings_get_boolean (self->settings, PLB_KEY_USE_DEBUGINFOD) };

  g_clear_pointer (&self->disassembler, plb_disassembler_free);
  self->disassembler = plb_disassembler_new (plb_profile_get_capture (self->profile), &search);
  self->disassembler_is_stale = FALSE;
}

static void
load (PlbCodeLoader *self)
{
  self->is_due = self->is_loading;
  if (self->is_loading || self->profile == NULL || g_cancellable_is_cancelled (self->cancellable))
    return;

  g_autoptr (GTask) task = g_task_new (self, self->cancellable, on_loaded, NULL);
  Job job = { g_object_ref (self->profile), self->function, plb_settings_dup_remaps (self->settings) };

  if (self->disassembler_is_stale)
    renew_disassembler (self);
  self->is_loading = TRUE;
  g_application_hold (g_application_get_default ());
  g_task_set_task_data (task, g_memdup2 (&job, sizeof job), free_job);
  g_task_run_in_thread (task, load_in_thread);
}

gboolean
plb_code_loader_ask (PlbCodeLoader *self, PlbProfile *profile, guint function)
{
  if (profile == self->profile && function == self->function)
    return FALSE;
  if (self->profile == NULL || plb_profile_get_capture (profile) != plb_profile_get_capture (self->profile))
    self->disassembler_is_stale = TRUE;
  g_set_object (&self->profile, profile);
  self->function = function;
  load (self);
  return TRUE;
}

PlbFunctionCode *
plb_code_loader_get_code (PlbCodeLoader *self)
{
  return self->code;
}

void
plb_code_loader_release (PlbCodeLoader *self)
{
  g_clear_object (&self->profile);
  g_clear_pointer (&self->code, plb_function_code_unref);
}

void
plb_code_loader_stop (PlbCodeLoader *self)
{
  g_cancellable_cancel (self->cancellable);
}

static void
on_setting_changed (PlbCodeLoader *self, const char *key)
{
  gboolean is_of_images
      = g_str_equal (key, PLB_KEY_SYMBOL_FOLDERS) || g_str_equal (key, PLB_KEY_USE_DEBUGINFOD);

  self->disassembler_is_stale |= is_of_images;
  if (is_of_images || g_str_equal (key, PLB_KEY_SOURCE_REMAPS))
    load (self);
}

static void
plb_code_loader_finalize (GObject *object)
{
  PlbCodeLoader *self = PLB_CODE_LOADER (object);

  g_clear_pointer (&self->disassembler, plb_disassembler_free);
  g_clear_pointer (&self->code, plb_function_code_unref);
  g_clear_object (&self->profile);
  g_object_unref (self->cancellable);
  g_object_unref (self->settings);
  G_OBJECT_CLASS (plb_code_loader_parent_class)->finalize (object);
}

static void
plb_code_loader_class_init (PlbCodeLoaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_code_loader_finalize;
  plb_class_add_signal (klass, "loaded");
}

static void
plb_code_loader_init (PlbCodeLoader *self)
{
  self->cancellable = g_cancellable_new ();
}

PlbCodeLoader *
plb_code_loader_new (GSettings *settings)
{
  PlbCodeLoader *self = g_object_new (PLB_TYPE_CODE_LOADER, NULL);

  self->settings = g_object_ref (settings);
  g_signal_connect_object (settings, "changed", G_CALLBACK (on_setting_changed), self, G_CONNECT_SWAPPED);
  return self;
}
