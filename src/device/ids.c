#include "config.h"

#include "device/ids.h"

#include <glib/gi18n.h>

#include "format/serving.h"

static const struct
{
  const char *prefix;
  const char *form;
  guint16 port;
} routes[] = {
  [PLB_ROUTE_SERIAL] = { "" },
  [PLB_ROUTE_USB] = { "usb:", "usb:SERIAL" },
  [PLB_ROUTE_ADB] = { "adb:", "adb:HOST[:PORT]", 5555 },
  [PLB_ROUTE_SERVER] = { "server:", "server:HOST[:PORT]/SERIAL", 5037 },
  [PLB_ROUTE_SSH] = { "ssh:", "ssh:[USER@]HOST[:PORT]" },
  [PLB_ROUTE_AGENT] = { "tcp:", "tcp:HOST[:PORT]", PLB_SERVER_PORT },
  [PLB_ROUTE_DISCOVERED] = { PLB_DISCOVERED_PREFIX, "tcp:@SERIAL" },
};

void
plb_device_id_free (PlbDeviceId *self)
{
  g_free (self->text);
  g_free (self->address);
  g_free (self->host);
  g_free (self->rest);
  g_free (self);
}

static char *
dup_group (const GMatchInfo *match, const char *name)
{
  char *text = g_match_info_fetch_named (match, name);

  return text != NULL ? text : g_strdup ("");
}

/* ssh may pass a name to a shell, in a ProxyCommand, and would take one with a dash first for an option. */
static gboolean
parse_address (PlbDeviceId *self, const char *text)
{
  g_autoptr (GRegex) pattern = g_regex_new (
      "^(?<user>\\w[\\w.@+-]*@)?"
      "(?:(?:(?<name>\\w[\\w.+-]*)|\\[(?<v6>[[:xdigit:]:.]*:[[:xdigit:]:.]*(?:%[\\w.-]+)?)\\])"
      "(?::(?<port>[0-9]{1,5}))?|(?<bare>[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:.]*(?:%[\\w.-]+)?))"
      "(?:/(?<rest>.+))?\\z",
      0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (pattern, text, 0, &match))
    return FALSE;

  g_autofree char *user = dup_group (match, "user");
  g_autofree char *name = dup_group (match, "name");
  g_autofree char *v6 = dup_group (match, "v6");
  g_autofree char *bare = dup_group (match, "bare");
  g_autofree char *port = dup_group (match, "port");
  g_autofree char *rest = dup_group (match, "rest");
  g_autoptr (GString) address = g_string_new (user);
  guint64 number = routes[self->route].port;

  if ((*user != '\0' && self->route != PLB_ROUTE_SSH) || (*rest != '\0' && self->route != PLB_ROUTE_SERVER)
      || (*port != '\0' && !g_ascii_string_to_unsigned (port, 10, 1, G_MAXUINT16, &number, NULL)))
    return FALSE;
  g_string_append_printf (address, *name != '\0' ? "%s%s%s" : "[%s%s%s]", name, v6, bare);
  if (number != 0)
    g_string_append_printf (address, ":%d", (int) number);

  self->port = (guint16) number;
  self->host = g_strconcat (user, name, v6, bare, NULL);
  self->address = g_strdup (address->str);
  self->rest = *rest != '\0' ? g_strdup (rest) : NULL;
  self->text = g_strconcat (routes[self->route].prefix, address->str, *rest != '\0' ? "/" : "", rest, NULL);
  return TRUE;
}

PlbDeviceId *
plb_device_id_parse (const char *text, GError **error)
{
  g_autoptr (PlbDeviceId) self = g_new0 (PlbDeviceId, 1);
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  self->route = PLB_ROUTE_DISCOVERED;
  while (!g_str_has_prefix (valid, routes[self->route].prefix))
    self->route--;

  const char *rest = valid + strlen (routes[self->route].prefix);
  gboolean has_address = self->route == PLB_ROUTE_SSH || routes[self->route].port != 0;
  /* As in ssh://board. */
  if (has_address && g_str_has_prefix (rest, "//"))
    rest += 2;
  if (!has_address && (*rest != '\0' || self->route == PLB_ROUTE_SERIAL))
    {
      self->rest = g_strdup (rest);
      self->text = g_strdup (valid);
    }
  if (self->text != NULL || (has_address && parse_address (self, rest)))
    return g_steal_pointer (&self);

  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_BAD_ID,
               _ ("“%s” is not a device. Write it as %s.%s"), valid, routes[self->route].form,
               has_address ? _ (" A port is a number from 1 to 65535.") : "");
  return NULL;
}
