#include "config.h"

#include "exchange/front/archive.h"

#include <glib/gi18n.h>

#include "format/zip.h"

#define ZIP_HEADER_SIZE 30
#define ZIP_DESCRIPTOR_SIZE 16
#define ZIP_MAX_DESCRIPTOR_SIZE 24
#define ZIP_ENCRYPTED 1
#define ZIP_SIZES_FOLLOW 8
#define ZIP_STORED 0
#define ZIP_DEFLATED 8
#define TAR_BLOCK 512
#define TAR_NAME_SIZE 100
#define TAR_PREFIX_SIZE 155
#define MAX_NAME_SIZE 512

static gboolean
is_tar (const guint8 *head, gsize size)
{
  return size >= TAR_BLOCK && memcmp (head + 257, "ustar", 5) == 0 && (head[262] == '\0' || head[262] == ' ');
}

gboolean
plb_is_archive (const guint8 *head, gsize size)
{
  return is_tar (head, size)
         || (size >= 4 && (memcmp (head, "PK\3\4", 4) == 0 || memcmp (head, "PK\5\6", 4) == 0));
}

static void
clear_member (gpointer member)
{
  g_free (((PlbMember *) member)->name);
}

GArray *
plb_members_new (void)
{
  GArray *members = g_array_new (FALSE, FALSE, sizeof (PlbMember));

  g_array_set_clear_func (members, clear_member);
  return members;
}

gboolean
plb_member_is_junk (const char *name)
{
  g_auto (GStrv) parts = g_strsplit (name, "/", -1);

  for (GStrv part = parts; *part != NULL; part++)
    if (g_str_equal (*part, "__MACOSX") || (**part == '.' && (*part)[strspn (*part, ".")] != '\0'))
      return TRUE;
  return *name == '\0' || g_str_has_suffix (name, "/");
}

static void
add_member (GArray *members, const char *name, PlbMember member)
{
  if (plb_member_is_junk (name))
    return;
  member.name = g_strdup (name);
  g_array_append_val (members, member);
}

static bool
take_entry (const PlbZipEntry *entry, void *members)
{
  add_member (members, entry->name,
              (PlbMember){ NULL, entry->offset, entry->size, entry->full_size, !entry->is_stored });
  return ((GArray *) members)->len > PLB_MAX_MEMBERS;
}

static PlbMember *
find_member (GArray *members, guint64 offset)
{
  for (guint i = 0; i < members->len; i++)
    if (g_array_index (members, PlbMember, i).offset == offset)
      return &g_array_index (members, PlbMember, i);
  return NULL;
}

/* An entry that was written as a stream has its checksum and sizes after its data.
 * Returns: where the next entry begins */
static guint64
pass_descriptor (int fd, PlbMember *member)
{
  guint64 end = member->offset + member->packed_size;
  guint8 bytes[ZIP_MAX_DESCRIPTOR_SIZE + 4];

  if (!plb_read_fd (end, bytes, sizeof bytes, &fd) || memcmp (bytes, "PK\7\10", 4) != 0)
    return end;
  member->has_crc = TRUE;
  member->crc = (guint32) plb_load_le (bytes + 4, 4);
  return end
         + (memcmp (bytes + ZIP_DESCRIPTOR_SIZE, "PK", 2) == 0 ? ZIP_DESCRIPTOR_SIZE
                                                               : ZIP_MAX_DESCRIPTOR_SIZE);
}

/* Each entry has a header of its own. These give the checksums, tell why the directory's reader has passed an
 * entry over, and stand in for the directory of an archive that was cut off. */
static const char *
walk_zip (int fd, guint64 size, GArray *members)
{
  gboolean has_directory = members->len > 0;
  const char *obstacle = NULL;
  guint8 header[ZIP_HEADER_SIZE];
  guint64 offset = 0;

  for (guint n = 0; n <= 4 * PLB_MAX_MEMBERS && plb_read_fd (offset, header, sizeof header, &fd)
                    && memcmp (header, "PK\3\4", 4) == 0;
       n++)
    {
      guint64 method = plb_load_le (header + 8, 2);
      guint64 name_size = plb_load_le (header + 26, 2);
      gboolean is_streamed = (header[6] & ZIP_SIZES_FOLLOW) != 0;
      PlbMember own = { NULL, offset + sizeof header + name_size + plb_load_le (header + 28, 2),
                        plb_load_le (header + 18, 4), plb_load_le (header + 22, 4), method == ZIP_DEFLATED };
      PlbMember *listed = find_member (members, own.offset);
      PlbMember *member = listed != NULL ? listed : &own;
      char name[MAX_NAME_SIZE] = "";

      if (own.offset > size
          || !plb_read_fd (offset + sizeof header, name, MIN (name_size, sizeof name - 1), &fd))
        break;
      if ((is_streamed && !g_str_has_suffix (name, "/")) || own.packed_size == G_MAXUINT32)
        own = (PlbMember){ NULL, own.offset, G_MAXUINT64, 0, own.is_deflated };
      own.is_cut = own.packed_size > size - own.offset;
      own.packed_size = MIN (own.packed_size, size - own.offset);
      member->has_crc = !is_streamed;
      member->crc = is_streamed ? 0 : (guint32) plb_load_le (header + 14, 4);
      offset = is_streamed ? pass_descriptor (fd, member) : member->offset + member->packed_size;

      if ((header[6] & ZIP_ENCRYPTED) != 0)
        obstacle = _ ("The archive is encrypted. Unpack it with its password first.");
      else if (method != ZIP_STORED && method != ZIP_DEFLATED)
        obstacle = _ ("The archive is packed by another method than Deflate. Unpack it first.");
      else if (!has_directory)
        add_member (members, name, own);
    }
  return obstacle;
}

/* Octal text, or from 8 GiB on a big-endian number behind a high bit. */
static guint64
read_tar_size (const guint8 *field)
{
  char text[13] = "";
  guint64 number;

  memcpy (text, field, sizeof text - 1);
  memcpy (&number, field + 4, sizeof number);
  return (field[0] & 0x80) != 0 ? GUINT64_FROM_BE (number) : g_ascii_strtoull (text, NULL, 8);
}

static void
walk_tar (int fd, guint64 size, GArray *members)
{
  char long_name[MAX_NAME_SIZE] = "";
  guint8 header[TAR_BLOCK];
  guint64 offset = 0;

  for (guint n = 0; n <= 8 * PLB_MAX_MEMBERS && members->len <= PLB_MAX_MEMBERS
                    && plb_read_fd (offset, header, sizeof header, &fd) && is_tar (header, sizeof header);
       n++)
    {
      guint64 claimed = read_tar_size (header + 124);
      guint64 start = offset + TAR_BLOCK;
      guint64 length = MIN (claimed, size - MIN (start, size));
      const char *prefix = header[262] == '\0' ? (const char *) header + 345 : "";
      g_autofree char *name
          = g_strdup_printf ("%.*s%s%.*s", TAR_PREFIX_SIZE, prefix, *prefix != '\0' ? "/" : "", TAR_NAME_SIZE,
                             (const char *) header);

      if (header[156] == '0' || header[156] == '\0')
        add_member (members, *long_name != '\0' ? long_name : name,
                    (PlbMember){ NULL, start, length, length, .is_cut = length < claimed });
      memset (long_name, 0, sizeof long_name);
      if (header[156] == 'L')
        plb_read_fd (start, long_name, MIN (length, sizeof long_name - 1), &fd);
      offset = start + (length + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
    }
}

const char *
plb_archive_list (int fd, guint64 size, GArray *members)
{
  guint8 head[TAR_BLOCK];

  if (plb_read_fd (0, head, sizeof head, &fd) && is_tar (head, sizeof head))
    {
      walk_tar (fd, size, members);
      return NULL;
    }
  plb_zip_foreach (&(PlbZip){ plb_read_fd, &fd, size }, "", take_entry, members);
  return walk_zip (fd, size, members);
}
