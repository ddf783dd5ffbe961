#pragma once

#include "layers/vulkan/device.h"

/* Marks a frame if the @chain of a submitted batch says that one ends there. */
void plb_frames_note_boundary (PlbDevice *device, const void *chain, int64_t time_ns);
