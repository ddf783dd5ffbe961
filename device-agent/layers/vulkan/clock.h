/* Puts the GPU's timestamps on CLOCK_MONOTONIC. */
#pragma once

#include "layers/vulkan/instance.h"

/* How a device's clock is read. */
typedef struct
{
  double period_ns;
  const char *function_name; /* NULL if it cannot be */
  PFN_vkGetCalibratedTimestampsEXT read;
  bool has_monotonic;
} PlbCalibration;

/* One moment on both clocks. */
typedef struct
{
  uint64_t ticks;
  int64_t time_ns; /* 0 if there is none */
} PlbAnchor;

typedef struct
{
  double period_ns;
  uint64_t mask; /* of a timestamp's valid bits */
} PlbScale;

/* Returns: (nullable): the extension to enable */
const char *plb_calibration_choose (PlbCalibration *self, PlbInstance *instance, VkPhysicalDevice gpu);
void plb_calibration_load (PlbCalibration *self, VkDevice device, PFN_vkGetDeviceProcAddr get_address);
/* Reads both clocks again if @anchor has aged, since they drift apart. */
void plb_calibration_refresh (const PlbCalibration *self, VkDevice device, int64_t now_ns, PlbAnchor *anchor);

PlbScale plb_scale_make (double period_ns, uint32_t valid_bits);
/* The counter may have wrapped once since @anchor. @ticks may also lie a little before it. */
int64_t plb_anchor_convert (const PlbAnchor *anchor, const PlbScale *scale, uint64_t ticks);
/* For a device with no calibration. Moves @anchor to the @first stamp of some work, by what is certain: it
 * began after @submit_ns, and reached its @last stamp before @seen_ns. The anchor keeps the tightest bound so
 * far, so times are early by the shortest delay that any submit has had. */
void plb_anchor_estimate (PlbAnchor *anchor, const PlbScale *scale, uint64_t first, uint64_t last,
                          int64_t submit_ns, int64_t seen_ns);
