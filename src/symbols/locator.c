#include <unistd.h>

#include "symbols/image-cache.h"
#include "symbols/image-kind.h"
#include "symbols/local-files.h"
#include "symbols/locator-private.h"
#include "symbols/name-lists.h"

void
plb_hunt_report_download (double fraction, gpointer user_data)
{
  PlbHunt *hunt = user_data;

  if (hunt->locator->progress != NULL)
    hunt->locator->progress (hunt->image, fraction, hunt->locator->progress_data);
}

static void
remove_temporary (gpointer path)
{
  unlink (path);
  g_free (path);
}

PlbLocator *
plb_locator_new (PlbCapture *capture, const PlbSearch *search)
{
  PlbLocator *self = g_new0 (PlbLocator, 1);

  self->capture = g_object_ref (capture);
  self->search = *search;
  self->search.paths = (const char *const *) g_strdupv ((GStrv) search->paths);
  self->server = search->use_debuginfod ? plb_debug_server_new () : NULL;
  self->answers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->texts = g_string_chunk_new (4096);
  self->temporaries = g_ptr_array_new_with_free_func (remove_temporary);
  return self;
}

void
plb_locator_free (PlbLocator *self)
{
  g_strfreev ((GStrv) self->search.paths);
  g_clear_pointer (&self->folders, plb_folders_free);
  g_clear_pointer (&self->server, plb_debug_server_free);
  g_hash_table_unref (self->answers);
  g_string_chunk_free (self->texts);
  g_ptr_array_unref (self->temporaries);
  g_object_unref (self->capture);
  g_free (self);
}

void
plb_locator_watch (PlbLocator *self, PlbDownloadProgress progress, gpointer user_data)
{
  self->progress = progress;
  self->progress_data = user_data;
}

const char *
plb_locator_keep_text (PlbLocator *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert_const (self->texts, text) : NULL;
}

const char *
plb_locator_begin_temporary (PlbLocator *self, GError **error)
{
  char *path = plb_image_cache_begin (error);

  if (path != NULL)
    g_ptr_array_add (self->temporaries, path);
  return path;
}

const char *
plb_hunt_fetch (PlbHunt *hunt, const PlbImage *image, GError **error)
{
  PlbLocator *self = hunt->locator;
  const char *path = self->search.fetch != NULL ? plb_locator_begin_temporary (self, error) : NULL;

  return path != NULL
                 && self->search.fetch (image, path, plb_hunt_report_download, hunt, self->search.user_data,
                                        hunt->cancellable, error)
             ? path
             : NULL;
}

void
plb_hunt_clear (PlbHunt *hunt)
{
  plb_choice_clear (&hunt->choice);
  plb_setbacks_clear (&hunt->setbacks);
  g_free (hunt->cached);
}

/* Returns: (transfer none) (nullable): this computer's perf map, if an importer proved it to be the image's
 */
static const char *
find_stamped_map (PlbHunt *hunt)
{
  const PlbImage *image = hunt->image;
  g_autofree char *stamp = plb_dup_file_stamp (image->path);
  g_autofree char *growing = plb_dup_growing_stamp (image->path, plb_image_get_pid (image));

  if (plb_capture_has_stamp (hunt->locator->capture, image, stamp))
    return plb_locator_keep_text (hunt->locator, image->path);

  g_autofree char *text
      = plb_capture_has_stamp (hunt->locator->capture, image, growing) ? plb_read_list (image->path) : NULL;
  g_autofree char *safe = text != NULL ? plb_perf_map_drop_reused (text) : NULL;
  const char *copy = safe != NULL ? plb_locator_begin_temporary (hunt->locator, NULL) : NULL;

  return copy != NULL && g_file_set_contents_full (copy, safe, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL)
             ? copy
             : NULL;
}

static const char *
find_stamped_kernel (PlbHunt *hunt)
{
  g_autofree char *stamp = plb_dup_kernel_stamp ();

  return plb_capture_has_stamp (hunt->locator->capture, hunt->image, stamp) ? PLB_KALLSYMS : NULL;
}

/* These change with time, so they are never cached. */
static void
find_list (PlbHunt *hunt, PlbImageFiles *files)
{
  const PlbImage *image = hunt->image;
  gboolean is_kernel = plb_image_get_kind (image) == PLB_IMAGE_KIND_KERNEL;

  files->list = plb_hunt_fetch (hunt, image, &hunt->setbacks.download);
  if (files->list == NULL && hunt->setbacks.is_imported)
    files->list = is_kernel ? find_stamped_kernel (hunt) : find_stamped_map (hunt);
  if (files->list != NULL)
    files->origin = is_kernel ? PLB_KALLSYMS : plb_locator_keep_text (hunt->locator, image->path);

  for (const char *const *given = hunt->locator->search.paths; !is_kernel && given != NULL && *given != NULL;
       given++)
    {
      g_autofree char *name = g_path_get_basename (*given);
      g_autofree char *path
          = g_build_filename (*given, g_str_equal (name, image->name) ? NULL : image->name, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        files->list = files->origin = plb_locator_keep_text (hunt->locator, path);
    }
}

const PlbImageFiles *
plb_locator_find (PlbLocator *self, const PlbImage *image, GCancellable *cancellable)
{
  g_autofree char *key = g_strconcat (image->build_id, "\n", image->path, NULL);
  PlbImageFiles *files = g_hash_table_lookup (self->answers, key);

  if (files != NULL)
    return files;

  g_auto (PlbHunt) hunt
      = { self, image, cancellable, { image }, plb_image_cache_dup_path (self->capture, image) };

  files = g_new0 (PlbImageFiles, 1);
  files->origin = "";
  files->may_download = self->search.fetch != NULL;
  hunt.setbacks.is_imported = plb_capture_is_imported (self->capture);
  if (plb_image_has_only_names (image))
    {
      files->problem = (PlbWarning){ "", "", "" };
      g_hash_table_insert (self->answers, g_steal_pointer (&key), files);
      return files;
    }
  if (plb_image_has_list (image))
    find_list (&hunt, files);
  else if (plb_image_get_kind (image) != PLB_IMAGE_KIND_MEMORY)
    plb_hunt_find_elf (&hunt, files);
  files->problem = plb_problem_of_search (image, files, &hunt.setbacks, self->texts);
  g_hash_table_insert (self->answers, g_steal_pointer (&key), files);
  return files;
}
