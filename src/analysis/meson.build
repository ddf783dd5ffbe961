analysis_deps = [capture_dep, catalog_dep]

analysis_dep = declare_dependency(
  link_with: static_library('analysis',
    'counters.c',
    'log.c',
    'table.c',
    'threads.c',
    'views.c',
    dependencies: analysis_deps,
  ),
  dependencies: analysis_deps,
)
