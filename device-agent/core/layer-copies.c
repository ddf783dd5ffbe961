#include "core/layer-copies.h"

#include "format/keeping.h"
#include "format/layer-names.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SHARED_FOLDER "/data/local/debug/vulkan"

/* No field has a character that means anything to a shell. */
typedef struct
{
  char way[8];
  char user[12];
  char package[256];
  char arch[12];
  char file[32];
  char path[352];
} Copy;

static bool
is_root (const Copy *self)
{
  return strcmp (self->way, PLB_COPY_AS_ROOT) == 0;
}

static bool
is_shared (const Copy *self)
{
  return strcmp (self->package, PLB_COPY_FOR_ALL) == 0;
}

static bool
parse (Copy *self, const char *name, PlbSettingText out)
{
  int end = 0;

  sscanf (name, "%7[a-z]:%11[0-9]:%255[A-Za-z0-9_.]:%11[a-z0-9_]:%31[A-Za-z_.-]%n", self->way, self->user,
          self->package, self->arch, self->file, &end);
  if (end == 0 || name[end] != '\0' || self->package[0] == '.' || (is_shared (self) && !is_root (self))
      || (strcmp (self->file, PLB_VULKAN_LAYER) != 0 && strcmp (self->file, PLB_OPENCL_LAYER) != 0))
    {
      snprintf (out, sizeof (PlbSettingText), "not a layer's place");
      return false;
    }

  /* Processes of every ABI look in the shared folder, and pass over what they cannot load. */
  if (is_shared (self))
    snprintf (self->path, sizeof self->path, SHARED_FOLDER "/libVkLayer_plumbline_%s.so", self->arch);
  else if (is_root (self))
    snprintf (self->path, sizeof self->path, "/data/user/%s/%s/%s", self->user, self->package, self->file);
  else
    snprintf (self->path, sizeof self->path, "./%s", self->file);
  return true;
}

/* @commands find the copy's path in $f, and its original's in $o. */
static bool
run (const Copy *self, const char *commands, PlbSettingText out)
{
  char script[1024];

  snprintf (script, sizeof script, "f=%s o=" PLB_JOURNAL_FOLDER "/" PLB_LAYERS_FOLDER "/%s/%s; %s",
            self->path, self->arch, self->file, commands);
  if (!is_root (self) && strcmp (self->user, "0") == 0)
    return plb_tool_run ((const char *[]){ "run-as", self->package, "sh", "-c", script, NULL }, out);
  if (!is_root (self))
    return plb_tool_run (
        (const char *[]){ "run-as", self->package, "--user", self->user, "sh", "-c", script, NULL }, out);
  if (geteuid () == 0)
    return plb_tool_run ((const char *[]){ "sh", "-c", script, NULL }, out);
  return plb_tool_run ((const char *[]){ "su", "-c", script, NULL }, out)
         || plb_tool_run ((const char *[]){ "su", "0", "sh", "-c", script, NULL }, out);
}

bool
plb_layer_copy_get (const char *name, PlbSettingText out)
{
  Copy copy;

  if (!parse (&copy, name, out))
    return false;
  if (run (&copy, "[ -e $f ] && echo 1 || echo 0", out))
    return true;
  /* The app was removed or replaced, and no later try would reach its folder either. */
  if (strstr (out, "unknown package") == NULL && strstr (out, "not debuggable") == NULL)
    return false;
  snprintf (out, sizeof (PlbSettingText), "0");
  return true;
}

bool
plb_layer_copy_put (const char *name, const char *value, PlbSettingText out)
{
  /* Half a library would keep the app from using Vulkan at all. The file is made anew, so that root does
   * not write through a link that the app has put there. */
#define COPY "rm -f $f; (set -C; umask 022; cat $o >$f) || { rm -f $f; exit 1; }"
  Copy copy;

  if (!parse (&copy, name, out))
    return false;
  if (strcmp (value, "0") == 0)
    return run (&copy,
                is_shared (&copy) ? "rm -f $f && { rmdir ${f%/*} ${f%/*/*} 2>/dev/null; :; }" : "rm -f $f",
                out);
  if (is_shared (&copy))
    return run (&copy, "umask 022; mkdir -p ${f%/*}; " COPY, out);
  if (is_root (&copy))
    return run (&copy,
                COPY "; chown -h $(stat -c %u:%g ${f%/*}) $f; chcon -h $(stat -c %C ${f%/*}) $f; :", out);
  return run (&copy, COPY, out);
}
