#include "sources/frames/follower.h"

#include "format/frames.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A dump comes every so many refreshes, a third of what a history holds. */
#define REFRESHES_PER_POLL 40
#define LEAST_PAUSE_NS (100 * PLB_MS)
#define LONGEST_PAUSE_NS (400 * PLB_MS)
/* How often all of the app's layers are compared: while a game draws, and otherwise. */
#define CALM_SURVEY_NS (5 * PLB_SECOND)
#define SURVEY_NS (700 * PLB_MS)
/* They are compared by their frames since the last time, but of at least this long. */
#define RECENT_NS PLB_SECOND
#define MAX_LAYERS 12

/* A layer, with those that take its place when it is made again; or gfxinfo. */
typedef struct
{
  char key[PLB_LAYER_NAME_SIZE];
  int64_t last_ns; /* the newest present that was told */
} Stream;

struct PlbFollower
{
  const PlbFollowerOps *ops;
  void *user_data;
  const char *package;
  int64_t start_ns;

  Stream streams[PLB_MAX_FRAME_STREAMS];
  size_t n_streams;
  Stream *stream;                  /* the one that is followed, or NULL */
  char layer[PLB_LAYER_NAME_SIZE]; /* its layer; "" for gfxinfo */
  bool is_joined;                  /* its last_ns is of this very layer */
  int64_t refresh_ns;              /* by SurfaceFlinger */
  int64_t surveyed_ns;
  bool has_had_layers;
};

PlbFollower *
plb_follower_new (const PlbFollowerOps *ops, void *user_data, const char *package, int64_t start_ns)
{
  PlbFollower *self = plb_alloc (sizeof *self);

  self->ops = ops;
  self->user_data = user_data;
  self->package = package;
  self->start_ns = self->surveyed_ns = start_ns;
  return self;
}

void
plb_follower_free (PlbFollower *self)
{
  free (self);
}

/* @layer: "" for gfxinfo. A dump that fails is empty. */
static void
read_history (PlbFollower *self, const char *layer, PlbDump *out)
{
  const char *failure = NULL;
  int64_t now_ns = 0;
  const char *text
      = layer[0] != '\0'
            ? self->ops->dump (self->user_data, "SurfaceFlinger", "--latency", layer, &now_ns, &failure)
            : self->ops->dump (self->user_data, "gfxinfo", self->package, "framestats", &now_ns, &failure);

  (layer[0] != '\0' ? plb_parse_latency : plb_parse_framestats) (text != NULL ? text : "", now_ns, out);
  if (layer[0] != '\0' && out->refresh_ns > 0)
    self->refresh_ns = out->refresh_ns;
  if (out->refresh_ns == 0)
    out->refresh_ns = self->refresh_ns;
}

/* Telling frames */

static void
tell (PlbFollower *self, PlbFrameNews *news)
{
  news->stream = (size_t) (self->stream - self->streams);
  news->is_gfxinfo = self->layer[0] == '\0';
  self->ops->tell (self->user_data, news);
}

/* An app draws its window only when something changes, and the pause before such a frame is no part of it. */
static void
judge_drawing (PlbFrameNews *news, const PlbDumpFrame *frame)
{
  int64_t deadline_ns = frame->deadline_ns != 0 ? frame->deadline_ns
                        : news->budget_ns > 0   ? frame->intended_ns + news->budget_ns
                                                : INT64_MAX;

  if (frame->intended_ns - news->start_ns > PLB_FRAME_PAUSE_NS)
    news->start_ns = frame->intended_ns;
  news->work_ns = frame->present_ns - frame->intended_ns;
  if (frame->present_ns > deadline_ns)
    news->kind = PLB_FRAME_MISSED;
}

/* Where a dump does not reach back to the last one, nobody knows how many frames lay between. */
static void
tell_of_loss (PlbFollower *self, const PlbDump *dump)
{
  const PlbDumpFrame *oldest = &dump->frames[0];
  int64_t known_ns = self->start_ns;

  for (size_t i = 0; i < self->n_streams; i++)
    if (&self->streams[i] == self->stream || !self->is_joined)
      known_ns = PLB_MAX (known_ns, self->streams[i].last_ns);

  /* A window that is made again begins a new history under the same name. */
  bool may_have_lost = dump->is_full || (self->is_joined && self->layer[0] != '\0');
  int64_t end_ns = oldest->intended_ns > 0 ? oldest->intended_ns : oldest->present_ns;

  if (may_have_lost && end_ns > known_ns)
    tell (self, &(PlbFrameNews){ PLB_FRAME_LOST, .start_ns = known_ns, .end_ns = end_ns });
}

/* Returns: whether there were new frames */
static bool
tell_frames (PlbFollower *self, const PlbDump *dump)
{
  int64_t told_ns = self->stream->last_ns;

  if (dump->n_frames == 0 || dump->frames[dump->n_frames - 1].present_ns <= told_ns)
    return false;

  tell_of_loss (self, dump);
  for (size_t i = 0; i < dump->n_frames; i++)
    {
      const PlbDumpFrame *frame = &dump->frames[i];
      PlbFrameNews news = { PLB_FRAME_SHOWN, .start_ns = i > 0 ? frame[-1].present_ns : 0,
                            .end_ns = frame->present_ns, .budget_ns = dump->refresh_ns };

      if (frame->intended_ns > 0)
        judge_drawing (&news, frame);
      if (news.start_ns >= PLB_MAX (told_ns, self->start_ns))
        tell (self, &news);
    }
  self->stream->last_ns = dump->frames[dump->n_frames - 1].present_ns;
  self->is_joined = true;
  return true;
}

/* Choosing a stream */

/* A layer that is made again gets another hash, time and number around the name of its activity. */
static void
make_key (const PlbFollower *self, const char *layer, char out_key[PLB_LAYER_NAME_SIZE])
{
  const char *activity = layer[0] != '\0' ? strstr (layer, self->package) : layer;

  snprintf (out_key, PLB_LAYER_NAME_SIZE, "%d%.*s", plb_layer_is_surface_view (layer),
            (int) strcspn (activity, "]# "), activity);
}

static void
follow (PlbFollower *self, const char *layer)
{
  PlbFrameNews news = { PLB_FRAME_STREAM };
  Stream wanted = { 0 };
  size_t i = 0;

  if (self->stream != NULL && strcmp (layer, self->layer) == 0)
    return;

  make_key (self, layer, wanted.key);
  /* The last stream takes all that have no room. */
  while (i < PLB_MIN (self->n_streams, PLB_MAX_FRAME_STREAMS - 1)
         && strcmp (self->streams[i].key, wanted.key) != 0)
    i++;
  self->stream = &self->streams[i];
  self->is_joined = false;
  snprintf (self->layer, sizeof self->layer, "%s", layer);
  if (i < self->n_streams)
    return;

  self->streams[self->n_streams++] = wanted;
  snprintf (news.text, sizeof news.text, "%s", layer[0] != '\0' ? layer : self->package);
  tell (self, &news);
}

static size_t
count_since (const PlbDump *dump, int64_t since_ns)
{
  size_t count = 0;

  for (size_t i = 0; i < dump->n_frames; i++)
    count += dump->frames[i].present_ns > since_ns;
  return count;
}

typedef struct
{
  char layer[PLB_LAYER_NAME_SIZE];
  PlbDump dump;
  size_t score;
} Candidate;

/* The busiest layer wins. A game's counts double, and the one that is followed half as much again. */
static void
compare_layers (PlbFollower *self, const char *list, int64_t since_ns, Candidate *best)
{
  Candidate next;

  for (size_t n = 0; n < MAX_LAYERS && plb_layers_next (&list, self->package, next.layer); n++)
    {
      self->has_had_layers = true;
      read_history (self, next.layer, &next.dump);
      next.score = count_since (&next.dump, since_ns) * (plb_layer_is_surface_view (next.layer) ? 2 : 1)
                   * (strcmp (next.layer, self->layer) == 0 ? 3 : 2);
      if (next.score > best->score)
        *best = next;
    }
}

/* Only gfxinfo tells a pause from a slow frame, so it has the word on a window that the app's views draw. It
 * runs inside the app, so it is not asked again about a window that it knew nothing of. */
static void
consider_gfxinfo (PlbFollower *self, int64_t since_ns, Candidate *best)
{
  Candidate drawn = { "" };

  if (best->score > 0 && (plb_layer_is_surface_view (best->layer) || strcmp (best->layer, self->layer) == 0))
    return;
  read_history (self, "", &drawn.dump);
  drawn.score = count_since (&drawn.dump, since_ns);
  if (2 * drawn.score > count_since (&best->dump, since_ns))
    *best = drawn;
}

static void
tell_of_obstacle (PlbFollower *self, const char *failure)
{
  PlbFrameNews news = { PLB_FRAME_OBSTACLE };

  if (failure[0] != '\0')
    snprintf (news.text, sizeof news.text, "“dumpsys SurfaceFlinger --list” failed: %.300s", failure);
  else
    snprintf (news.text, sizeof news.text,
              self->has_had_layers ? "No layer of %.300s advanced, and gfxinfo had no frames."
                                   : "SurfaceFlinger listed no layer of %.300s, and gfxinfo had no frames.",
              self->package);
  self->ops->tell (self->user_data, &news);
}

static void
survey (PlbFollower *self, int64_t now_ns)
{
  int64_t since_ns = PLB_MAX (PLB_MIN (self->surveyed_ns, now_ns - RECENT_NS), self->start_ns);
  const char *failure = "";
  int64_t listed_ns;
  const char *text
      = self->ops->dump (self->user_data, "SurfaceFlinger", "--list", NULL, &listed_ns, &failure);
  char *kept = plb_checked (strdup (text != NULL ? text : failure));
  Candidate best = { "" };

  self->surveyed_ns = now_ns;
  if (text != NULL)
    compare_layers (self, kept, since_ns, &best);
  consider_gfxinfo (self, since_ns, &best);
  if (best.score > 0)
    {
      follow (self, best.layer);
      tell_frames (self, &best.dump);
    }
  else if (self->stream == NULL)
    tell_of_obstacle (self, text != NULL ? "" : kept);
  free (kept);
}

int64_t
plb_follower_poll (PlbFollower *self, int64_t now_ns, bool is_last)
{
  bool has_advanced = false;
  PlbDump dump;

  if (self->stream != NULL)
    {
      read_history (self, self->layer, &dump);
      has_advanced = tell_frames (self, &dump);
    }

  bool is_calm = has_advanced && plb_layer_is_surface_view (self->layer);

  if (is_last ? !has_advanced : now_ns - self->surveyed_ns >= (is_calm ? CALM_SURVEY_NS : SURVEY_NS))
    survey (self, now_ns);
  return self->refresh_ns == 0
             ? LONGEST_PAUSE_NS
             : PLB_MAX (PLB_MIN (REFRESHES_PER_POLL * self->refresh_ns, LONGEST_PAUSE_NS), LEAST_PAUSE_NS);
}
