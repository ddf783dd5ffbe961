#include "layers/vulkan/clock.h"

#include "layers/common/report.h"

/* Crystals differ by up to 100 parts in a million, which makes 10 microseconds in this time. */
#define ANCHOR_LIFE_NS 100000000
#define GOOD_DEVIATION_NS 20000
#define MAX_READINGS 3

/* The two extensions differ only in their names. */
static const struct
{
  const char *extension, *list_domains, *read;
} variants[] = {
  { "VK_KHR_calibrated_timestamps", "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR",
    "vkGetCalibratedTimestampsKHR" },
  { "VK_EXT_calibrated_timestamps", "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT",
    "vkGetCalibratedTimestampsEXT" },
};

static bool
has_extension (PlbInstance *instance, VkPhysicalDevice gpu, const char *name)
{
  VkExtensionProperties *extensions;
  uint32_t count = 0;
  bool is_found = false;

  if (instance->list_extensions (gpu, NULL, &count, NULL) != VK_SUCCESS || count == 0
      || (extensions = calloc (count, sizeof *extensions)) == NULL)
    return false;
  if (instance->list_extensions (gpu, NULL, &count, extensions) >= VK_SUCCESS)
    for (uint32_t i = 0; i < count; i++)
      is_found |= strcmp (extensions[i].extensionName, name) == 0;
  free (extensions);
  return is_found;
}

static bool
has_domain (PFN_vkVoidFunction list, VkPhysicalDevice gpu, VkTimeDomainEXT domain)
{
  VkTimeDomainEXT domains[16];
  uint32_t count = PLB_N_OF (domains);

  if (list == NULL || ((PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT) list) (gpu, &count, domains) < 0)
    return false;
  for (uint32_t i = 0; i < count; i++)
    if (domains[i] == domain)
      return true;
  return false;
}

const char *
plb_calibration_choose (PlbCalibration *self, PlbInstance *instance, VkPhysicalDevice gpu)
{
  for (size_t i = 0; i < PLB_N_OF (variants) && instance->can_calibrate; i++)
    {
      PFN_vkVoidFunction list = plb_instance_get_late (instance, variants[i].list_domains);

      if (has_extension (instance, gpu, variants[i].extension)
          && has_domain (list, gpu, VK_TIME_DOMAIN_DEVICE_EXT))
        {
          self->function_name = variants[i].read;
          self->has_monotonic = has_domain (list, gpu, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT);
          return variants[i].extension;
        }
    }
  return NULL;
}

void
plb_calibration_load (PlbCalibration *self, VkDevice device, PFN_vkGetDeviceProcAddr get_address)
{
  if (self->function_name != NULL)
    self->read = (PFN_vkGetCalibratedTimestampsEXT) get_address (device, self->function_name);
}

/* Returns: how far apart the two readings may be, or UINT64_MAX */
static uint64_t
read_clocks (const PlbCalibration *self, VkDevice device, PlbAnchor *out)
{
  static const VkCalibratedTimestampInfoEXT domains[] = {
    { VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT },
    { VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT },
  };
  int64_t before_ns = plb_report_now ();
  uint64_t values[2];
  uint64_t deviation;

  if (self->read (device, self->has_monotonic ? 2 : 1, domains, values, &deviation) != VK_SUCCESS)
    return UINT64_MAX;
  if (!self->has_monotonic)
    {
      deviation = (uint64_t) (plb_report_now () - before_ns);
      values[1] = (uint64_t) before_ns + deviation / 2;
    }
  *out = (PlbAnchor){ values[0], (int64_t) values[1] };
  return deviation;
}

void
plb_calibration_refresh (const PlbCalibration *self, VkDevice device, int64_t now_ns, PlbAnchor *anchor)
{
  uint64_t least = UINT64_MAX;

  if (self->read == NULL || (anchor->time_ns != 0 && now_ns - anchor->time_ns < ANCHOR_LIFE_NS))
    return;
  *anchor = (PlbAnchor){ 0 };
  for (int i = 0; i < MAX_READINGS && least > GOOD_DEVIATION_NS; i++)
    {
      PlbAnchor reading = { 0 };
      uint64_t deviation = read_clocks (self, device, &reading);

      if (deviation < least)
        {
          least = deviation;
          *anchor = reading;
        }
    }
}

PlbScale
plb_scale_make (double period_ns, uint32_t valid_bits)
{
  return (PlbScale){ period_ns, valid_bits < 64 ? ((uint64_t) 1 << valid_bits) - 1 : UINT64_MAX };
}

/* A driver's nonsense must not overflow. */
static int64_t
to_ns (const PlbScale *scale, uint64_t ticks)
{
  double ns = (double) ticks * scale->period_ns;

  return ns < 1e18 ? (int64_t) ns : (int64_t) 1e18;
}

int64_t
plb_anchor_convert (const PlbAnchor *anchor, const PlbScale *scale, uint64_t ticks)
{
  uint64_t before = (anchor->ticks - ticks) & scale->mask;

  if (before <= scale->mask / 16)
    return anchor->time_ns - to_ns (scale, before);
  return anchor->time_ns + to_ns (scale, (ticks - anchor->ticks) & scale->mask);
}

void
plb_anchor_estimate (PlbAnchor *anchor, const PlbScale *scale, uint64_t first, uint64_t last,
                     int64_t submit_ns, int64_t seen_ns)
{
  int64_t first_ns = plb_anchor_convert (anchor, scale, first);
  bool holds
      = anchor->time_ns != 0 && first_ns >= submit_ns && plb_anchor_convert (anchor, scale, last) <= seen_ns;

  *anchor = (PlbAnchor){ first, holds ? first_ns : submit_ns };
}
