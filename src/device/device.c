#include "config.h"

#include "device/device-private.h"

#include <glib/gi18n.h>

#include "device/journal.h"

/* Matches the adb interface of any vendor's device, and gives it to the user at the seat. */
#define UDEV_COMMANDS                                                                                        \
  "echo 'SUBSYSTEM==\"usb\", ENV{ID_USB_INTERFACES}==\"*:ff4201:*\", TAG+=\"uaccess\"' | "                   \
  "sudo tee /etc/udev/rules.d/70-plumbline.rules && sudo udevadm control --reload && sudo udevadm trigger"

typedef struct
{
  char *id;
  char *name;
  char *route;
  char *state_word;
  PlbDeviceState state;
  char *absence;
  guint64 incarnation;
  PlbDeviceFacts *facts; /* atomic; set once */
} PlbDevicePrivate;

G_DEFINE_TYPE_WITH_PRIVATE (PlbDevice, plb_device, G_TYPE_OBJECT)
G_DEFINE_QUARK (PlbDeviceError, plb_device_error)

static PlbDevicePrivate *
get_private (PlbDevice *self)
{
  return plb_device_get_instance_private (self);
}

static void
facts_free (PlbDeviceFacts *facts)
{
  g_free (facts->name);
  g_free (facts->arch);
  g_free (facts->system);
  g_strfreev (facts->program);
  g_free (facts);
}

static void
plb_device_finalize (GObject *object)
{
  PlbDevicePrivate *priv = get_private (PLB_DEVICE (object));

  g_free (priv->id);
  g_free (priv->name);
  g_free (priv->route);
  g_free (priv->state_word);
  g_free (priv->absence);
  g_clear_pointer (&priv->facts, facts_free);
  G_OBJECT_CLASS (plb_device_parent_class)->finalize (object);
}

static void
plb_device_class_init (PlbDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_device_finalize;
}

static void
plb_device_init (PlbDevice *self)
{
}

static PlbDeviceState
state_for_word (const char *word)
{
  static const struct
  {
    const char *word;
    PlbDeviceState state;
  } states[] = {
    { "device", PLB_DEVICE_READY },           { "connecting", PLB_DEVICE_CONNECTING },
    { "authorizing", PLB_DEVICE_CONNECTING }, { "unauthorized", PLB_DEVICE_UNAUTHORIZED },
    { "offline", PLB_DEVICE_OFFLINE },        { "no permissions", PLB_DEVICE_NO_PERMISSION },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (states); i++)
    if (g_str_equal (word, states[i].word))
      return states[i].state;
  return PLB_DEVICE_OTHER_MODE;
}

void
plb_device_describe (PlbDevice *self, const char *id, const char *name, const char *route,
                     const char *state_word)
{
  PlbDevicePrivate *priv = get_private (self);

  priv->id = g_utf8_make_valid (id, -1);
  priv->name = g_utf8_make_valid (name, -1);
  priv->route = g_strdup (route);
  priv->state_word = g_strdup (state_word);
  priv->state = state_for_word (state_word);
}

PlbDevice *
plb_absent_device_new (const char *id, const char *name, const char *state_word, const char *why)
{
  /* It is never ready, so it needs no methods of its own. */
  PlbDevice *self = g_object_new (PLB_TYPE_DEVICE, NULL);

  plb_device_describe (self, id, name != NULL ? name : id, "", state_word);
  get_private (self)->absence = why != NULL ? g_utf8_make_valid (why, -1) : NULL;
  return self;
}

void
plb_device_set_incarnation (PlbDevice *self, guint64 incarnation)
{
  get_private (self)->incarnation = incarnation;
}

gboolean
plb_device_equal (PlbDevice *a, PlbDevice *b)
{
  const PlbDevicePrivate *first = get_private (a);
  const PlbDevicePrivate *second = get_private (b);

  return first->incarnation == second->incarnation && g_str_equal (first->id, second->id)
         && g_str_equal (first->name, second->name) && g_str_equal (first->state_word, second->state_word)
         && g_strcmp0 (first->absence, second->absence) == 0;
}

gboolean
plb_device_is_absent (PlbDevice *self)
{
  return get_private (self)->absence != NULL;
}

gboolean
plb_device_speaks_adb (PlbDevice *self)
{
  return plb_device_get_adb_target (self) != NULL;
}

const char *
plb_device_get_id (PlbDevice *self)
{
  return get_private (self)->id;
}

const char *
plb_device_get_name (PlbDevice *self)
{
  return get_private (self)->name;
}

const char *
plb_device_get_route (PlbDevice *self)
{
  return get_private (self)->route;
}

PlbDeviceState
plb_device_get_state (PlbDevice *self)
{
  return get_private (self)->state;
}

const char *
plb_device_get_state_word (PlbDevice *self)
{
  return get_private (self)->state_word;
}

const char *
plb_device_get_remedy (PlbDevice *self)
{
  if (plb_device_is_absent (self))
    return get_private (self)->absence;
  switch (plb_device_get_state (self))
    {
    case PLB_DEVICE_CONNECTING:
      return _ ("Wait for the device to connect");
    case PLB_DEVICE_UNAUTHORIZED:
      return _ ("Tap Allow on the device");
    case PLB_DEVICE_OFFLINE:
      return _ ("Reconnect the cable");
    case PLB_DEVICE_NO_PERMISSION:
      return _ ("This USB device needs a udev rule");
    case PLB_DEVICE_OTHER_MODE:
      return _ ("Restart the device into its normal system");
    default:
      return NULL;
    }
}

const char *
plb_device_get_remedy_command (PlbDevice *self)
{
  return plb_device_get_state (self) == PLB_DEVICE_NO_PERMISSION ? UDEV_COMMANDS : NULL;
}

gboolean
plb_device_is_local (PlbDevice *self)
{
  return g_str_equal (plb_device_get_id (self), PLB_LOCAL_DEVICE_ID);
}

gboolean
plb_device_check_ready (PlbDevice *self, GError **error)
{
  const char *command = plb_device_get_remedy_command (self);

  if (plb_device_get_state (self) == PLB_DEVICE_READY)
    return TRUE;
  if (plb_device_is_absent (self))
    {
      g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_READY, plb_device_get_remedy (self));
      return FALSE;
    }
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NOT_READY,
               /* Translators: a device, adb's word for its state, the remedy, and perhaps a command. */
               _ ("%s is not ready (%s). %s%s%s"), plb_device_get_name (self),
               plb_device_get_state_word (self), plb_device_get_remedy (self), command != NULL ? ":\n" : ".",
               command != NULL ? command : "");
  return FALSE;
}

const PlbDeviceFacts *
plb_device_connect (PlbDevice *self, GCancellable *cancellable, GError **error)
{
  PlbDevicePrivate *priv = get_private (self);
  PlbDeviceFacts *facts = g_atomic_pointer_get (&priv->facts);

  if (facts != NULL)
    return facts;

  /* Threads that come together each ask, so that none waits for another that it cannot cancel. */
  facts = g_new0 (PlbDeviceFacts, 1);
  if (!plb_device_check_ready (self, error)
      || !PLB_DEVICE_GET_CLASS (self)->read_facts (self, facts, cancellable, error))
    {
      facts_free (facts);
      return NULL;
    }
  if (!g_atomic_pointer_compare_and_exchange (&priv->facts, NULL, facts))
    facts_free (facts);
  else if (facts->has_journal)
    plb_journal_recover (self, cancellable);
  return g_atomic_pointer_get (&priv->facts);
}

char *
plb_device_install_agent (PlbDevice *self, GCancellable *cancellable, GError **error)
{
  return plb_device_check_ready (self, error)
             ? PLB_DEVICE_GET_CLASS (self)->install_agent (self, FALSE, cancellable, error)
             : NULL;
}

char *
plb_device_reinstall_agent (PlbDevice *self, GCancellable *cancellable, GError **error)
{
  return plb_device_check_ready (self, error)
             ? PLB_DEVICE_GET_CLASS (self)->install_agent (self, TRUE, cancellable, error)
             : NULL;
}

PlbPipe *
plb_device_spawn (PlbDevice *self, const char *const *argv, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (argv != NULL && argv[0] != NULL, NULL);

  if (g_cancellable_set_error_if_cancelled (cancellable, error) || !plb_device_check_ready (self, error))
    return NULL;
  return PLB_DEVICE_GET_CLASS (self)->spawn (self, argv, cancellable, error);
}
