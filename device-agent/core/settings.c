#include "core/settings.h"

#include "core/base.h"
#include "core/layer-copies.h"
#include "format/keeping.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define TOOL_PATIENCE_S 10

static void
become (const char *const *argv, int out_fd)
{
  int null_fd = open ("/dev/null", O_RDONLY | O_CLOEXEC);

  alarm (TOOL_PATIENCE_S);
  if (dup2 (null_fd, STDIN_FILENO) >= 0 && dup2 (out_fd, STDOUT_FILENO) >= 0
      && dup2 (out_fd, STDERR_FILENO) >= 0)
    execvp (argv[0], (char *const *) argv);
  dprintf (out_fd, "%s: %s", argv[0], strerror (errno));
  _exit (127);
}

bool
plb_tool_run (const char *const *argv, PlbSettingText out)
{
  int ends[2] = { -1, -1 };
  int pid = pipe2 (ends, O_CLOEXEC) == 0 ? fork () : -1;
  int status = -1;
  size_t size = 0;

  if (pid == 0)
    become (argv, ends[1]);
  plb_close (&ends[1]);
  for (ssize_t count = 1; pid > 0 && count > 0; size += (size_t) PLB_MAX (count, 0))
    count = read (ends[0], out + size, sizeof (PlbSettingText) - 1 - size);
  plb_close (&ends[0]);
  if (pid > 0)
    waitpid (pid, &status, 0);

  bool fits = size < sizeof (PlbSettingText) - 1;
  out[size - (size > 0 && out[size - 1] == '\n')] = '\0';
  if (status == 0 && fits)
    return true;

  /* Of a Java exception, the line that names it. */
  const char *gist = strstr (out, "java.") != NULL ? strstr (out, "java.") : out + strspn (out, "\n");
  memmove (out, gist, strlen (gist) + 1);
  if (out[0] == '\0')
    snprintf (out, sizeof (PlbSettingText), "%s failed", argv[0]);
  return false;
}

bool
plb_setting_get (const char *kind, const char *name, PlbSettingText out)
{
  if (strcmp (kind, PLB_KEEP_LAYER) == 0)
    return plb_layer_copy_get (name, out);
  if (strcmp (kind, PLB_KEEP_PROPERTY) == 0)
    return plb_tool_run ((const char *[]){ "getprop", name, NULL }, out);
  return plb_tool_run ((const char *[]){ "settings", "get", kind, name, NULL }, out);
}

bool
plb_setting_put (const char *kind, const char *name, const char *value, PlbSettingText out)
{
  if (strcmp (kind, PLB_KEEP_LAYER) == 0)
    return plb_layer_copy_put (name, value, out);
  if (strcmp (kind, PLB_KEEP_PROPERTY) == 0)
    return plb_tool_run ((const char *[]){ "setprop", name, value, NULL }, out);
  if (strcmp (value, "null") == 0)
    return plb_tool_run ((const char *[]){ "settings", "delete", kind, name, NULL }, out);
  return plb_tool_run ((const char *[]){ "settings", "put", kind, name, value, NULL }, out);
}
