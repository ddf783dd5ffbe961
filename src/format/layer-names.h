/* What the host, the agent and the layers call the files of device-agent/layers. */
#pragma once

#define PLB_VULKAN_LAYER "libVkLayer_plumbline.so"
#define PLB_VULKAN_LAYER_NAME "VK_LAYER_PLUMBLINE_timeline"
#define PLB_OPENCL_LAYER "libplumbline-opencl.so"
#define PLB_ANALYZER "plumbline-analyzer"

/* Beside the agent, with a folder for each architecture. */
#define PLB_LAYERS_FOLDER "plumbline-layers"
/* In the environment: the last library in LD_PRELOAD is a layer, which children are not to inherit. */
#define PLB_PRELOAD_ONCE "PLUMBLINE_PRELOAD_ONCE"
