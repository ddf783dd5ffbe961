/* Putting the files of device-agent/layers on a device. Unlike the agent they use the device's own libc.
 * Calls that take a GCancellable block. */
#pragma once

#include "device/device.h"
#include "format/layer-names.h"

/* Copies the build of @name that suits the device beside the agent, unless the same one is there.
 * @arch: (nullable): for other than the device's own.
 * Returns: (transfer full) (nullable): its path on the device */
char *plb_device_install_layer (PlbDevice *self, const char *name, const char *arch,
                                GCancellable *cancellable, GError **error);

/* What kinds of program a device runs. */
typedef struct
{
  const char *archs[3]; /* those that layers are built for, its own first; never empty, and ends in NULL */
  gboolean is_mixed;    /* it has more than one ABI, counting those with no layer */
  GStrv environment;    /* what a program would inherit, of the variables that layers add to */
} PlbAbis;

/* Fails where no layer can be put or loaded. Fills a zeroed struct. */
gboolean plb_abis_read (PlbAbis *self, PlbDevice *device, GCancellable *cancellable, GError **error);
void plb_abis_clear (PlbAbis *self);
/* Looks for @program as the agent does. @folder, @search_path: (nullable)
 * Returns: (nullable): its architecture, or the device's for a script; NULL for one with no layer */
const char *plb_abis_find_program (const PlbAbis *self, PlbDevice *device, const char *program,
                                   const char *folder, const char *search_path, GCancellable *cancellable);

/* Installs the layers, and adds what loads them to @environment, which holds the user's own settings.
 * @arch: (nullable): of the program, for what is preloaded. @spare_children keeps that from its children.
 * On failure @environment still has the layer that could be installed, if either could. */
gboolean plb_layers_add_to_environment (PlbDevice *device, const PlbAbis *abis, const char *arch,
                                        gboolean spare_children, GStrv *environment,
                                        GCancellable *cancellable, GError **error);
/* Installs the layers, and a script that runs its arguments with them and holds them for a capture.
 * Returns: (transfer full) (nullable): its path on the device */
char *plb_layers_install_launcher (PlbDevice *device, GCancellable *cancellable, GError **error);

/* Returns: (transfer full): @list (nullable), a list with colons, with @item at its end unless it has it */
char *plb_layer_list_add (const char *list, const char *item);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbAbis, plb_abis_clear)
