/* The device functions that the layer stands in for. Each table ends with an empty entry. */
#pragma once

#include "layers/vulkan/api.h"

typedef struct
{
  const char *name;
  PFN_vkVoidFunction function;
  bool is_for_dormant; /* even a device that was made with no capture running gets it */
} PlbHook;

/* The hook for vkName is hook_Name. The conditional has the compiler check its type. */
#define PLB_HOOK_FUNCTION(name) ((PFN_vkVoidFunction) (true ? hook_##name : (PFN_vk##name) NULL))
/* clang-format off */
#define PLB_HOOK(name) { "vk" #name, PLB_HOOK_FUNCTION (name), false }
#define PLB_DORMANT_HOOK(name) { "vk" #name, PLB_HOOK_FUNCTION (name), true }
/* clang-format on */

/* For macros that define hooks, and take lists in brackets. */
#define PLB_LIST(...) __VA_ARGS__

extern const PlbHook plb_buffer_hooks[];
extern const PlbHook plb_device_hooks[];
extern const PlbHook plb_dispatch_hooks[];
extern const PlbHook plb_frame_hooks[];
extern const PlbHook plb_label_hooks[];
extern const PlbHook plb_object_hooks[];
extern const PlbHook plb_pass_hooks[];
extern const PlbHook plb_submit_hooks[];
extern const PlbHook plb_transfer_hooks[];
extern const PlbHook plb_wait_hooks[];
