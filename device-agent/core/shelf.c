#include "core/shelf.h"

#include "core/console.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "captures"

/* Calls @func with each path until it returns true. Returns: whether it did */
static bool
find_at (int place, bool (*func) (const char *path, const char *wanted), const char *wanted)
{
  int fd = plb_home_open_at (place, FILE_NAME, O_RDONLY);
  FILE *list = fd >= 0 ? fdopen (fd, "r") : NULL;
  char *line = NULL;
  size_t capacity = 0;
  bool found = false;

  while (list != NULL && !found && getline (&line, &capacity, list) > 0)
    {
      line[strcspn (line, "\n")] = '\0';
      found = func (line, wanted);
    }
  free (line);
  if (list != NULL)
    fclose (list);
  return found;
}

static bool
find (bool (*func) (const char *path, const char *wanted), const char *wanted)
{
  for (int place = 0; place < PLB_N_HOMES; place++)
    if (find_at (place, func, wanted))
      return true;
  return false;
}

static bool
is_same (const char *path, const char *wanted)
{
  return strcmp (path, wanted) == 0;
}

void
plb_shelf_add (const char *path)
{
  int fd = strchr (path, '\n') == NULL && !find (is_same, path)
               ? plb_home_open (FILE_NAME, O_WRONLY | O_APPEND | O_CREAT)
               : -1;

  if (fd >= 0)
    dprintf (fd, "%s\n", path);
  plb_close (&fd);
}

static bool
print (const char *path, const char *unused)
{
  struct stat status;

  return stat (path, &status) == 0 && S_ISREG (status.st_mode)
         && printf ("%lld\t%lld\t%s\n", (long long) status.st_size, (long long) status.st_mtime, path) < 0;
}

int
plb_shelf_print (void)
{
  return find (print, NULL);
}
