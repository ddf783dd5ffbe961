/* What Android's dumpsys prints about frames. Times are CLOCK_MONOTONIC. */
#pragma once

#include "core/base.h"

#define PLB_LAYER_NAME_SIZE 512
/* SurfaceFlinger keeps 127 frames of a layer, and an app 120 of a window. */
#define PLB_LATENCY_HISTORY 127
#define PLB_FRAMESTATS_HISTORY 120
#define PLB_DUMP_MAX_FRAMES 256

typedef struct
{
  int64_t present_ns;
  /* These are gfxinfo's alone. */
  int64_t intended_ns; /* the vsync at which work on it should have begun */
  int64_t deadline_ns; /* 0 before Android 12 */
} PlbDumpFrame;

/* The history of one layer or window. */
typedef struct
{
  int64_t refresh_ns; /* 0 if the dump does not say */
  bool is_full;       /* so older frames have been pushed out of it */
  size_t n_frames;
  PlbDumpFrame frames[PLB_DUMP_MAX_FRAMES]; /* each presented later than the one before */
} PlbDump;

/* Finds the next layer of @package that may have buffers in the output of "SurfaceFlinger --list", and moves
 * *@text past it. Returns: false if there is none */
bool plb_layers_next (const char **text, const char *package, char out_name[PLB_LAYER_NAME_SIZE]);
/* Games draw to one of these, and ordinary apps to their window. */
bool plb_layer_is_surface_view (const char *name);

/* These read "SurfaceFlinger --latency LAYER" and "gfxinfo PACKAGE framestats". Of several histories they
 * keep the one that advanced last. Frames that claim to be later than @now_ns are left out. */
void plb_parse_latency (const char *text, int64_t now_ns, PlbDump *out);
void plb_parse_framestats (const char *text, int64_t now_ns, PlbDump *out);
