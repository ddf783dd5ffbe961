#include "config.h"

#include "exchange/front/source.h"

#include <glib/gi18n.h>

#include "exchange/front/archive.h"

#define MAX_FOLDER_DEPTH 4
#define MAX_LISTED 8

/* A folder or an archive. */
typedef struct
{
  const char *folder; /* nullable */
  int fd;
  GArray *members;
  const char *obstacle; /* nullable: why some members are not listed */
  guint n_visited;
  GCancellable *cancellable;
} Bundle;

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, message);
  return FALSE;
}

/* Links to folders are not followed. @prefix: "" or a path from the top, with a slash at its end */
static gboolean
list_folder (Bundle *self, const char *prefix, guint depth, GError **error)
{
  g_autofree char *folder = g_build_filename (self->folder, prefix, NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);

  for (const char *entry; dir != NULL && (entry = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, entry, NULL);

      if (plb_member_is_junk (entry))
        continue;
      if (++self->n_visited > PLB_MAX_MEMBERS)
        break;
      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        g_array_append_val (self->members, ((PlbMember){ g_strconcat (prefix, entry, NULL) }));
      else if (depth < MAX_FOLDER_DEPTH && !g_file_test (path, G_FILE_TEST_IS_SYMLINK))
        {
          g_autofree char *deeper = g_strconcat (prefix, entry, "/", NULL);

          list_folder (self, deeper, depth + 1, NULL);
        }
    }
  return dir != NULL;
}

static PlbInput *
open_member (Bundle *self, const PlbMember *member, GError **error)
{
  if (self->folder == NULL)
    return plb_member_open (member, self->fd, self->cancellable);

  g_autofree char *path = g_build_filename (self->folder, member->name, NULL);
  return plb_input_open (path, self->cancellable, error);
}

typedef enum
{
  RANK_NONE,
  RANK_GUESS,
  RANK_TEXT, /* CSV and folded stacks, which notes and exports beside a trace may look like */
  RANK_TRACE,
} Rank;

/* The first failure is kept in @out_failure, in case nothing better is found. */
static Rank
rank_member (Bundle *self, const PlbMember *member, GError **out_failure)
{
  GError **error = *out_failure == NULL ? out_failure : NULL;
  g_autoptr (PlbInput) input = open_member (self, member, error);
  PlbContent content = input != NULL ? plb_recognise (input, member->name) : (PlbContent){ 0 };

  if (input == NULL || !plb_input_check (input, error))
    return RANK_NONE;
  if (content.kind == PLB_CONTENT_CSV || content.importer == &plb_folded_importer)
    return content.is_guess ? RANK_GUESS : RANK_TEXT;
  return content.kind == PLB_CONTENT_TRACE || content.kind == PLB_CONTENT_CAPTURE ? RANK_TRACE : RANK_NONE;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (((const PlbMember *) a)->name, ((const PlbMember *) b)->name);
}

static char *
list_names (const GPtrArray *members)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < MIN (members->len, MAX_LISTED); i++)
    {
      g_autofree char *name = g_filename_display_name (((const PlbMember *) members->pdata[i])->name);

      g_string_append_printf (list, "%s“%s”", i > 0 ? ", " : "", name);
    }
  g_string_append (list, members->len > MAX_LISTED ? ", …" : "");
  return g_string_free (list, FALSE);
}

static gboolean
refuse_several (Bundle *self, const GPtrArray *found, GError **error)
{
  g_autofree char *list = list_names (found);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, _ ("It holds %u captures or traces: %s. %s"),
               found->len, list,
               self->folder != NULL ? _ ("Choose one of them.") : _ ("Unpack it, and choose one of them."));
  return FALSE;
}

static gboolean
refuse_none (Bundle *self, GError **error)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new ();

  for (guint i = 0; i < self->members->len; i++)
    g_ptr_array_add (all, &g_array_index (self->members, PlbMember, i));
  if (self->obstacle != NULL)
    return refuse (error, self->obstacle);
  if (all->len == 0)
    return refuse (error, self->folder != NULL ? _ ("The folder is empty. Choose a capture or a trace.")
                                               : _ ("The archive is empty or damaged. Copy it again."));

  g_autofree char *list = list_names (all);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
               _ ("It holds no capture or known trace, only %s. Open one of those by itself to learn why."),
               list);
  return FALSE;
}

/* Returns: (transfer none) (nullable) */
static const PlbMember *
choose_member (Bundle *self, const char *path, GError **error)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *name = g_path_get_basename (whole);
  const char *closed = plb_explain_bundle (name);
  g_autoptr (GPtrArray) found = g_ptr_array_new ();
  g_autoptr (GError) failure = NULL;
  gboolean is_large = MAX (self->members->len, self->n_visited) > PLB_MAX_MEMBERS;
  Rank best = RANK_GUESS;

  g_array_sort (self->members, compare_names);
  for (guint i = 0; i < self->members->len && !g_cancellable_is_cancelled (self->cancellable); i++)
    {
      PlbMember *member = &g_array_index (self->members, PlbMember, i);
      const char *refusal = plb_explain_bundle (member->name);
      Rank rank = refusal == NULL && !is_large ? rank_member (self, member, &failure) : RANK_NONE;

      closed = closed != NULL ? closed : refusal;
      if (rank > best)
        g_ptr_array_set_size (found, 0);
      if (rank >= best)
        g_ptr_array_add (found, member);
      best = MAX (best, rank);
    }

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return NULL;
  if (closed != NULL && best < RANK_TRACE)
    refuse (error, closed);
  else if (is_large)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("It holds over %d files. Choose the capture or the trace itself."), PLB_MAX_MEMBERS);
  else if (found->len == 1)
    return found->pdata[0];
  else if (found->len > 1)
    refuse_several (self, found, error);
  else if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    refuse_none (self, error);
  return NULL;
}

static gboolean
open_bundle (PlbSource *self, Bundle *bundle, GError **error)
{
  const PlbMember *member = choose_member (bundle, self->path, error);

  if (member == NULL || (self->input = open_member (bundle, member, error)) == NULL)
    return FALSE;
  self->content = plb_recognise (self->input, member->name);
  self->name = g_filename_display_basename (member->name);
  if (bundle->folder != NULL)
    {
      g_free (self->path);
      self->path = g_build_filename (bundle->folder, member->name, NULL);
    }
  return TRUE;
}

static gboolean
open_path (PlbSource *self, const char *path, Bundle *bundle, GError **error)
{
  guint64 size = 0;

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    {
      bundle->folder = path;
      return list_folder (bundle, "", 0, error) && open_bundle (self, bundle, error);
    }

  if ((self->input = plb_input_open (path, bundle->cancellable, error)) == NULL)
    return FALSE;
  self->content = plb_recognise (self->input, path);
  if (self->content.kind != PLB_CONTENT_ARCHIVE)
    {
      self->name = g_filename_display_basename (path);
      return TRUE;
    }

  self->archive = g_steal_pointer (&self->input);
  if ((bundle->fd = plb_input_get_fd (self->archive, &size, error)) < 0)
    return FALSE;
  bundle->obstacle = plb_archive_list (bundle->fd, size, bundle->members);
  return open_bundle (self, bundle, error);
}

gboolean
plb_source_open (PlbSource *self, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) members = plb_members_new ();

  self->path = g_strdup (path);
  if (!open_path (self, path, &(Bundle){ .members = members, .cancellable = cancellable }, error)
      || !plb_input_check (self->input, error))
    return FALSE;
  if (self->content.kind == PLB_CONTENT_ARCHIVE)
    return refuse (error, _ ("It changed while it was read. Try again."));
  return self->content.refusal == NULL
         || refuse (error,

                    self->content.refusal);
}

void
plb_source_clear (PlbSource *self)
{
  g_clear_pointer (&self->input, plb_input_free);
  g_clear_pointer (&self->archive, plb_input_free);
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->path, g_free);
}
