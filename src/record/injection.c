#include "config.h"

#include "record/injection.h"

#include <glib/gi18n.h>

#include "catalog/template.h"
#include "device/command.h"

#define NOT_LOADED "layer-not-loaded"

/* Takes @message. */
static void
object (PlbInjection *self, const char *code, char *message, const char *fix)
{
  self->code = code;
  self->message = message;
  self->fix = g_strdup (fix);
}

static gboolean
is_fatal (const GError *cause)
{
  return g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CANCELLED)
         || g_error_matches (cause, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_LINK_LOST)
         || g_error_matches (cause, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED);
}

static gboolean
pass_on (const GError *cause, GError **error)
{
  g_propagate_error (error, g_error_copy (cause));
  return FALSE;
}

/* Android lets an app talk only to an agent that runs as the app, or as root. */
static gboolean
is_out_of_reach (const PlbSetup *setup, PlbApp *app)
{
  return app != NULL && !plb_app_is_debuggable (app) && !setup->config->root;
}

static void
refuse_release_app (PlbInjection *self, PlbApp *app)
{
  object (
      self, "layer-denied",
      g_strdup_printf (_ ("%s is not debuggable, so no layer can record its Vulkan or OpenCL workloads. Its "
                          "frames, the GPU's counters and the driver's render stages are still captured."),
                       plb_app_get_package (app)),
      _ ("Install a build with android:debuggable=\"true\" in its manifest."));
  self->is_denied = self->is_hopeless = TRUE;
}

static gboolean
survey_app (PlbInjection *self, const PlbSetup *setup, PlbApp *app, GError **error)
{
  const char *package = plb_app_get_package (app);

  if (setup->config->attach)
    {
      object (
          self, NOT_LOADED,
          g_strdup_printf (_ ("No layer can be added to %s while it runs, so it has GPU workloads only if it "
                              "started with one."),
                           package),
          _ ("Have it launched instead. If it has the layer, turn the layer driver off."));
      return TRUE;
    }
  if (!plb_android_read_graphics (setup->device, app, &self->graphics, setup->cancellable, error))
    return FALSE;

  self->is_planned = self->graphics.arch != NULL && self->graphics.has_settings;
  if (self->graphics.arch == NULL)
    object (self, NOT_LOADED, g_strdup_printf (_ ("There are no layers for the ABI of %s."), package),
            _ ("Install a build for arm64-v8a, armeabi-v7a or x86_64."));
  else if (!self->graphics.has_settings)
    object (self, NOT_LOADED, g_strdup (_ ("Android adds layers to an app only from version 9.")),
            _ ("Bundle the layer with the app, and turn the layer driver off."));
  else if (!plb_app_is_debuggable (app) && !self->graphics.is_system_debuggable)
    {
      object (
          self, "layer-denied",
          g_strdup_printf (_ ("Neither %s nor this Android is debuggable, so even with root the Vulkan layer "
                              "loads only if the app allows it."),
                           package),
          _ ("Put android:debuggable=\"true\" in its manifest, or set the meta-data "
             "com.android.graphics.injectLayers.enable to true."));
      self->is_denied = TRUE;
    }
  return TRUE;
}

static gboolean
survey_process (PlbInjection *self, const PlbSetup *setup, GError **error)
{
  /* The environment tells of a Vulkan layer that is yet to be loaded. Status 1 is a plain no. */
  static const char script[] = "grep -q -e " PLB_VULKAN_LAYER " -e " PLB_OPENCL_LAYER
                               " -e " PLB_VULKAN_LAYER_NAME " /proc/$1/maps /proc/$1/environ";
  g_autofree char *pid = g_strdup_printf ("%d", setup->config->pid);
  g_autoptr (GError) cause = NULL;
  g_autoptr (PlbOutput) output = plb_device_run (setup->device, PLB_SCRIPT (script, pid),
                                                 PLB_COMMAND_TIMEOUT_S, setup->cancellable, &cause);

  if (output == NULL || output->status != 1)
    return !is_fatal (cause) || pass_on (cause, error);
  object (
      self, NOT_LOADED,
      g_strdup_printf (_ ("Process %s has no GPU layer, and none can be added while it runs."), pid),
      _ ("Have the program launched. Or start it through the script that “plumbline-cli install-agent "
         "--layers” names, which loads the layers and, with PLUMBLINE_WAIT=1, holds it for the capture."));
  self->is_hopeless = TRUE;
  return TRUE;
}

static gboolean
survey_program (PlbInjection *self, const PlbSetup *setup, GError **error)
{
  g_autoptr (GError) cause = NULL;

  self->is_planned = plb_abis_read (&self->abis, setup->device, setup->cancellable, &cause);
  if (is_fatal (cause))
    return pass_on (cause, error);
  if (!self->is_planned)
    object (self, NOT_LOADED, g_strdup (_ ("The GPU layers cannot be added to the program.")),
            cause->message);
  return TRUE;
}

static gboolean
survey (PlbInjection *self, const PlbSetup *setup, PlbApp *app, GError **error)
{
  if (is_out_of_reach (setup, app))
    refuse_release_app (self, app);
  else if (setup->config->gpu_layer == PLB_GPU_LAYER_OFF)
    return TRUE;
  else if (app != NULL)
    return survey_app (self, setup, app, error);
  else if (setup->config->target == PLB_TARGET_PROCESS)
    return survey_process (self, setup, error);
  else if (setup->config->target == PLB_TARGET_PROGRAM)
    return survey_program (self, setup, error);
  else
    plb_sink_log (setup->sink, "%s",
                  _ ("A capture of the whole system adds no GPU layer. It has the workloads only of programs "
                     "that were started with one."));
  return TRUE;
}

gboolean
plb_injection_survey (PlbInjection *self, const PlbSetup *setup, PlbApp *app, GError **error)
{
  if (plb_plan_has (setup->plan, PLB_GPU_TIMELINE_ID) && !survey (self, setup, app, error))
    return FALSE;
  if (self->code != NULL)
    plb_sink_warn (setup->sink, self->code, self->message, self->fix);
  if (self->is_hopeless)
    plb_plan_withdraw (setup->plan, PLB_GPU_TIMELINE_ID);
  if (is_out_of_reach (setup, app))
    plb_plan_withdraw (setup->plan, PLB_ANNOTATIONS_ID);
  return TRUE;
}

void
plb_injection_clear (PlbInjection *self)
{
  plb_abis_clear (&self->abis);
  g_free (self->message);
  g_free (self->fix);
}

void
plb_injection_judge (const PlbInjection *self, const PlbSetup *setup, PlbApp *app, GPtrArray *sources)
{
  for (guint i = 0; i < sources->len; i++)
    {
      PlbReadiness *source = sources->pdata[i];

      if (self->code != NULL && g_str_equal (source->id, PLB_GPU_TIMELINE_ID))
        {
          g_free (source->reason);
          source->state = self->is_denied ? PLB_SOURCE_DENIED : PLB_SOURCE_ABSENT;
          source->reason = g_strdup_printf (self->is_denied ? _ ("Denied: %s %s") : _ ("Not present: %s %s"),
                                            self->message, self->fix);
        }
      else if (is_out_of_reach (setup, app) && g_str_equal (source->id, PLB_ANNOTATIONS_ID))
        {
          g_free (source->reason);
          source->state = PLB_SOURCE_DENIED;
          source->reason = plb_readiness_blame_app (app);
        }
    }
}

/* Clears @cause, after a warning if it is set. */
static gboolean
go_on (const PlbSetup *setup, GError **cause, const char *message, const char *fix, GError **error)
{
  g_autoptr (GError) own = g_steal_pointer (cause);

  if (own == NULL || is_fatal (own))
    return own == NULL || pass_on (own, error);

  g_autofree char *text = g_strjoin (" ", message, own->message, NULL);
  plb_sink_warn (setup->sink, "layer-not-deployed", text, fix);
  return TRUE;
}

static gboolean
go_on_without_vulkan (const PlbSetup *setup, GError **cause, GError **error)
{
  if (*cause == NULL)
    plb_sink_log (setup->sink, "%s", _ ("The Vulkan layer is enabled until the capture ends."));
  return go_on (
      setup, cause, _ ("The Vulkan layer could not be enabled."),
      _ ("Check that the device has room, and lets adb change its settings. Or bundle the layer with "
         "the app, and turn the layer driver off."),
      error);
}

gboolean
plb_injection_enter_app (const PlbInjection *self, const PlbSetup *setup, PlbApp *app, GError **error)
{
  /* A wrapped app is not forked from zygote, which is too great a change to make on a guess. */
  gboolean preload = self->graphics.declares_opencl || setup->config->gpu_layer == PLB_GPU_LAYER_ON;
  GError *cause = NULL;

  if (!self->is_planned)
    return TRUE;
  setup->report (PLB_STEP_ENABLING_LAYERS, FALSE, setup->user_data);
  plb_android_enable_vulkan (setup->device, setup->journal, app, self->graphics.arch, setup->cancellable,
                             &cause);
  if (!go_on_without_vulkan (setup, &cause, error))
    return FALSE;

  if (plb_android_enable_opencl (setup->device, setup->journal, app, self->graphics.arch, preload,
                                 setup->cancellable, &cause))
    plb_sink_log (setup->sink, "%s",
                  preload
                      ? _ ("The OpenCL layer is preloaded until the capture ends.")
                      : _ ("The app declares no libOpenCL.so, so the OpenCL layer is not preloaded. Turning "
                           "the layer driver on does so regardless."));
  return go_on (setup, &cause, _ ("The OpenCL layer could not be enabled."),
                _ ("Give the app a wrap.sh that preloads libplumbline-opencl.so from its data folder."),
                error);
}

static gboolean
enable_native_vulkan (const PlbInjection *self, const PlbSetup *setup, GError **error)
{
  GError *cause = NULL;

  if (setup->config->root && setup->config->gpu_layer == PLB_GPU_LAYER_ON)
    {
      plb_android_enable_vulkan_for_all (setup->device, setup->journal, self->abis.archs, setup->cancellable,
                                         &cause);
      return go_on_without_vulkan (setup, &cause, error);
    }
  plb_sink_warn (setup->sink, "layer-opencl-only",
                 _ ("Only the OpenCL layer is loaded: Android gives a native program a Vulkan layer only by "
                    "giving it to the whole device."),
                 _ ("For Vulkan, record as root with the layer driver on: --root --gpu-layer on."));
  return TRUE;
}

gboolean
plb_injection_enter_program (const PlbInjection *self, const PlbSetup *setup, const char *program,
                             GStrv *environment, GError **error)
{
  if (!self->is_planned)
    return TRUE;
  setup->report (PLB_STEP_ENABLING_LAYERS, FALSE, setup->user_data);

  const PlbConfig *config = setup->config;
  const char *arch
      = plb_abis_find_program (&self->abis, setup->device, program, config->folder,
                               g_environ_getenv (config->environment, "PATH"), setup->cancellable);
  gboolean spare_children = self->abis.is_mixed && config->gpu_layer != PLB_GPU_LAYER_ON;
  GError *cause = NULL;

  if (plb_layers_add_to_environment (setup->device, &self->abis, arch, spare_children, environment,
                                     setup->cancellable, &cause))
    plb_sink_log (setup->sink, "%s",
                  spare_children ? _ (
                      "The program starts with the GPU layers. The device has several ABIs, so nothing is "
                      "preloaded into its children unless the layer driver is turned on.")
                                 : _ ("The program starts with the GPU layers."));
  return go_on (setup, &cause, _ ("A GPU layer could not be installed."),
                _ ("Mend that, or leave gpu.timeline out."), error)
         && (!plb_device_connect (setup->device, NULL, NULL)->is_android
             || enable_native_vulkan (self, setup, error));
}
