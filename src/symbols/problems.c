#include "config.h"

#include "symbols/problems.h"

#include <glib/gi18n.h>

#include "symbols/image-kind.h"

void
plb_setbacks_clear (PlbSetbacks *self)
{
  g_clear_pointer (&self->refusal, g_free);
  g_clear_pointer (&self->alt, g_free);
  g_clear_pointer (&self->namesake, g_free);
  g_clear_error (&self->download);
}

PlbWarning
plb_problem_new (GStringChunk *texts, const char *code, const char *fix, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *raw = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *message = g_utf8_make_valid (raw, -1);
  return (PlbWarning){ code, g_string_chunk_insert_const (texts, message), fix };
}

/* @cause is NULL if no download was tried. @is_refused: the device was reached, and is at fault */
static PlbWarning
explain_absence (const PlbImage *image, const char *cause, gboolean is_refused, GStringChunk *texts)
{
  const char *fix
      = is_refused ? NULL : _ ("Use Download Process Images, or “plumbline-cli symbols FILE --download”.");

  switch (plb_image_get_kind (image))
    {
    case PLB_IMAGE_KIND_KERNEL:
      return plb_problem_new (
          texts, "kernel-symbols-missing",
          fix != NULL
              ? fix
              : _ ("Set the sysctl kernel.kptr_restrict=0, and download it before the device restarts, as "
                   "root or with kernel.perf_event_paranoid=1. On Android that takes root."),
          _ ("The kernel’s functions have no names without /proc/kallsyms. %s"),
          cause != NULL ? cause : _ ("It has not been downloaded."));
    case PLB_IMAGE_KIND_GENERATED:
      return plb_problem_new (
          texts, "perf-map-missing",
          fix != NULL ? fix
                      : _ ("Have the runtime write a perf map, as “node --perf-basic-prof” "
                           "and “python -X perf” do, and record again."),
          _ ("The code that process %d generated has no names without %s. %s"), plb_image_get_pid (image),
          image->path, cause != NULL ? cause : _ ("It has not been downloaded."));
    case PLB_IMAGE_KIND_MEMORY:
      return plb_problem_new (texts, "image-not-a-file", _ ("There are no symbols to add for it."),
                              _ ("%s is memory and not a file, so its code has no names."), image->path);
    default:
      return plb_problem_new (texts, "image-missing",
                              _ ("Download it from the device, or add a folder that holds it: “plumbline-cli "
                                 "symbols FILE” takes --download and --symbols FOLDER."),
                              _ ("%s was not found, so its functions have no names. %s"), image->path,
                              cause != NULL ? cause : _ ("It has not been downloaded."));
    }
}

static PlbWarning
explain_absence_after_import (const PlbImage *image, const char *namesake, GStringChunk *texts)
{
  switch (plb_image_get_kind (image))
    {
    case PLB_IMAGE_KIND_KERNEL:
      return plb_problem_new (texts, "kernel-symbols-missing",
                              _ ("Import it as root on the computer that recorded it, or unpack that one’s "
                                 "“perf archive” into ~/.debug and import it again."),
                              _ ("The kernel’s functions have no names: the imported file has none, and no "
                                 "list of them here is known to fit."));
    case PLB_IMAGE_KIND_GENERATED:
      return plb_problem_new (
          texts, "perf-map-missing",
          _ ("If the runtime wrote that map, add its folder: “plumbline-cli symbols FILE --symbols FOLDER”."),
          _ ("The code that process %d generated has no names, as this computer has no %s from that run."),
          plb_image_get_pid (image), image->path);
    case PLB_IMAGE_KIND_MEMORY:
      return explain_absence (image, NULL, FALSE, texts);
    default:
      return plb_problem_new (texts, "image-missing",
                              _ ("Add a folder that holds the build that was recorded: “plumbline-cli "
                                 "symbols FILE --symbols FOLDER”."),
                              _ ("%s was not found, so its functions have no names.%s%s"), image->path,
                              namesake != NULL ? " " : "", namesake != NULL ? namesake : "");
    }
}

PlbWarning
plb_problem_of_empty_list (const PlbImage *image, GStringChunk *texts)
{
  return explain_absence (image,
                          plb_image_get_kind (image) == PLB_IMAGE_KIND_KERNEL
                              ? _ ("The device hides its addresses from this user.")
                              : _ ("It is empty."),
                          TRUE, texts);
}

PlbWarning
plb_problem_of_only_names (void)
{
  return (PlbWarning){
    "code-only-names",
    _ ("The imported file has only names for this code, and not where in it the samples fell."),
    _ ("For native code, record with Plumbline or import a perf.data.")
  };
}

PlbWarning
plb_problem_of_refusal (GStringChunk *texts, const char *sentence)
{
  return plb_problem_new (
      texts, PLB_PROBLEM_WRONG_BUILD,
      _ ("Add the folder of the build that was recorded, with --symbols FOLDER, or record "
         "this build."),
      "%s", sentence);
}

PlbWarning
plb_problem_of_search (const PlbImage *image, const PlbImageFiles *files, const PlbSetbacks *setbacks,
                       GStringChunk *texts)
{
  if (setbacks->refusal != NULL)
    return plb_problem_of_refusal (texts, setbacks->refusal);
  if (files->debug == NULL && files->list == NULL && setbacks->is_imported && !files->may_download)
    return explain_absence_after_import (image, setbacks->namesake, texts);
  if (files->debug == NULL && files->list == NULL)
    return explain_absence (image, setbacks->download != NULL ? setbacks->download->message : NULL,
                            setbacks->download != NULL && setbacks->download->domain == G_IO_ERROR, texts);
  if (files->is_guess)
    return plb_problem_new (texts, PLB_PROBLEM_UNVERIFIED,
                            _ ("Link it with -Wl,--build-id, or download it from the device."),
                            _ ("%s has no build id, so its names are wrong unless %s is the same build."),
                            image->name, files->origin);
  if (setbacks->alt != NULL)
    return plb_problem_new (texts, "debug-file-incomplete",
                            _ ("Add the folder that holds it, with --symbols FOLDER."),
                            _ ("%s has no source lines, because a part of its debug file is in %s, which was "
                               "not found."),
                            image->name, setbacks->alt);
  if (setbacks->server != NULL)
    return plb_problem_new (texts, "debuginfod-failed",
                            _ ("Check DEBUGINFOD_URLS and the network, then add the symbols again."),
                            _ ("debuginfod could not be asked for debug files: %s."), setbacks->server);
  return (PlbWarning){ "", "", "" };
}
