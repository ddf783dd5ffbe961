record_deps = [capture_dep, catalog_dep, device_dep, exchange_dep, symbols_dep]
subdir('trace')

record_dep = declare_dependency(
  link_with: static_library('record',
    'crew.c',
    'download.c',
    'fetch.c',
    'frames.c',
    'free-path.c',
    'freshness.c',
    'gpu-offers.c',
    'injection.c',
    'launch.c',
    'plan-derived.c',
    'plan-gpu.c',
    'plan-timeline.c',
    'plan.c',
    'readiness.c',
    'recorder.c',
    'setup.c',
    trace_sources,
    dependencies: record_deps,
  ),
  dependencies: record_deps,
)
