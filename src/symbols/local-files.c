#include "symbols/local-files.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "symbols/elf-file.h"
#include "symbols/image-cache.h"

#define MAX_LIST_SIZE (256u << 20)
#define READ_SIZE (64u << 10)
#define SECOND_NS G_GINT64_CONSTANT (1000000000)
/* The start time's place among the fields of /proc/PID/stat that follow the name. */
#define START_FIELD 20

gboolean
plb_capture_is_imported (PlbCapture *capture)
{
  return plb_capture_get_note (capture, "time.origin") != NULL
         && plb_capture_get_note (capture, PLB_NOTE_DEVICE_ID) == NULL;
}

char *
plb_read_head (const char *path, gsize size)
{
  int fd = plb_open_regular (path);

  if (fd < 0)
    return NULL;

  GString *text = g_string_new (NULL);
  gssize n_read;

  do
    {
      gsize length = text->len;

      n_read = read (fd, g_string_set_size (text, length + READ_SIZE)->str + length, READ_SIZE);
      g_string_truncate (text, length + (gsize) MAX (n_read, 0));
    }
  while ((n_read > 0 || (n_read < 0 && errno == EINTR)) && text->len < size);
  close (fd);
  return g_string_free (text, n_read < 0);
}

char *
plb_read_list (const char *path)
{
  g_autofree char *text = plb_read_head (path, MAX_LIST_SIZE);

  return text != NULL && strlen (text) < MAX_LIST_SIZE ? g_steal_pointer (&text) : NULL;
}

char *
plb_dup_kernel_stamp (void)
{
  g_autofree char *boot = plb_read_list ("/proc/sys/kernel/random/boot_id");
  g_autofree char *modules = plb_read_list ("/proc/modules");
  g_auto (GStrv) lines = g_strsplit (modules != NULL ? modules : "", "\n", -1);
  g_autoptr (GString) facts = g_string_new (boot);

  /* The rest of a line says how many use the module. */
  for (char **line = lines; *line != NULL; line++)
    if (strstr (*line, " 0x") != NULL)
      g_string_append_printf (facts, "%.*s%s\n", (int) strcspn (*line, " "), *line, strstr (*line, " 0x"));
  return boot != NULL ? g_compute_checksum_for_string (G_CHECKSUM_SHA256, facts->str, -1) : NULL;
}

char *
plb_dup_file_stamp (const char *path)
{
  struct stat status;

  if (stat (path, &status) != 0 || !S_ISREG (status.st_mode))
    return NULL;
  return g_strdup_printf ("%llu %lld %lld.%09ld", (unsigned long long) status.st_ino,
                          (long long) status.st_size, (long long) status.st_ctim.tv_sec,
                          status.st_ctim.tv_nsec);
}

/* Returns: in ticks since the boot, or -1 */
static gint64
read_start (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/stat", pid);
  g_autofree char *text = plb_read_list (path);
  const char *name_end = text != NULL ? strrchr (text, ')') : NULL;
  g_auto (GStrv) fields = g_strsplit (name_end != NULL ? name_end : "", " ", START_FIELD + 2);

  return g_strv_length (fields) > START_FIELD ? g_ascii_strtoll (fields[START_FIELD], NULL, 10) : -1;
}

gint64
plb_find_process_start (int pid)
{
  gint64 ticks = read_start (pid);
  struct timespec up;

  if (ticks < 0 || clock_gettime (CLOCK_BOOTTIME, &up) != 0)
    return -1;
  return g_get_real_time () * 1000 - (up.tv_sec * SECOND_NS + up.tv_nsec)
         + ticks * (SECOND_NS / sysconf (_SC_CLK_TCK));
}

char *
plb_dup_growing_stamp (const char *path, int pid)
{
  gint64 ticks = read_start (pid);
  struct stat status;

  if (ticks < 0 || stat (path, &status) != 0 || !S_ISREG (status.st_mode))
    return NULL;
  return g_strdup_printf ("%llu since %lld", (unsigned long long) status.st_ino, (long long) ticks);
}

gboolean
plb_capture_has_stamp (PlbCapture *capture, const PlbImage *image, const char *stamp)
{
  g_autofree char *key = g_strconcat (PLB_NOTE_STAMP_PREFIX, image->path, NULL);

  return stamp != NULL && g_strcmp0 (plb_capture_get_note (capture, key), stamp) == 0;
}

char *
plb_perf_cache_dup_path (const char *build_id, const char *name)
{
  const char *chosen = g_getenv ("PERF_BUILDID_DIR");

  if (!plb_is_build_id (build_id))
    return NULL;

  g_autofree char *folder
      = chosen != NULL ? g_strdup (chosen) : g_build_filename (g_get_home_dir (), ".debug", NULL);
  g_autofree char *entry = g_strdup_printf ("%s/.build-id/%.2s/%s", folder, build_id, build_id + 2);
  return g_build_filename (entry, name, NULL);
}

char *
plb_dup_kernel_build_id (void)
{
  g_autofree char *notes = NULL;
  gsize size = 0;

  g_file_get_contents ("/sys/kernel/notes", &notes, &size, NULL);

  PlbCursor in = plb_cursor_over (notes, size);
  for (const guint8 *at; (at = plb_cursor_take (&in, sizeof (Elf32_Nhdr))) != NULL;)
    {
      Elf32_Nhdr note;

      memcpy (&note, at, sizeof note);

      const guint8 *name = plb_cursor_take (&in, ((guint64) note.n_namesz + 3) / 4 * 4);
      const guint8 *id = plb_cursor_take (&in, ((guint64) note.n_descsz + 3) / 4 * 4);

      if (id != NULL && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && memcmp (name, "GNU", 4) == 0)
        return plb_dup_hexadecimal (id, note.n_descsz);
    }
  return g_strdup ("");
}

const char *
plb_get_vdso (gsize *out_size)
{
  const ElfW (Ehdr) *header = GSIZE_TO_POINTER (getauxval (AT_SYSINFO_EHDR));

  *out_size = header != NULL ? header->e_shoff + (gsize) header->e_shnum * header->e_shentsize : 0;
  return (const char *) header;
}

char *
plb_dup_vdso_build_id (void)
{
  gsize size;
  const char *vdso = plb_get_vdso (&size);
  g_autofree char *copy = g_memdup2 (vdso, size);
  const void *bytes = NULL;

  elf_version (EV_CURRENT);

  Elf *elf = elf_memory (copy, size);
  gssize length = elf != NULL ? dwelf_elf_gnu_build_id (elf, &bytes) : 0;
  char *build_id = plb_dup_hexadecimal (bytes, length);

  elf_end (elf);
  return build_id;
}
