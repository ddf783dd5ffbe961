/* Finds where an app's frames are, and turns dumps that overlap into frames that each count once. */
#pragma once

#include "sources/frames/dumps.h"

#define PLB_MAX_FRAME_STREAMS 16

typedef enum
{
  PLB_FRAME_STREAM, /* before a stream's first frame; the text is its label */
  PLB_FRAME_SHOWN,
  PLB_FRAME_MISSED,   /* it was shown after its deadline */
  PLB_FRAME_LOST,     /* nothing is known from the start to the end */
  PLB_FRAME_OBSTACLE, /* the text is a sentence on why there are no frames so far */
} PlbFrameNewsKind;

typedef struct
{
  PlbFrameNewsKind kind;
  size_t stream;
  bool is_gfxinfo;
  int64_t start_ns;
  int64_t end_ns;
  int64_t budget_ns; /* 0 if unknown */
  int64_t work_ns;   /* from its vsync to its end; 0 if unknown */
  char text[PLB_LAYER_NAME_SIZE];
} PlbFrameNews;

typedef struct
{
  /* Runs dumpsys; @argument is nullable. Returns: its output until the next call, or NULL with @out_failure
   * set. @out_now_ns is when it had ended. */
  const char *(*dump) (void *user_data, const char *service, const char *option, const char *argument,
                       int64_t *out_now_ns, const char **out_failure);
  void (*tell) (void *user_data, const PlbFrameNews *news);
} PlbFollowerOps;

typedef struct PlbFollower PlbFollower;

/* @ops and @package must outlive it. Frames that begin before @start_ns are left out. */
PlbFollower *plb_follower_new (const PlbFollowerOps *ops, void *user_data, const char *package,
                               int64_t start_ns);
void plb_follower_free (PlbFollower *self);
/* Tells what is new. Returns: how long to wait before the next call */
int64_t plb_follower_poll (PlbFollower *self, int64_t now_ns, bool is_last);
