/* A made-up /proc and /sys, a sink, and a reader of what the sink sends. */
#pragma once

#include "sources/sources.h"

#include <glib.h>

/* The time of the first poll. */
#define T0 (1000 * PLB_SECOND)

typedef struct
{
  char *root;
  PlbLink link;
  PlbContext context;
  PlbSource *source;
  int64_t now_ns;
  int host_fd;
  GByteArray *received;
  GHashTable *names;  /* track id -> "id" or "id[instance]" */
  GHashTable *points; /* that name -> GString */
  GString *warnings;  /* a "code: message" line for each */
  GString *labels;
  GString *mappings;
  int64_t n_samples;
  int64_t n_lost_samples;
  int64_t n_points;
  int64_t n_lost_points;
} Fixture;

void fixture_add (const char *path, void (*test) (Fixture *self, gconstpointer unused));

/* Rewrites a file in place, as the kernel's files change under an open descriptor. */
void fixture_write (Fixture *self, const char *path, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* Starts @ops with all its counters wanted, ending any earlier source. Returns: whether it runs */
gboolean fixture_start (Fixture *self, const PlbSourceOps *ops);
/* Polls at T0, then a second later each time. */
void fixture_poll (Fixture *self);
/* Flushes, and reads all that the sink has sent. */
void fixture_receive (Fixture *self, gboolean is_last);
/* Returns: a track's points as "SECONDS=VALUE ...", with "gap" for a gap, or its slices as "NAME FROM-TO,
 * ..." in milliseconds; NULL if there is no such track */
const char *fixture_points (Fixture *self, const char *name);
const char *fixture_warnings (Fixture *self);
/* Returns: "ADDRESS+LENGTH OFFSET PATH;" for each mapping told since the last call */
const char *fixture_mappings (Fixture *self);

/* Returns: (transfer full): @text with a few seeded random edits */
char *fixture_mangle (GRand *rand, const char *text);
