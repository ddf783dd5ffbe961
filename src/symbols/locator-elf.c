/* The places where an ELF image's code and debug file may be, in the order in which they are tried. */
#include "config.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "symbols/archive.h"
#include "symbols/elf-file.h"
#include "symbols/image-cache.h"
#include "symbols/image-kind.h"
#include "symbols/local-files.h"
#include "symbols/locator-private.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* Offers a temporary file, and if it is the image's, moves it to @place in the cache. */
static PlbVerdict
offer_to_keep (PlbHunt *hunt, const char *temporary, const char *place, const char *origin)
{
  g_auto (PlbChoice) trial = { hunt->image };
  PlbVerdict verdict = plb_choice_offer (&trial, temporary, origin, TRUE);
  gboolean is_kept = verdict == PLB_OFFER_RIGHT && plb_image_cache_keep (temporary, place, NULL);

  return plb_choice_offer (&hunt->choice, is_kept ? place : temporary, origin, TRUE);
}

static void
note_refusal (PlbHunt *hunt)
{
  g_free (hunt->setbacks.refusal);
  hunt->setbacks.refusal = g_strdup (hunt->choice.refusal);
  hunt->setbacks.is_own_path = FALSE;
}

static void
note_replacement (PlbHunt *hunt)
{
  note_refusal (hunt);
  hunt->setbacks.is_own_path = TRUE;
}

static char *
dup_debug_path (const char *build_id)
{
  return g_strdup_printf (DEBUG_ROOT "/.build-id/%.2s/%s.debug", build_id, build_id + 2);
}

static gboolean
is_local (PlbHunt *hunt)
{
  return g_strcmp0 (plb_capture_get_note (hunt->locator->capture, PLB_NOTE_DEVICE_ID), "local") == 0;
}

/* The file at the image's own path. A build of the user's is also copied, as it may soon be built again. */
static void
try_own_path (PlbHunt *hunt)
{
  const PlbImage *image = hunt->image;
  PlbVerdict verdict = plb_is_build_id (image->build_id) && plb_image_get_kind (image) == PLB_IMAGE_KIND_FILE
                           ? plb_choice_offer (&hunt->choice, image->path, image->path, FALSE)
                           : PLB_OFFER_UNREADABLE;

  if (verdict == PLB_OFFER_WRONG && is_local (hunt) && !g_file_test (hunt->cached, G_FILE_TEST_EXISTS))
    note_replacement (hunt);
  else if (verdict == PLB_OFFER_WRONG && hunt->setbacks.is_imported)
    hunt->setbacks.namesake = g_strdup (hunt->choice.refusal);
  if (verdict != PLB_OFFER_RIGHT || (hunt->locator->search.fetch == NULL && !hunt->setbacks.is_imported)
      || plb_image_is_system (image) || g_file_test (hunt->cached, G_FILE_TEST_EXISTS))
    return;

  const char *copy = plb_locator_begin_temporary (hunt->locator, NULL);
  if (copy == NULL)
    return;

  g_autoptr (GFile) from = g_file_new_for_path (image->path);
  g_autoptr (GFile) to = g_file_new_for_path (copy);
  if (g_file_copy (from, to, G_FILE_COPY_TARGET_DEFAULT_PERMS, hunt->cancellable, NULL, NULL, NULL))
    offer_to_keep (hunt, copy, hunt->cached, image->path);
}

/* An image without a build id, which an importer proved to be the file at its path. */
static void
try_stamped_file (PlbHunt *hunt)
{
  const PlbImage *image = hunt->image;
  g_autofree char *stamp
      = *image->build_id == '\0' && hunt->setbacks.is_imported ? plb_dup_file_stamp (image->path) : NULL;

  if (plb_capture_has_stamp (hunt->locator->capture, image, stamp))
    plb_choice_offer (&hunt->choice, image->path, image->path, TRUE);
  else if (stamp != NULL)
    hunt->setbacks.namesake = g_strdup (_ ("The imported file has no build id for it, and nothing else shows "
                                           "that this computer’s file of that name is the same."));
}

static void
try_own_vdso (PlbHunt *hunt)
{
  g_autofree char *build_id = plb_dup_vdso_build_id ();
  gsize size;
  const char *vdso = plb_get_vdso (&size);
  const char *copy = *build_id != '\0' && g_str_equal (build_id, hunt->image->build_id)
                         ? plb_locator_begin_temporary (hunt->locator, NULL)
                         : NULL;

  if (copy != NULL
      && g_file_set_contents_full (copy, vdso, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
    offer_to_keep (hunt, copy, hunt->cached, _ ("this computer’s kernel"));
}

/* What "perf record" and "perf archive" keep in ~/.debug. */
static void
try_perf_cache (PlbHunt *hunt)
{
  static const char *const names[] = { "elf", "vdso", "debug", NULL };

  for (guint i = 0;
       i < G_N_ELEMENTS (names) && (hunt->choice.code == NULL || hunt->choice.detail < PLB_DETAIL_LINES); i++)
    {
      g_autofree char *path = plb_perf_cache_dup_path (hunt->image->build_id, names[i]);

      plb_choice_offer (&hunt->choice, path, path, FALSE);
    }
}

static void
try_cache (PlbHunt *hunt, const char *suffix)
{
  g_autofree char *path = g_strconcat (hunt->cached, suffix, NULL);
  g_autofree char *target = g_file_read_link (path, NULL);

  if (plb_choice_offer (&hunt->choice, target != NULL ? target : path,
                        target != NULL ? target : _ ("the image cache"), target == NULL)
      == PLB_OFFER_RIGHT)
    plb_image_cache_touch (path);
}

static void
try_device (PlbHunt *hunt)
{
  const PlbImage *image = hunt->image;
  const char *copy = plb_hunt_fetch (hunt, image, &hunt->setbacks.download);
  g_autofree char *origin = g_strdup_printf (_ ("%s on the device"), image->path);

  if (copy == NULL)
    return;
  if (offer_to_keep (hunt, copy, hunt->cached, is_local (hunt) ? image->path : origin) == PLB_OFFER_WRONG)
    {
      note_replacement (hunt);
      return;
    }
  g_clear_pointer (&hunt->setbacks.refusal, g_free);
  if (hunt->choice.detail < PLB_DETAIL_LINES && plb_is_build_id (image->build_id) && !is_local (hunt))
    {
      /* A board may have its distribution's debug packages. */
      g_autofree char *path = dup_debug_path (image->build_id);
      g_autofree char *place = g_strconcat (hunt->cached, ".debug", NULL);
      g_autofree char *debug_origin = g_strdup_printf (_ ("%s on the device"), path);

      if ((copy = plb_hunt_fetch (hunt, &(PlbImage){ path, image->build_id, image->name }, NULL)) != NULL)
        offer_to_keep (hunt, copy, place, debug_origin);
    }
}

static PlbVerdict
offer_candidate (PlbHunt *hunt, const PlbCandidate *candidate)
{
  if (candidate->archive == NULL)
    return plb_choice_offer (&hunt->choice, candidate->path, candidate->path, FALSE);

  const char *copy = plb_locator_begin_temporary (
      hunt->locator, hunt->setbacks.download == NULL ? &hunt->setbacks.download : NULL);
  if (copy == NULL || !plb_archive_extract (candidate->archive, candidate->path, copy, hunt->cancellable))
    return PLB_OFFER_UNREADABLE;
  if (hunt->choice.code == NULL && plb_is_build_id (hunt->image->build_id))
    return offer_to_keep (hunt, copy, hunt->cached, candidate->path);
  return plb_choice_offer (&hunt->choice, copy, candidate->path, FALSE);
}

static void
try_given_paths (PlbHunt *hunt, const char *name)
{
  PlbLocator *self = hunt->locator;
  PlbVerdict best = PLB_OFFER_UNREADABLE;

  if (self->folders == NULL)
    self->folders = plb_folders_new (self->search.paths, hunt->cancellable);

  g_autoptr (GPtrArray) candidates = plb_folders_find (self->folders, hunt->image->build_id, name);
  for (guint i = 0;
       i < candidates->len
       && (best != PLB_OFFER_RIGHT || hunt->choice.code == NULL || hunt->choice.detail < PLB_DETAIL_LINES);
       i++)
    {
      PlbVerdict verdict = offer_candidate (hunt, candidates->pdata[i]);

      best = MAX (best, verdict);
    }
  if (best == PLB_OFFER_WRONG)
    note_refusal (hunt);
  else if (best == PLB_OFFER_RIGHT)
    g_clear_pointer (&hunt->setbacks.refusal, g_free);
}

static void
try_debug_file (PlbHunt *hunt, const char *path)
{
  if (hunt->choice.detail < PLB_DETAIL_LINES
      && plb_choice_offer (&hunt->choice, path, path, FALSE) == PLB_OFFER_WRONG && is_local (hunt))
    note_refusal (hunt);
}

/* The places that GDB knows. */
static void
try_debug_files (PlbHunt *hunt)
{
  g_autofree char *link = plb_choice_dup_debug_link (&hunt->choice);
  g_autofree char *folder = g_path_get_dirname (hunt->image->path);
  const char *const places[][2] = { { "/", "" }, { "/", ".debug" }, { DEBUG_ROOT, "" } };

  if (plb_is_build_id (hunt->image->build_id))
    {
      g_autofree char *path = dup_debug_path (hunt->image->build_id);

      try_debug_file (hunt, path);
    }
  for (guint i = 0; link != NULL && i < G_N_ELEMENTS (places); i++)
    {
      g_autofree char *path = g_build_filename (places[i][0], folder, places[i][1], link, NULL);

      try_debug_file (hunt, path);
    }
  if (link != NULL && hunt->choice.detail < PLB_DETAIL_LINES)
    try_given_paths (hunt, link);
}

static void
try_server (PlbHunt *hunt, gboolean is_debug)
{
  PlbLocator *self = hunt->locator;

  if (self->server == NULL || !plb_is_build_id (hunt->image->build_id))
    return;

  g_autofree char *path = plb_debug_server_fetch (self->server, hunt->image->build_id, is_debug,
                                                  plb_hunt_report_download, hunt, hunt->cancellable);
  if (plb_choice_offer (&hunt->choice, path, "debuginfod", FALSE) == PLB_OFFER_WRONG)
    note_refusal (hunt);
  hunt->setbacks.server = plb_debug_server_get_failure (self->server);
}

/* Lets a later search, which may be given no paths, find the file at @path, which is nullable, again. */
static void
remember (PlbHunt *hunt, const char *path, const char *suffix)
{
  g_autofree char *folder = plb_image_cache_dup_folder ();
  g_autofree char *place = g_strconcat (hunt->cached, suffix, NULL);

  if (path == NULL || hunt->choice.is_guess || g_str_equal (path, hunt->image->path)
      || g_str_has_prefix (path, DEBUG_ROOT "/"))
    return;
  if (!g_str_has_prefix (path, folder))
    plb_image_cache_link (place, path);
  else if (g_ptr_array_find_with_equal_func (hunt->locator->temporaries, path, g_str_equal, NULL))
    {
      unlink (place);
      if (link (path, place) == 0)
        plb_image_cache_touch (place);
    }
}

/* Returns: (transfer none) (nullable): the DWARF that the chosen debug file shares with others */
static const char *
find_alt (PlbHunt *parent)
{
  g_autofree char *build_id = NULL;
  g_autoptr (PlbElfFile) debug = plb_elf_file_open (parent->choice.debug);
  /* Debian's stripped programs keep the link, though not the DWARF that needs it. */
  const char *name
      = debug != NULL && plb_elf_has_dwarf (debug->elf) ? plb_elf_get_alt_link (debug->elf, &build_id) : NULL;

  if (name == NULL || !plb_is_build_id (build_id))
    return NULL;

  g_autofree char *folder = g_path_get_dirname (parent->choice.debug);
  g_autofree char *path = g_build_filename (g_path_is_absolute (name) ? "/" : folder, name, NULL);
  g_autofree char *by_id = dup_debug_path (build_id);
  PlbImage image = { path, build_id, strrchr (path, '/') + 1 };
  g_auto (PlbHunt) hunt = { parent->locator,
                            &image,
                            parent->cancellable,
                            { &image },
                            plb_image_cache_dup_path (parent->locator->capture, &image) };

  try_debug_file (&hunt, path);
  try_debug_file (&hunt, by_id);
  try_cache (&hunt, ".debug");
  if (hunt.choice.debug == NULL)
    try_given_paths (&hunt, image.name);
  if (hunt.choice.debug == NULL)
    try_server (&hunt, TRUE);
  if (hunt.choice.debug == NULL)
    parent->setbacks.alt = g_strdup (name);
  remember (&hunt, hunt.choice.debug, ".debug");
  return plb_locator_keep_text (parent->locator, hunt.choice.debug);
}

void
plb_hunt_find_elf (PlbHunt *hunt, PlbImageFiles *files)
{
  PlbLocator *self = hunt->locator;
  PlbChoice *choice = &hunt->choice;

  try_own_path (hunt);
  try_stamped_file (hunt);
  try_cache (hunt, "");
  if (hunt->setbacks.is_imported && choice->code == NULL
      && plb_image_get_kind (hunt->image) == PLB_IMAGE_KIND_VDSO)
    try_own_vdso (hunt);
  if (hunt->setbacks.is_imported)
    try_perf_cache (hunt);
  if (choice->code == NULL)
    try_device (hunt);
  try_given_paths (hunt, hunt->image->name);
  if (choice->code == NULL)
    try_cache (hunt, ".code");
  /* Without a build id, only the code can vouch for what a link leads to now. */
  if (choice->code != NULL || *hunt->image->build_id != '\0')
    try_cache (hunt, ".debug");
  try_debug_files (hunt);
  if (choice->detail < PLB_DETAIL_LINES)
    try_server (hunt, TRUE);
  if (choice->code == NULL)
    try_server (hunt, FALSE);
  remember (hunt, choice->code, ".code");
  remember (hunt, choice->debug, ".debug");

  files->code = plb_locator_keep_text (self, choice->code);
  files->debug = plb_locator_keep_text (self, choice->debug);
  files->alt = find_alt (hunt);
  files->origin = plb_locator_keep_text (self, choice->origin != NULL ? choice->origin : "");
  files->is_guess = choice->is_guess;
  files->is_replaced = hunt->setbacks.refusal != NULL && hunt->setbacks.is_own_path;
}
