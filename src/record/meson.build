record_deps = [capture_dep, catalog_dep, device_dep]

record_dep = declare_dependency(
  link_with: static_library('record',
    'crew.c',
    'plan.c',
    'recorder.c',
    'setup.c',
    'sink.c',
    dependencies: record_deps,
  ),
  dependencies: record_deps,
)
