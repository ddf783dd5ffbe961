/* This computer. */

#include "config.h"

#include "device/device-private.h"

#include <glib/gi18n.h>
#include <sys/utsname.h>

#define PLB_TYPE_LOCAL_DEVICE (plb_local_device_get_type ())
G_DECLARE_FINAL_TYPE (PlbLocalDevice, plb_local_device, PLB, LOCAL_DEVICE, PlbDevice)

struct _PlbLocalDevice
{
  PlbDevice parent_instance;
};

G_DEFINE_FINAL_TYPE (PlbLocalDevice, plb_local_device, PLB_TYPE_DEVICE)

static gboolean
plb_local_device_read_facts (PlbDevice *self, PlbDeviceFacts *facts, GCancellable *cancellable,
                             GError **error)
{
  struct utsname system = { 0 };
  const char *arch;

  uname (&system);
  arch = plb_agent_arch_for (system.machine);
  facts->name = g_strdup (plb_device_get_name (self));
  facts->arch = g_strdup (arch != NULL ? arch : system.machine);
  facts->system = g_strconcat (system.sysname, " ", system.release, NULL);
  return TRUE;
}

static char *
plb_local_device_install_agent (PlbDevice *self, gboolean force, GCancellable *cancellable, GError **error)
{
  return plb_agent_find (plb_device_connect (self, NULL, NULL)->arch, error);
}

static PlbPipe *
plb_local_device_spawn (PlbDevice *self, const char *const *argv, GCancellable *cancellable, GError **error)
{
  return plb_process_pipe_new (self, argv, NULL, error);
}

static void
plb_local_device_class_init (PlbLocalDeviceClass *klass)
{
  PLB_DEVICE_CLASS (klass)->read_facts = plb_local_device_read_facts;
  PLB_DEVICE_CLASS (klass)->install_agent = plb_local_device_install_agent;
  PLB_DEVICE_CLASS (klass)->spawn = plb_local_device_spawn;
}

static void
plb_local_device_init (PlbLocalDevice *self)
{
}

PlbDevice *
plb_local_device_new (void)
{
  PlbDevice *self = g_object_new (PLB_TYPE_LOCAL_DEVICE, NULL);

  plb_device_describe (self, PLB_LOCAL_DEVICE_ID, _ ("This Computer"), _ ("Local"), "device");
  return self;
}
