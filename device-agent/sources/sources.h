/* Every source. To add one, declare it here and list it in sources.c and meson.build. */
#pragma once

#include "core/source.h"
#include "sources/npu/npu.h"

extern const PlbSourceOps plb_activity_source;
extern const PlbSourceOps plb_footprint_source;
extern const PlbSourceOps plb_thread_source;
extern const PlbSourceOps plb_sampling_source;
extern const PlbSourceOps plb_cpu_source;
extern const PlbSourceOps plb_frequency_source;
extern const PlbSourceOps plb_sched_source;
extern const PlbSourceOps plb_pmu_source;
extern const PlbSourceOps plb_memory_source;
extern const PlbSourceOps plb_network_source;
extern const PlbSourceOps plb_disk_source;
extern const PlbSourceOps plb_thermal_source;
extern const PlbSourceOps plb_battery_source;
extern const PlbSourceOps plb_mali_source;
extern const PlbSourceOps plb_adreno_source;
extern const PlbSourceOps plb_drm_gpu_source;
extern const PlbSourceOps plb_drm_npu_source;
extern const PlbSourceOps plb_devfreq_source;
extern const PlbSourceOps plb_kgsl_files_source;
extern const PlbSourceOps plb_kbase_files_source;
extern const PlbSourceOps plb_frames_source;
extern const PlbSourceOps plb_file_source;
extern const PlbSourceOps plb_inside_source;
extern const PlbSourceOps plb_output_source;
extern const PlbSourceOps plb_logcat_source;
