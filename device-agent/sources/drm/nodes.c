/* What a driver exports depends on the kernel's version and on its vendor's backports, so the agent asks by
 * becoming a client for a moment. Only where it cannot, or should not, does it go by the driver's name. */
#include "sources/drm/nodes.h"

#include "core/switches.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define USAGE PLB_DRM_GIVES_USAGE
#define MEMORY PLB_DRM_GIVES_MEMORY
#define CLOCK PLB_DRM_GIVES_CLOCK

static const struct
{
  const char *class, *folder, *prefix;
} places[] = {
  /* Never a card: its first client becomes the master of the display. */
  [PLB_DRM_GPU] = { "/sys/class/drm", "/dev/dri", "renderD" },
  [PLB_DRM_NPU] = { "/sys/class/accel", "/dev/accel", "accel" },
};

typedef struct
{
  const char *name; /* as sysfs has it */
  unsigned gifts;   /* in recent kernels */
  bool is_left_alone;
  const char *switch_value;
  int64_t switch_bit; /* the one that counts time */
} Driver;

static const Driver drivers[] = {
  /* These two count usage only if they have the switch. */
  { "panfrost", MEMORY | CLOCK, .switch_value = "1", .switch_bit = 1 },
  { "panthor", MEMORY | CLOCK, .switch_value = "3", .switch_bit = 2 },
  /* msm hangs its node on the display controller, if there is one. A phone's msm_drm has no GPU. */
  { "adreno", USAGE | MEMORY },
  { "mdp4", USAGE | MEMORY },
  { "msm", USAGE | MEMORY },
  { "msm_dpu", USAGE | MEMORY },
  { "msm_mdp", USAGE | MEMORY },
  { "v3d", USAGE | MEMORY },
  { "amdgpu", USAGE | MEMORY },
  { "i915", USAGE | MEMORY },
  { "xe", USAGE | MEMORY },
  /* A client would power these up, or even reset them, and learn nothing. */
  { "habanalabs", .is_left_alone = true },
  { "intel_vpu", .is_left_alone = true },
  { "nouveau", .is_left_alone = true },
  { "nvidia", .is_left_alone = true },
  { "radeon", .is_left_alone = true },
};

static const Driver *
find_driver (const char *name)
{
  static const Driver unknown = { 0 };

  for (size_t i = 0; i < PLB_COUNT (drivers); i++)
    if (strcmp (drivers[i].name, name) == 0)
      return &drivers[i];
  return &unknown;
}

/* Gives the last part of what the link @name in the folder @device points to, or "". */
static void
read_link (const char *root, const char *device, const char *name, PlbDrmName out)
{
  char path[PATH_MAX], target[256] = "";

  snprintf (path, sizeof path, "%s%s/%s", root, device, name);

  const char *slash = readlink (path, target, sizeof target - 1) > 0 ? strrchr (target, '/') : NULL;
  snprintf (out, sizeof (PlbDrmName), "%s", slash != NULL ? slash + 1 : "");
}

/* A laptop's second GPU takes seconds to wake. */
static bool
is_sleeping_card (const char *root, const char *device)
{
  PlbDrmName bus;

  read_link (root, device, "subsystem", bus);

  const char *status = plb_file_take (plb_file_open (root, "%s/power/runtime_status", device), NULL);
  return strcmp (bus, "pci") == 0 && status != NULL && strcmp (status, "suspended") == 0;
}

static void
add_keys_as_fact (PlbSource *source, const PlbDrmNode *node, const char *text)
{
  char keys[900] = "";

  for (const char *line = text; line != NULL; line = plb_next_line (line))
    if (strncmp (line, "drm-", 4) == 0)
      {
        char key[80];

        snprintf (key, sizeof key, "%.*s", (int) strcspn (line, ":\n"), line);
        plb_append_name (keys, sizeof keys, key);
      }
  plb_source_add_fact (source, "%s fdinfo: %s", node->name, keys[0] != '\0' ? keys : "no drm- keys");
}

/* Returns: false, with errno set, if the node cannot be opened */
static bool
try_as_client (PlbSource *source, PlbDrmNode *node, const char *folder)
{
  const char *root = source->context->root;
  int fd = plb_file_open (root, "%s/%s", folder, node->name);
  const char *text = fd >= 0 ? plb_file_take (plb_file_open (root, "/proc/self/fdinfo/%d", fd), NULL) : NULL;
  PlbDrmInfo info;

  plb_close (&fd);
  if (text == NULL)
    return false;
  add_keys_as_fact (source, node, text);
  plb_drm_parse (text, &info);

  /* amdgpu, and drivers made from it, name an engine only once the client has used it. */
  bool is_amdgpu = plb_parse_field (text, "drm-memory-gtt:") != NULL || strcmp (info.driver, "amdgpu") == 0;
  node->gifts = (info.has_usage || is_amdgpu ? USAGE : 0) | (info.memory_bytes >= 0 ? MEMORY : 0)
                | (info.hz > 0 ? CLOCK : 0);
  return true;
}

static bool
read_switch (const char *root, const PlbDrmNode *node, int64_t *out_value)
{
  const char *text = plb_file_take (plb_file_open (root, "%s", node->switch_path), NULL);

  return text != NULL && plb_parse_numbers (&text, out_value, 1) == 1;
}

static void
find_switch (PlbSource *source, PlbDrmNode *node, const Driver *driver, const char *device, bool was_tried)
{
  const char *root = source->context->root;
  int64_t value = 0;

  snprintf (node->switch_path, sizeof node->switch_path, "%s/profiling", device);
  if (!read_switch (root, node, &value) && errno == ENOENT)
    {
      node->gifts = was_tried ? node->gifts : 0;
      if (node->gifts == 0 || strcmp (node->driver, "panfrost") != 0)
        return;
      /* Linux 6.7 to 6.9 */
      snprintf (node->switch_path, sizeof node->switch_path, "/sys/kernel/debug/dri/%d/profile",
                node->number);
      if (!read_switch (root, node, &value) && errno == ENOENT)
        return;
    }

  node->switch_value = driver->switch_value;
  node->may_switch = plb_switch_is_writable (root, node->switch_path);
  node->is_counting = (value & driver->switch_bit) != 0 || (node->gifts & USAGE) != 0;
  if (node->may_switch || node->is_counting)
    node->gifts |= USAGE;
  plb_source_add_fact (source, "%s: %d, %s", node->switch_path, (int) value,
                       node->may_switch ? "writable" : "not writable");
}

static void
examine (PlbSource *source, PlbDrmKind kind, PlbDrmNode *node)
{
  const char *root = source->context->root;
  char device[52];
  size_t n_cards;

  snprintf (node->name, sizeof node->name, "%s%d", places[kind].prefix, node->number);
  snprintf (device, sizeof device, "%s/%s/device", places[kind].class, node->name);
  read_link (root, device, "driver", node->driver);
  plb_source_add_fact (source, "%s driver: %s", node->name,
                       node->driver[0] != '\0' ? node->driver : "unknown");

  int *cards = plb_folder_take_numbers (plb_folder_open (root, "%s/drm", device), "card", &n_cards);
  node->card_number = n_cards > 0 ? cards[0] : -1;
  free (cards);

  const Driver *driver = find_driver (node->driver);
  bool is_spared = driver->is_left_alone || (kind == PLB_DRM_GPU && is_sleeping_card (root, device));
  bool was_tried = !is_spared && try_as_client (source, node, places[kind].folder);
  if (!was_tried)
    {
      node->error = is_spared ? 0 : errno;
      node->gifts = driver->gifts;
      plb_source_add_fact (source, "%s was not tried: %s", node->name,
                           is_spared ? "that would wake it" : strerror (errno));
    }
  if (driver->switch_value != NULL)
    find_switch (source, node, driver, device, was_tried);
  if (node->driver[0] == '\0')
    snprintf (node->driver, sizeof node->driver, "%s", node->name);
}

void
plb_drm_nodes_find (PlbDrmNodes *self, PlbDrmKind kind, PlbSource *source)
{
  const char *root = source->context->root;
  DIR *folder = plb_folder_open (root, "%s", places[kind].folder);
  size_t count;
  int *numbers = plb_folder_take_numbers (folder, places[kind].prefix, &count);

  *self = (PlbDrmNodes){ .kind = kind, .count = PLB_MIN (count, PLB_DRM_MAX_NODES) };
  if (numbers == NULL && errno != ENOENT)
    plb_source_add_fact (source, "%s: %s", places[kind].folder, strerror (errno));
  for (size_t i = 0; numbers != NULL && i < self->count; i++)
    {
      self->items[i].number = numbers[i];
      examine (source, kind, &self->items[i]);
    }
  free (numbers);
}

bool
plb_drm_nodes_give (const PlbDrmNodes *self, PlbDrmGift gift)
{
  unsigned gifts = 0;

  for (size_t i = 0; i < self->count; i++)
    gifts |= self->items[i].gifts;
  return (gifts & gift) != 0;
}

static bool
is_named (const char *name, const char *prefix, int number)
{
  const char *rest = name + strlen (prefix);
  int64_t found;

  return strncmp (name, prefix, strlen (prefix)) == 0 && plb_parse_numbers (&rest, &found, 1) == 1
         && found == number;
}

const PlbDrmNode *
plb_drm_nodes_match (const PlbDrmNodes *self, const char *path)
{
  /* The path of a process in a chroot has the root before it. */
  const char *at = strstr (path, places[self->kind].folder);
  const char *name = at != NULL ? strrchr (at, '/') + 1 : NULL;

  for (const PlbDrmNode *node = self->items; name != NULL && node < self->items + self->count; node++)
    if (is_named (name, places[self->kind].prefix, node->number)
        || is_named (name, "card", node->card_number))
      return node;
  return NULL;
}
