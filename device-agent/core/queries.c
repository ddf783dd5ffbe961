#include "core/queries.h"

#include "core/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMMAND_MAX_SIZE 512
#define ANSWER_MAX_SIZE (2u << 20)

static void
list_counters (const char *root, PlbBuffer *out)
{
  PlbContext context = { .root = root };

  for (const PlbSourceOps *const *ops = plb_sources; *ops != NULL; ops++)
    {
      PlbSource *source = plb_source_new (*ops, &context);

      plb_source_write_offers (source, out);
      plb_source_free (source);
    }
}

static bool
try_counters (const PlbRequestRecord *request, const char *root, PlbBuffer *out, PlbProblem *problem)
{
  PlbFamily family = { .root = root };
  PlbContext context = { root, request, .family = request->target != PLB_TARGET_SYSTEM ? &family : NULL };
  PlbFinder finder = { 0 };
  bool is_there
      = request->target != PLB_TARGET_PROCESS || plb_finder_init (&finder, &family, request, NULL, problem);

  for (const PlbSourceOps *const *ops = plb_sources; is_there && *ops != NULL; ops++)
    plb_source_try (*ops, &context, out);
  plb_finder_clear (&finder);
  plb_family_clear (&family);
  return is_there;
}

static const char *
read_command (const char *root, int pid)
{
  size_t size;
  char *text = plb_file_take (plb_file_open (root, "/proc/%d/cmdline", pid), &size);

  if (text == NULL)
    return "";
  size = PLB_MIN (size, COMMAND_MAX_SIZE);
  while (size > 0 && text[size - 1] == '\0')
    size--;
  for (size_t i = 0; i < size; i++)
    if (text[i] == '\0')
      text[i] = ' ';
  text[size] = '\0';
  return text;
}

static bool
list_processes (const char *root, PlbBuffer *out, PlbProblem *problem)
{
  DIR *folder = plb_folder_open (root, "/proc");

  if (folder == NULL)
    return plb_problem_set (problem, "no-proc", "Mount /proc on the device.", "/proc cannot be read: %s.",
                            strerror (errno));

  for (int pid; (pid = plb_folder_next_number (folder, "")) >= 0;)
    {
      PlbStat stat;
      int64_t uid;

      if (pid == getpid ()
          || !plb_parse_stat (plb_file_take (plb_file_open (root, "/proc/%d/stat", pid), NULL), &stat)
          || stat.is_kernel || (stat.state == 'Z' && stat.n_threads <= 1)
          || !plb_parse_field_number (plb_file_take (plb_file_open (root, "/proc/%d/status", pid), NULL),
                                      "Uid:", &uid))
        continue;

      PlbProcessRecord process = { pid, uid, stat.name, read_command (root, pid), uid == getuid () };
      plb_record_encode (out, &(PlbRecord){ .kind = PLB_RECORD_PROCESS, .process = process });
    }
  closedir (folder);
  return true;
}

static bool
list_folder (const char *path, PlbBuffer *out, PlbProblem *problem)
{
  DIR *folder = opendir (path[0] != '\0' ? path : ".");

  if (folder == NULL)
    return plb_problem_set (problem, "bad-folder", "Choose another folder, or type the program's path.",
                            "The folder “%s” cannot be read: %s.", path, strerror (errno));

  for (const struct dirent *entry; out->size < ANSWER_MAX_SIZE && (entry = readdir (folder)) != NULL;)
    {
      PlbFileRecord file = { .name = entry->d_name, .is_folder = entry->d_type == DT_DIR };
      struct stat status;

      if (strcmp (file.name, ".") == 0 || strcmp (file.name, "..") == 0)
        continue;
      if (fstatat (dirfd (folder), file.name, &status, 0) == 0)
        {
          file.is_folder = S_ISDIR (status.st_mode);
          file.is_executable
              = S_ISREG (status.st_mode) && faccessat (dirfd (folder), file.name, X_OK, 0) == 0;
        }
      plb_record_encode (out, &(PlbRecord){ .kind = PLB_RECORD_FILE, .file = file });
    }
  closedir (folder);
  return out->size < ANSWER_MAX_SIZE
         || plb_problem_set (problem, "bad-folder", "Type the program's path.",
                             "The folder “%s” has too many files to list.", path);
}

bool
plb_query_answer (const PlbRequestRecord *request, const char *root, PlbBuffer *out, PlbProblem *problem)
{
  switch (request->action)
    {
    case PLB_ACTION_LIST_COUNTERS:
      list_counters (root, out);
      return true;
    case PLB_ACTION_TRY_COUNTERS:
      return try_counters (request, root, out, problem);
    case PLB_ACTION_LIST_PROCESSES:
      return list_processes (root, out, problem);
    case PLB_ACTION_LIST_FOLDER:
      return list_folder (request->folder, out, problem);
    default:
      return plb_problem_set (problem, "bad-request", "Use the agent that came with this Plumbline.",
                              "The agent does not know action %lld.", (long long) request->action);
    }
}
