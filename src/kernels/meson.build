kernels_deps = [capture_dep, catalog_dep, device_dep, exchange_dep]

kernels_dep = declare_dependency(
  link_with: static_library('kernels',
    'analyzer.c',
    'answer.c',
    'build-log.c',
    'programs.c',
    'report.c',
    'source.c',
    'verdict.c',
    include_directories: include_directories('../../device-agent'),
    dependencies: kernels_deps,
  ),
  dependencies: kernels_deps,
)
