/* The files in a ZIP or tar archive, which is untrusted. Their names are only ever compared and shown. */
#pragma once

#include "exchange/front/input.h"

/* Listing stops after one more than this. */
#define PLB_MAX_MEMBERS 2000

typedef struct
{
  char *name;
  guint64 offset;
  guint64 packed_size;
  guint64 size; /* once unpacked; 0 if unknown */
  gboolean is_deflated;
  gboolean is_cut;
  gboolean has_crc;
  guint32 crc;
} PlbMember;

gboolean plb_is_archive (const guint8 *head, gsize size);

/* Returns: (transfer full) (element-type PlbMember) */
GArray *plb_members_new (void);
/* Whether a name is of what file managers leave behind, or otherwise hidden. */
gboolean plb_member_is_junk (const char *name);

/* Adds the files that can be read, junk aside. Returns: (transfer none) (nullable): why some cannot */
const char *plb_archive_list (int fd, guint64 size, GArray *members);
/* @fd must outlive the result. Returns: (transfer full) */
PlbInput *plb_member_open (const PlbMember *member, int fd, GCancellable *cancellable);
