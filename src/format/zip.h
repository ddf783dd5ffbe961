/* The directory of a ZIP archive, such as an APK, whose libraries are mapped straight from it. The archive is
 * untrusted. */
#pragma once

#include "format/bytes.h"

/* Returns: whether all @size bytes at @offset were read */
typedef bool (*PlbReadFunc) (uint64_t offset, void *out, size_t size, void *user_data);

/* A PlbReadFunc whose @user_data points to a descriptor. */
bool plb_read_fd (uint64_t offset, void *out, size_t size, void *user_data);

typedef struct
{
  PlbReadFunc read;
  void *user_data;
  uint64_t size;
} PlbZip;

typedef struct
{
  char name[512];  /* entries with longer names are passed over */
  uint64_t offset; /* of its data, which lies within the archive */
  uint64_t size;   /* as it is in the archive */
  uint64_t full_size;
  bool is_stored; /* otherwise it is deflated */
} PlbZipEntry;

/* Returns: true to stop */
typedef bool (*PlbZipFunc) (const PlbZipEntry *entry, void *user_data);

/* Calls @func for each entry whose name ends in @suffix. Returns: whether @func stopped it */
bool plb_zip_foreach (const PlbZip *self, const char *suffix, PlbZipFunc func, void *user_data);
bool plb_zip_find_name (const PlbZip *self, const char *name, PlbZipEntry *out);
/* Finds @count entries in one pass. One that is not there is all zeros in @out. */
void plb_zip_find_names (const PlbZip *self, const char *const *names, size_t count, PlbZipEntry *out);
/* Finds the stored entry whose data holds the archive's byte at @offset. */
bool plb_zip_find_offset (const PlbZip *self, uint64_t offset, PlbZipEntry *out);
