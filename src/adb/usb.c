/* Devices are found in sysfs, and libusb is handed the open node. Its own list hears of a plug only through
 * udevd, which a container lacks, and cannot give a serial without opening the device. */

#include "config.h"

#include "adb/usb.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <libusb.h>
#include <unistd.h>

#define SYSFS "/sys/bus/usb/devices"
/* A transfer cannot be cancelled, so it waits this long at a time. */
#define SLICE_MS 100
#define MAX_PACKET_SIZE 1024
#define MAX_TRANSFER_SIZE (256 * 1024)
/* Longer than another Plumbline holds an idle interface. */
#define CLAIM_PATIENCE_US (3 * G_USEC_PER_SEC)
#define DRAIN_PATIENCE_US (2 * G_USEC_PER_SEC)

typedef struct
{
  char *port; /* "1-2.3" */
  char *serial;
  char *node;
  int interface;
  guint64 address;
} Place;

typedef struct
{
  PlbAdbWire wire;
  int fd;
  libusb_context *context;
  libusb_device_handle *handle;
  int interface; /* -1 until it is claimed */
  guint8 in, out;
  gsize packet_size;
} Usb;

gboolean
plb_adb_usb_is_enabled (void)
{
  return g_strcmp0 (g_getenv ("ADB_USB"), "0") != 0 && g_file_test (SYSFS, G_FILE_TEST_IS_DIR);
}

static char *
dup_attribute (const char *name, const char *attribute)
{
  g_autofree char *path = g_build_filename (SYSFS, name, attribute, NULL);
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? g_strstrip (text) : g_strdup ("");
}

static int
get_number (const char *name, const char *attribute, guint base)
{
  g_autofree char *text = dup_attribute (name, attribute);

  return (int) g_ascii_strtoll (text, NULL, base);
}

static void
place_free (gpointer data)
{
  Place *place = data;

  g_free (place->port);
  g_free (place->serial);
  g_free (place->node);
  g_free (place);
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(Place *const *) a)->port, (*(Place *const *) b)->port);
}

static void
tell_twins_apart (GPtrArray *places)
{
  for (guint i = 0; i < places->len; i++)
    {
      Place *place = places->pdata[i];
      gboolean is_unique = place->serial[0] != '\0';

      for (guint k = 0; k < places->len; k++)
        {
          g_autofree char *other = dup_attribute (((Place *) places->pdata[k])->port, "serial");

          is_unique &= k == i || !g_str_equal (other, place->serial);
        }
      if (!is_unique)
        {
          g_free (place->serial);
          place->serial = g_strdup (place->port);
        }
    }
}

static GPtrArray *
find_places (void)
{
  g_autoptr (GDir) folder = plb_adb_usb_is_enabled () ? g_dir_open (SYSFS, 0, NULL) : NULL;
  GPtrArray *places = g_ptr_array_new_with_free_func (place_free);

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    if (strchr (name, ':') != NULL && get_number (name, "bInterfaceClass", 16) == 0xff
        && get_number (name, "bInterfaceSubClass", 16) == 0x42
        && get_number (name, "bInterfaceProtocol", 16) == 1)
      {
        char *port = g_strndup (name, strcspn (name, ":"));
        int bus = get_number (port, "busnum", 10);
        int number = get_number (port, "devnum", 10);
        Place place
            = { port, dup_attribute (port, "serial"), g_strdup_printf ("/dev/bus/usb/%03d/%03d", bus, number),
                get_number (name, "bInterfaceNumber", 16), (guint64) bus * 1000 + (guint64) number };

        g_ptr_array_add (places, g_memdup2 (&place, sizeof place));
      }
  g_ptr_array_sort (places, compare_places);
  tell_twins_apart (places);
  return places;
}

GPtrArray *
plb_adb_usb_list (void)
{
  g_autoptr (GPtrArray) places = find_places ();
  GPtrArray *entries = plb_adb_parse_listing ("");

  for (guint i = 0; i < places->len; i++)
    {
      const Place *place = places->pdata[i];
      g_autofree char *product = dup_attribute (place->port, "product");
      gboolean is_denied = access (place->node, R_OK | W_OK) != 0 && errno != ENOENT;
      PlbAdbEntry entry = { g_strdup (place->serial), g_strdup (is_denied ? "no permissions" : "connecting"),
                            *product != '\0' ? g_utf8_make_valid (product, -1) : NULL, TRUE, place->address };

      g_ptr_array_add (entries, g_memdup2 (&entry, sizeof entry));
    }
  return entries;
}

/* Ends at @size bytes, or at a short packet. Returns: the number of bytes, or -1 */
static gssize
transfer (Usb *self, guint8 endpoint, guint8 *data, gsize size, gint64 deadline_us, GCancellable *cancellable,
          GError **error)
{
  for (gsize done = 0; !g_cancellable_set_error_if_cancelled (cancellable, error);)
    {
      int wanted = (int) MIN (size - done, MAX_TRANSFER_SIZE);
      int count = 0;
      /* Breaking off a write that is half done could lose its place, so a write gets all the time. */
      int timeout_ms = endpoint == self->in ? SLICE_MS : MAX (plb_adb_time_left (deadline_us), 1);
      int status
          = libusb_bulk_transfer (self->handle, endpoint, data + done, wanted, &count, (guint) timeout_ms);

      done += (gsize) count;
      if ((status == 0 && count < wanted) || (done == size && (status == 0 || count > 0))
          || count % self->packet_size != 0)
        return (gssize) done;
      if (status != 0 && status != LIBUSB_ERROR_TIMEOUT)
        {
          g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_CLOSED, libusb_strerror (status));
          break;
        }
      if (g_get_monotonic_time () > deadline_us)
        {
          plb_adb_fail_timed_out (error);
          break;
        }
    }
  return -1;
}

/* The device ends nothing with an empty packet, so a read must not ask for more packets than are due. */
static gboolean
usb_receive (PlbAdbWire *wire, void *buffer, gsize size, gint64 deadline_us, GCancellable *cancellable,
             GError **error)
{
  Usb *self = (Usb *) wire;
  gsize whole = size - size % self->packet_size;
  guint8 last[MAX_PACKET_SIZE];
  gssize count = 0;

  while (whole > 0 && count == 0)
    count = transfer (self, self->in, buffer, whole, deadline_us, cancellable, error);
  if (count == (gssize) whole && whole < size)
    {
      gssize rest = 0;

      while (rest == 0)
        rest = transfer (self, self->in, last, self->packet_size, deadline_us, cancellable, error);
      count = rest < 0 ? -1 : count + rest;
      if (count == (gssize) size)
        memcpy ((guint8 *) buffer + whole, last, size - whole);
    }
  if (count >= 0 && count != (gssize) size)
    g_set_error_literal (error, PLB_ADB_ERROR, PLB_ADB_ERROR_PROTOCOL,
                         _ ("a USB transfer has the wrong size"));
  return count == (gssize) size;
}

/* adbd takes the header as a transfer of its own. It reads more than is due, so a payload that fills its last
 * packet must be ended by an empty one. */
static gboolean
usb_send (PlbAdbWire *wire, const guint8 *packet, gsize size, GCancellable *cancellable, GError **error)
{
  Usb *self = (Usb *) wire;
  gint64 deadline_us = g_get_monotonic_time () + PLB_ADB_TIMEOUT_MS * G_TIME_SPAN_MILLISECOND;
  guint8 *header = (guint8 *) packet;
  gsize rest = size - PLB_ADB_HEADER_SIZE;

  return transfer (self, self->out, header, PLB_ADB_HEADER_SIZE, deadline_us, cancellable, error) >= 0
         && (rest == 0
             || (transfer (self, self->out, header + PLB_ADB_HEADER_SIZE, rest, deadline_us, NULL, error) >= 0
                 && (rest % self->packet_size != 0
                     || transfer (self, self->out, header, 0, deadline_us, NULL, error) >= 0)));
}

static void
usb_free (PlbAdbWire *wire)
{
  Usb *self = (Usb *) wire;

  if (self->interface >= 0)
    libusb_release_interface (self->handle, self->interface);
  g_clear_pointer (&self->handle, libusb_close);
  g_clear_pointer (&self->context, libusb_exit);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self);
}

static int
find_endpoints (Usb *self, int number)
{
  struct libusb_config_descriptor *config = NULL;
  int status = libusb_get_active_config_descriptor (libusb_get_device (self->handle), &config);

  for (int i = 0; status == 0 && i < config->bNumInterfaces; i++)
    {
      const struct libusb_interface_descriptor *interface = config->interface[i].altsetting;

      for (int k = 0; config->interface[i].num_altsetting > 0 && interface->bInterfaceNumber == number
                      && k < interface->bNumEndpoints;
           k++)
        {
          guint8 address = interface->endpoint[k].bEndpointAddress;

          *((address & LIBUSB_ENDPOINT_IN) != 0 ? &self->in : &self->out) = address;
          self->packet_size = interface->endpoint[k].wMaxPacketSize;
        }
    }
  libusb_free_config_descriptor (config);
  return self->in != 0 && self->out != 0 && self->packet_size > 0 && self->packet_size <= MAX_PACKET_SIZE
             ? 0
             : LIBUSB_ERROR_NOT_SUPPORTED;
}

static int
claim (Usb *self, const Place *place, GCancellable *cancellable)
{
  static GMutex option_lock;
  gint64 deadline_us = g_get_monotonic_time () + CLAIM_PATIENCE_US;

  if ((self->fd = open (place->node, O_RDWR | O_CLOEXEC)) < 0)
    return errno == ENOENT || errno == ENODEV ? LIBUSB_ERROR_NO_DEVICE : LIBUSB_ERROR_ACCESS;

  g_mutex_lock (&option_lock);
  libusb_set_option (NULL, LIBUSB_OPTION_NO_DEVICE_DISCOVERY);
  int status = libusb_init (&self->context);
  g_mutex_unlock (&option_lock);
  if (status != 0 || (status = libusb_wrap_sys_device (self->context, self->fd, &self->handle)) != 0
      || (status = find_endpoints (self, place->interface)) != 0)
    return status;

  while ((status = libusb_claim_interface (self->handle, place->interface)) == LIBUSB_ERROR_BUSY
         && g_get_monotonic_time () < deadline_us && !g_cancellable_is_cancelled (cancellable))
    g_usleep (SLICE_MS * G_TIME_SPAN_MILLISECOND);
  if (status == 0)
    self->interface = place->interface;
  return status;
}

/* An owner that was killed leaves packets unread. adbd cancels them at the next greeting, which can fail and
 * take its whole interface down. Nothing is acknowledged here, so they come to an end. */
static void
drain (Usb *self, GCancellable *cancellable)
{
  gint64 deadline_us = g_get_monotonic_time () + DRAIN_PATIENCE_US;
  g_autofree guint8 *room = g_malloc (MAX_TRANSFER_SIZE);
  int status, count;

  do
    {
      count = 0;
      status = libusb_bulk_transfer (self->handle, self->in, room, MAX_TRANSFER_SIZE, &count, SLICE_MS);
    }
  while ((status == 0 || count > 0) && g_get_monotonic_time () < deadline_us
         && !g_cancellable_is_cancelled (cancellable));
}

static void
explain (const Place *place, int status, GError **error)
{
  if (status == LIBUSB_ERROR_ACCESS)
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_NO_PERMISSION,
                 _ ("You may not open %s, the USB device %s. It needs a udev rule."), place->node,
                 place->serial);
  else if (status == LIBUSB_ERROR_BUSY)
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_BUSY,
                 _ ("Another program has the USB device %s. If that is an adb server on another port, set "
                    "ADB_SERVER_SOCKET to it; otherwise wait for the program to end."),
                 place->serial);
  else
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_NOT_FOUND,
                 _ ("Could not open %s, the USB device %s: %s. Reconnect the cable."), place->node,
                 place->serial, libusb_strerror (status));
}

PlbAdbWire *
plb_adb_usb_dial (const char *serial, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) places = find_places ();

  for (guint i = 0; i < places->len; i++)
    {
      const Place *place = places->pdata[i];

      if (!g_str_equal (place->serial, serial))
        continue;

      Usb *self = g_new (Usb, 1);
      *self = (Usb){ { usb_receive, usb_send, NULL, usb_free, TRUE }, .fd = -1, .interface = -1 };
      int status = claim (self, place, cancellable);
      if (status == 0)
        {
          drain (self, cancellable);
          return &self->wire;
        }
      usb_free (&self->wire);
      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        explain (place, status, error);
      return NULL;
    }
  g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_NOT_FOUND,
               _ ("No USB device has the serial “%s”. Plug it in with USB debugging on."), serial);
  return NULL;
}
