#pragma once

#include "layers/vulkan/api.h"

/* Returns: the bytes that one layer of @extent takes in a buffer, or 0 for a format whose size is not known
 */
uint64_t plb_format_measure (VkFormat format, VkExtent3D extent);
