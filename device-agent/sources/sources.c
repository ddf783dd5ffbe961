#include "sources/sources.h"

/* Those whose reads may be slow come late, so that they delay no other. */
const PlbSourceOps *const plb_sources[] = {
  &plb_activity_source, &plb_footprint_source,  &plb_thread_source,      &plb_sampling_source,
  &plb_cpu_source,      &plb_frequency_source,  &plb_sched_source,       &plb_pmu_source,
  &plb_memory_source,   &plb_network_source,    &plb_disk_source,

  &plb_mali_source,     &plb_adreno_source,     &plb_drm_gpu_source,     &plb_drm_npu_source,
  &plb_devfreq_source,  &plb_kgsl_files_source, &plb_kbase_files_source, &plb_rknpu_source,
  &plb_ivpu_source,     &plb_hexagon_source,    &plb_fastrpc_source,     &plb_qprof_source,
  &plb_file_source,     &plb_thermal_source,    &plb_battery_source,     &plb_frames_source,
  &plb_inside_source,   &plb_output_source,     &plb_logcat_source,      NULL,
};
