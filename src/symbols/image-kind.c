#include "symbols/image-kind.h"

int
plb_image_get_pid (const PlbImage *image)
{
  char *end = NULL;

  if (!g_str_has_prefix (image->path, PLB_IMAGE_JIT_PREFIX))
    return 0;

  guint64 pid = g_ascii_strtoull (image->path + strlen (PLB_IMAGE_JIT_PREFIX), &end, 10);
  return pid <= G_MAXINT && g_str_equal (end, ".map") ? (int) pid : 0;
}

PlbImageKind
plb_image_get_kind (const PlbImage *image)
{
  if (g_str_equal (image->path, PLB_IMAGE_KERNEL))
    return PLB_IMAGE_KIND_KERNEL;
  if (g_str_equal (image->path, PLB_IMAGE_VDSO))
    return PLB_IMAGE_KIND_VDSO;
  if (plb_image_get_pid (image) != 0)
    return PLB_IMAGE_KIND_GENERATED;
  return image->path[0] == '[' || g_str_has_prefix (image->path, "//") ? PLB_IMAGE_KIND_MEMORY
                                                                       : PLB_IMAGE_KIND_FILE;
}

gboolean
plb_image_has_list (const PlbImage *image)
{
  PlbImageKind kind = plb_image_get_kind (image);

  return kind == PLB_IMAGE_KIND_KERNEL || kind == PLB_IMAGE_KIND_GENERATED;
}

gboolean
plb_image_has_only_names (const PlbImage *image)
{
  return g_str_equal (image->build_id, PLB_BUILD_ID_NAMES_ONLY);
}

gboolean
plb_image_is_system (const PlbImage *image)
{
  static const char *const prefixes[]
      = { "[",      "/usr/lib", "/usr/bin/", "/usr/sbin/", "/lib",     "/bin/",
          "/sbin/", "/system",  "/apex/",    "/vendor/",   "/product/" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (image->path, prefixes[i]))
      return TRUE;
  return FALSE;
}
