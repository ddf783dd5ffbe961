/* Works out what a process has mapped: a file, a library inside an APK, the vdso, or generated code. */
#pragma once

#include "core/build-id.h"
#include "core/table.h"

/* Executable memory, as the kernel describes it. */
typedef struct
{
  int pid;
  uint64_t start;
  uint64_t end;
  uint64_t offset;
  uint64_t inode;
  const char *path;
  int64_t time_ns; /* when it was known to be mapped */
} PlbRegion;

typedef struct PlbCodeImage PlbCodeImage;

struct PlbCodeImage
{
  char *path; /* as a PlbMappingRecord has it */
  char build_id[PLB_BUILD_ID_SIZE];
  uint64_t start; /* in the file that holds it */
  /*< private >*/
  PlbCodeImage *previous; /* that had the same path and inode */
  int64_t changed_ns;     /* the file's ctime */
  int64_t checked_ns;
  int64_t valid_ns; /* regions from then until `checked_ns` are of this image */
};

/* Set `root` in a zeroed struct to begin. */
typedef struct
{
  const char *root;
  /*< private >*/
  PlbNumberTable table;
} PlbImages;

/* Reads a file only once, unless it changes.
 * Returns: (nullable): valid until @self is cleared; NULL for code that the process has generated */
const PlbCodeImage *plb_images_identify (PlbImages *self, const PlbRegion *region);
void plb_images_clear (PlbImages *self);
