capture_deps = [format_dep, gio_dep, zstd_dep, math_dep]

capture_dep = declare_dependency(
  link_with: static_library('capture',
    'capture.c',
    'capture-counters.c',
    'capture-events.c',
    'capture-records.c',
    'feed.c',
    'points.c',
    'reader.c',
    'writer.c',
    dependencies: capture_deps,
  ),
  dependencies: capture_deps,
)
