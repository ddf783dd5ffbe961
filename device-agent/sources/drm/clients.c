#include "sources/drm/clients.h"

#include <stdlib.h>

#define MAX_CLIENTS 256
/* In descriptors: before time zero, and for each update, which the other counters have to wait for. */
#define FIRST_BUDGET 50000
#define BUDGET 256
#define REMEMBERED_NS (10 * PLB_SECOND)
/* A count may step back for a moment. One that stays back has wrapped, as panthor's does in minutes. */
#define CATCH_UP_NS PLB_SECOND

/* Returns: (nullable) */
static PlbDrmWork *
obtain_work (PlbDrmClient *client, const PlbDrmEngine *engine)
{
  for (size_t i = 0; i < client->n_works; i++)
    if (strcmp (client->works[i].name, engine->name) == 0)
      return &client->works[i];
  if (client->n_works == PLB_DRM_MAX_ENGINES)
    return NULL;

  PlbDrmWork *work = &client->works[client->n_works++];
  *work = (PlbDrmWork){ .count = PLB_DRM_ABSENT };
  memcpy (work->name, engine->name, sizeof work->name);
  return work;
}

/* Returns: how far one engine that was busy throughout would have counted, or 0 if that is not known */
static double
measure_interval (const PlbDrmWork *work, const PlbDrmEngine *engine, int64_t interval_ns)
{
  if (engine->busy_ns >= 0 || interval_ns == 0)
    return (double) interval_ns;
  if (engine->total_cycles < 0)
    return (double) engine->max_hz * (double) interval_ns / 1e9;
  return work->count >= 0 ? (double) (engine->total_cycles - work->total_cycles) : 0;
}

static void
advance (PlbDrmWork *work, const PlbDrmEngine *engine, int64_t interval_ns)
{
  bool is_in_cycles = engine->busy_ns < 0;
  int64_t count = is_in_cycles ? engine->cycles : engine->busy_ns;

  if (is_in_cycles != work->is_in_cycles)
    work->count = PLB_DRM_ABSENT;

  double whole = measure_interval (work, engine, interval_ns) * (double) engine->capacity;
  int64_t growth = count - PLB_MAX (work->count, 0);
  /* A first count is of this interval only if it fits: the client may be an old one that was found late. */
  if (whole > 0 && growth > 0 && (work->count >= 0 || (double) growth <= whole))
    work->share = (double) growth / whole;

  work->behind_ns = growth < 0 ? work->behind_ns + interval_ns : 0;
  if (growth >= 0 || work->behind_ns > CATCH_UP_NS)
    {
      work->count = count;
      work->behind_ns = 0;
    }
  work->total_cycles = engine->total_cycles;
  work->is_in_cycles = is_in_cycles;
}

static void
take (const PlbDrmClients *self, PlbDrmClient *client, const PlbDrmInfo *info)
{
  client->read_ns = self->now_ns;
  client->memory_bytes = info->memory_bytes;
  client->hz = info->hz;
  client->has_usage = info->has_usage;
  for (size_t i = 0; i < client->n_works; i++)
    client->works[i].share = 0;
  for (const PlbDrmEngine *engine = info->engines; engine < info->engines + info->n_engines; engine++)
    {
      PlbDrmWork *work = plb_drm_engine_has_usage (engine) ? obtain_work (client, engine) : NULL;

      if (work != NULL)
        advance (work, engine, self->interval_ns);
    }
}

/* Where the driver numbers no clients, all of a process's descriptors are taken for one. */
static int64_t
identify (const PlbDrmInfo *info, int pid)
{
  return info->client_id >= 0 ? info->client_id : -pid;
}

/* Returns: the link to that client, or the NULL that ends the list */
static PlbDrmClient **
find (PlbDrmClient **link, const PlbDrmNode *node, int64_t id)
{
  while (*link != NULL && ((*link)->node != node || (*link)->id != id))
    link = &(*link)->next;
  return link;
}

static PlbDrmClient *
unlink_client (PlbDrmClient **link)
{
  PlbDrmClient *client = *link;

  *link = client->next;
  client->next = NULL;
  return client;
}

/* Returns: (nullable): the client that was closed, or a new one */
static PlbDrmClient *
obtain_client (PlbDrmClients *self, const PlbDrmNode *node, int64_t id)
{
  PlbDrmClient **link = find (&self->closed, node, id);

  if (*link != NULL)
    return unlink_client (link);
  if (self->count == MAX_CLIENTS && self->closed == NULL)
    {
      self->has_overflowed = true;
      return NULL;
    }

  PlbDrmClient *client
      = self->count == MAX_CLIENTS ? unlink_client (&self->closed) : plb_alloc (sizeof *client);
  self->count = PLB_MIN (self->count + 1, MAX_CLIENTS);
  *client = (PlbDrmClient){ .node = node, .id = id };
  return client;
}

static void
on_descriptor (int pid, int fd, const char *path, void *user_data)
{
  PlbDrmClients *self = user_data;
  const PlbDrmNode *node = plb_drm_nodes_match (self->nodes, path);
  PlbDrmInfo info;

  if (node == NULL || node->gifts == 0)
    return;
  for (const PlbDrmClient *client = self->open; client != NULL; client = client->next)
    if (client->pid == pid && client->fd == fd)
      return;

  int info_fd = plb_file_open (self->root, "/proc/%d/fdinfo/%d", pid, fd);
  if (plb_drm_parse (plb_file_read (info_fd), &info))
    {
      PlbDrmClient **link = find (&self->open, node, identify (&info, pid));

      if (*link == NULL && (*link = obtain_client (self, node, identify (&info, pid))) != NULL)
        {
          (*link)->pid = pid;
          (*link)->fd = fd;
          (*link)->info_fd = info_fd;
          take (self, *link, &info);
          return;
        }
    }
  plb_close (&info_fd);
}

/* Returns: whether any has been closed */
static bool
reread (PlbDrmClients *self)
{
  bool has_lost = false;
  PlbDrmInfo info;

  /* The descriptor's number may have gone to another client, or to another file. */
  for (PlbDrmClient **link = &self->open; *link != NULL;)
    if (plb_drm_parse (plb_file_read ((*link)->info_fd), &info)
        && identify (&info, (*link)->pid) == (*link)->id)
      {
        take (self, *link, &info);
        link = &(*link)->next;
      }
    else
      {
        PlbDrmClient *client = unlink_client (link);

        plb_close (&client->info_fd);
        client->next = self->closed;
        self->closed = client;
        has_lost = true;
      }
  return has_lost;
}

static void
forget (PlbDrmClients *self, PlbDrmClient **link, int64_t before_ns)
{
  while (*link != NULL)
    if ((*link)->read_ns < before_ns)
      {
        plb_close (&(*link)->info_fd);
        free (unlink_client (link));
        self->count--;
      }
    else
      link = &(*link)->next;
}

void
plb_drm_clients_init (PlbDrmClients *self, const PlbContext *context, const PlbDrmNodes *nodes)
{
  *self = (PlbDrmClients){ .root = context->root, .nodes = nodes };
  plb_sweep_init (&self->sweep, context);
  plb_sweep_step (&self->sweep, 0, FIRST_BUDGET, true, on_descriptor, self);
}

void
plb_drm_clients_clear (PlbDrmClients *self)
{
  forget (self, &self->open, INT64_MAX);
  forget (self, &self->closed, INT64_MAX);
  plb_sweep_clear (&self->sweep);
}

void
plb_drm_clients_update (PlbDrmClients *self, int64_t now_ns, int64_t interval_ns)
{
  self->now_ns = now_ns;
  self->interval_ns = interval_ns;

  bool has_lost = reread (self);
  plb_sweep_step (&self->sweep, now_ns, BUDGET, has_lost || self->open == NULL, on_descriptor, self);
  forget (self, &self->closed, now_ns - REMEMBERED_NS);
}
