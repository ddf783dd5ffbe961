#include "config.h"

#include "symbols/debug-server.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

/* The library brings curl and TLS with it, so it is loaded only when it is needed. */
#define CALL(library, name) ((__typeof__ (&(name))) dlsym (library, #name))

struct PlbDebugServer
{
  debuginfod_client *client;
  const char *failure;
  PlbProgressFunc progress;
  gpointer user_data;
  GCancellable *cancellable;
};

static void *
get_library (void)
{
  static gsize once;
  static void *library;

  if (g_once_init_enter (&once))
    {
      library = dlopen (DEBUGINFOD_SONAME, RTLD_NOW);
      g_once_init_leave (&once, 1);
    }
  return library;
}

PlbDebugServer *
plb_debug_server_new (void)
{
  const char *urls = g_getenv (DEBUGINFOD_URLS_ENV_VAR);

  return urls != NULL && urls[strspn (urls, " ")] != '\0' ? g_new0 (PlbDebugServer, 1) : NULL;
}

void
plb_debug_server_free (PlbDebugServer *self)
{
  if (self->client != NULL)
    CALL (get_library (), debuginfod_end) (self->client);
  g_free (self);
}

static int
on_progress (debuginfod_client *client, long done, long total)
{
  PlbDebugServer *self = CALL (get_library (), debuginfod_get_user_data) (client);

  self->progress (total > 0 ? CLAMP ((double) done / (double) total, 0, 1) : 0, self->user_data);
  return g_cancellable_is_cancelled (self->cancellable);
}

static gboolean
connect_client (PlbDebugServer *self)
{
  void *library = get_library ();

  if (library == NULL || (self->client = CALL (library, debuginfod_begin) ()) == NULL)
    {
      self->failure = _ ("libdebuginfod is not installed");
      return FALSE;
    }
  CALL (library, debuginfod_set_user_data) (self->client, self);
  CALL (library, debuginfod_set_progressfn) (self->client, on_progress);
  return TRUE;
}

char *
plb_debug_server_fetch (PlbDebugServer *self, const char *build_id, gboolean is_debug,
                        PlbProgressFunc progress, gpointer user_data, GCancellable *cancellable)
{
  char *found = NULL;

  if (self->failure != NULL || g_cancellable_is_cancelled (cancellable)
      || (self->client == NULL && !connect_client (self)))
    return NULL;
  self->progress = progress;
  self->user_data = user_data;
  self->cancellable = cancellable;

  int fd = (is_debug ? CALL (get_library (), debuginfod_find_debuginfo)
                     : CALL (get_library (), debuginfod_find_executable)) (
      self->client, (const unsigned char *) build_id, 0, &found);
  if (fd < 0)
    {
      if (fd != -ENOENT && fd != -EFBIG)
        self->failure = g_strerror (-fd);
      return NULL;
    }

  char *path = g_strdup (found);
  free (found);
  close (fd);
  return path;
}

const char *
plb_debug_server_get_failure (PlbDebugServer *self)
{
  return self->failure;
}
