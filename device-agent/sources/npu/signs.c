#include "sources/npu/signs.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct
{
  const char *pattern;
  const char *hardware;
} unread_nodes[] = {
  { "apusys*", "MediaTek APU" }, { "mdla*", "MediaTek APU" },
  { "edgetpu*", "Google TPU" },  { "janeiro", "Google TPU" },
  { "apex_*", "Google Coral" },  { "vertex1[0-9]", "Samsung NPU" },
  { "ethos[nu]*", "Arm Ethos" }, { "galcore", "VeriSilicon GPU or NPU" },
  { "hailo*", "Hailo" },
};

static const PlbObstacle denied = {
  true,
  "counter-denied",
  "this user may not read the driver's statistics, which are in /sys/kernel/debug",
  "Record as root (on Android, on a userdebug build).",
};
/* A denial, so that it is not passed over as hardware that the device lacks. */
static const PlbObstacle unmounted = {
  true,
  "debugfs-unmounted",
  "the driver's statistics are in debugfs, which is not mounted",
  "Run “mount -t debugfs none /sys/kernel/debug” on the device, and record as root.",
};

/* Returns: (nullable): the next name in @folder, which is nullable, that matches; none begins with a dot */
static const char *
next_match (DIR *folder, const char *pattern)
{
  for (const struct dirent *entry; folder != NULL && (entry = readdir (folder)) != NULL;)
    if (fnmatch (pattern, entry->d_name, FNM_PERIOD) == 0)
      return entry->d_name;
  return NULL;
}

static void
close_folder (DIR *folder)
{
  if (folder != NULL)
    closedir (folder);
}

bool
plb_signs_note (PlbSource *source, const char *path, const char *pattern)
{
  DIR *folder = plb_folder_open (source->context->root, "%s", path);
  char names[512] = "";

  for (const char *name; (name = next_match (folder, pattern)) != NULL;)
    plb_append_name (names, sizeof names, name);
  close_folder (folder);
  if (names[0] != '\0')
    plb_source_add_fact (source, "%s: %s", path, names);
  return names[0] != '\0';
}

/* An Android app may not list /dev, but it may ask for a name. */
static bool
has_node (const char *root, const char *name)
{
  char path[PATH_MAX];

  snprintf (path, sizeof path, "%s/dev/%s", root, name);
  return access (path, F_OK) == 0;
}

bool
plb_signs_note_fastrpc (PlbSource *source)
{
  const char *root = source->context->root;

  return plb_signs_note (source, "/dev", "fastrpc-*") || plb_signs_note (source, "/dev", "adsprpc-*")
         || has_node (root, "fastrpc-cdsp") || has_node (root, "adsprpc-smd");
}

static void
note_accel_drivers (PlbSource *source)
{
  const char *root = source->context->root;
  size_t count;
  int *numbers = plb_folder_take_numbers (plb_folder_open (root, "/sys/class/accel"), "accel", &count);

  for (size_t i = 0; i < count; i++)
    {
      int fd = plb_file_open (root, "/sys/class/accel/accel%d/device/uevent", numbers[i]);
      const char *text = plb_file_take (fd, NULL);
      const char *driver = plb_parse_field (text, "DRIVER=");
      const char *model = plb_parse_field (text, "PCI_ID=");

      driver = driver != NULL ? driver : "unknown";
      model = model != NULL ? model : plb_parse_field (text, "OF_COMPATIBLE_0=");
      model = model != NULL ? model : "unknown";
      plb_source_add_fact (source, "accel%d: driver %.*s, device %.*s", numbers[i],
                           (int) strcspn (driver, "\n"), driver, (int) strcspn (model, "\n"), model);
    }
  free (numbers);
}

void
plb_signs_note_accelerators (PlbSource *source)
{
  DIR *folder = plb_folder_open (source->context->root, "/dev");

  note_accel_drivers (source);
  for (const char *name; (name = next_match (folder, "*")) != NULL;)
    for (size_t i = 0; i < PLB_COUNT (unread_nodes); i++)
      if (fnmatch (unread_nodes[i].pattern, name, 0) == 0)
        plb_source_add_fact (source, "/dev/%s: %s, which Plumbline cannot read", name,
                             unread_nodes[i].hardware);
  close_folder (folder);
}

static const char *
read_processor (const char *root, int number, const char *file)
{
  const char *text
      = plb_file_take (plb_file_open (root, "/sys/class/remoteproc/remoteproc%d/%s", number, file), NULL);

  return text != NULL ? text : "unknown";
}

void
plb_signs_note_remote_processors (PlbSource *source)
{
  const char *root = source->context->root;
  size_t count;
  int *numbers
      = plb_folder_take_numbers (plb_folder_open (root, "/sys/class/remoteproc"), "remoteproc", &count);

  for (size_t i = 0; i < count; i++)
    {
      char name[64];

      snprintf (name, sizeof name, "%s", read_processor (root, numbers[i], "name"));
      plb_source_add_fact (source, "remoteproc%d: %s, %s", numbers[i], name,
                           read_processor (root, numbers[i], "state"));
    }
  free (numbers);
}

const PlbObstacle *
plb_signs_explain_debugfs (const char *root, int error, const PlbObstacle *missing)
{
  if (plb_is_denial (error))
    return &denied;

  DIR *folder = plb_folder_open (root, "/sys/kernel/debug");
  /* A kernel built without debugfs has no folder to mount it on. */
  const PlbObstacle *obstacle = folder == NULL                     ? (errno == ENOENT ? missing : &denied)
                                : next_match (folder, "*") == NULL ? &unmounted
                                                                   : missing;
  close_folder (folder);
  return obstacle;
}
