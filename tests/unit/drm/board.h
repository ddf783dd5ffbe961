/* DRM devices and their clients, in the fixture's tree. */
#pragma once

#include "unit/agent/fixture.h"

/* Each driver's fdinfo after the generic lines, as its source prints it. */
#define PANFROST_OFF                                                                                         \
  "drm-maxfreq-fragment:\t799999987 Hz\ndrm-curfreq-fragment:\t400000000 Hz\n"                               \
  "drm-maxfreq-vertex-tiler:\t799999987 Hz\ndrm-curfreq-vertex-tiler:\t400000000 Hz\n"                       \
  "drm-total-memory:\t290 MiB\ndrm-shared-memory:\t0\ndrm-active-memory:\t226 MiB\n"                         \
  "drm-resident-memory:\t36496 KiB\ndrm-purgeable-memory:\t128 KiB\n"
#define PANFROST(fragment, vertex)                                                                           \
  "drm-engine-fragment:\t" #fragment " ns\ndrm-cycles-fragment:\t1424359409\n"                               \
  "drm-engine-vertex-tiler:\t" #vertex " ns\ndrm-cycles-vertex-tiler:\t52617357\n" PANFROST_OFF
#define PANTHOR_OFF                                                                                          \
  "drm-maxfreq-panthor:\t1000000000 Hz\ndrm-curfreq-panthor:\t300000000 Hz\n"                                \
  "panthor-resident-memory:\t10396 KiB\npanthor-active-memory:\t10396 KiB\n"                                 \
  "drm-total-memory:\t16480 KiB\ndrm-shared-memory:\t0\ndrm-active-memory:\t16200 KiB\n"                     \
  "drm-resident-memory:\t16480 KiB\ndrm-purgeable-memory:\t0\n"
#define PANTHOR(ns) "drm-engine-panthor:\t" #ns " ns\ndrm-cycles-panthor:\t94439687187\n" PANTHOR_OFF
#define MSM(ns)                                                                                              \
  "drm-engine-gpu:\t" #ns " ns\ndrm-cycles-gpu:\t5\ndrm-maxfreq-gpu:\t800000000 Hz\n"                        \
  "drm-total-memory:\t3 MiB\ndrm-shared-memory:\t1 MiB\ndrm-active-memory:\t0\n"                             \
  "drm-resident-memory:\t2 MiB\ndrm-purgeable-memory:\t0\n"
#define AMDGPU_IDLE                                                                                          \
  "drm-pdev:\t0000:03:00.0\npasid:\t32770\ndrm-memory-vram:\t1000 KiB\ndrm-memory-gtt: \t24 KiB\n"           \
  "drm-memory-cpu: \t0 KiB\namd-memory-visible-vram:\t1000 KiB\namd-requested-vram:\t4000 KiB\n"             \
  "drm-shared-vram:\t500 KiB\n"
#define I915(render, video)                                                                                  \
  "drm-pdev:\t0000:00:02.0\ndrm-total-system0:\t8 MiB\ndrm-shared-system0:\t0\ndrm-active-system0:\t0\n"     \
  "drm-resident-system0:\t4 MiB\ndrm-purgeable-system0:\t0\ndrm-total-local0:\t1 MiB\n"                      \
  "drm-resident-local0:\t1 MiB\ndrm-engine-render:\t" #render " ns\ndrm-engine-copy:\t0 ns\n"                \
  "drm-engine-video:\t" #video " ns\ndrm-engine-capacity-video:\t2\ndrm-engine-video-enhance:\t0 ns\n"
#define XE(rcs, ccs, total)                                                                                  \
  "drm-pdev:\t0000:03:00.0\ndrm-total-gtt:\t192 KiB\ndrm-resident-gtt:\t192 KiB\n"                           \
  "drm-total-vram0:\t23992 KiB\ndrm-resident-vram0:\t23992 KiB\n"                                            \
  "drm-cycles-rcs:\t" #rcs "\ndrm-total-cycles-rcs:\t" #total "\n"                                           \
  "drm-cycles-ccs:\t" #ccs "\ndrm-total-cycles-ccs:\t" #total "\ndrm-engine-capacity-ccs:\t4\n"
#define V3D(render)                                                                                          \
  "drm-engine-bin: \t0 ns\nv3d-jobs-bin: \t0 jobs\ndrm-engine-render: \t" #render " ns\n"                    \
  "v3d-jobs-render: \t7 jobs\ndrm-total-memory:\t12 KiB\ndrm-shared-memory:\t0\ndrm-active-memory:\t0\n"
#define AMDXDNA(ns)                                                                                          \
  "drm-pdev:\t0000:c5:00.1\ndrm-engine-npu-amdxdna:\t" #ns " ns\ndrm-total-memory:\t64 MiB\n"                \
  "drm-shared-memory:\t0\ndrm-active-memory:\t0\n"

void board_link (Fixture *self, const char *path, const char *target);
void board_remove (Fixture *self, const char *path);
/* Returns: (transfer full): a whole fdinfo file. With no @keys it is that of a driver that exports nothing.
 */
char *board_dup_fdinfo (const char *driver, int client_id, const char *keys);
/* Adds "renderDN" with its card, or "accelN". A new client of it shows @keys, which is nullable. */
void board_add_node (Fixture *self, const char *name, const char *driver, const char *keys);
/* Makes or rewrites a descriptor of @path. */
void board_set_client (Fixture *self, int pid, int fd, const char *path, int client_id, const char *keys);
void board_close (Fixture *self, int pid, int fd);

/* Polls as at the end of a capture. */
void board_poll_last (Fixture *self);
/* Returns: (transfer full): what listing says of the counter @id: "available", or the reason, then
 * " (foreign)" if a glob would skip it */
char *board_dup_offer (Fixture *self, const PlbSourceOps *ops, const char *id);
char *board_dup_facts (Fixture *self, const PlbSourceOps *ops);

#define assert_points(self, name, expected) g_assert_cmpstr (fixture_points (self, name), ==, expected)
#define assert_matches(text, pattern)                                                                        \
  G_STMT_START                                                                                               \
  {                                                                                                          \
    g_autofree char *taken = (text);                                                                         \
    if (!g_pattern_match_simple (pattern, taken))                                                            \
      g_assert_cmpstr (taken, ==, pattern);                                                                  \
  }                                                                                                          \
  G_STMT_END
#define assert_offer(self, ops, id, pattern) assert_matches (board_dup_offer (self, ops, id), pattern)
