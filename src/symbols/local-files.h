/* What this computer has for a capture that was imported, and so has no device to ask. Any thread. Text is
 * (transfer full). */
#pragma once

#include "capture/images.h"

/* An importer that has proved a file here to be an image without a build id notes its stamp, under this and
 * its path. */
#define PLB_NOTE_STAMP_PREFIX "stamp:"

#define PLB_KALLSYMS "/proc/kallsyms"

gboolean plb_capture_is_imported (PlbCapture *capture);

/* Returns: (nullable): text that changes whenever the regular file at @path does */
char *plb_dup_file_stamp (const char *path);
/* Returns: (nullable): the same for a perf map, but it holds while process @pid lives and adds to it */
char *plb_dup_growing_stamp (const char *path, int pid);
/* Returns: (nullable): the same for the kernel, which holds until it restarts or its modules change */
char *plb_dup_kernel_stamp (void);
/* Whether @stamp, which is nullable, is the one that was noted for @image. */
gboolean plb_capture_has_stamp (PlbCapture *capture, const PlbImage *image, const char *stamp);
/* Returns: when process @pid began, in nanoseconds since 1970; -1 if there is none */
gint64 plb_find_process_start (int pid);

/* Returns: (nullable): the text of a regular file of up to 256 MB */
char *plb_read_list (const char *path);
/* Returns: (nullable): its first @size bytes or a few more, unless it is shorter */
char *plb_read_head (const char *path, gsize size);
/* Returns: (nullable): where perf keeps the file @name of a build. Old versions had one file, for @name NULL.
 */
char *plb_perf_cache_dup_path (const char *build_id, const char *name);

/* Both return "" if it is unknown. */
char *plb_dup_kernel_build_id (void);
char *plb_dup_vdso_build_id (void);
/* Returns: (transfer none) (nullable): this process's vdso, as an ELF file */
const char *plb_get_vdso (gsize *out_size);
