install_headers('plumbline-annotate.h')
import('pkgconfig').generate(
  name: 'plumbline-annotate',
  description: 'Ranges, markers, counters and frame marks for the Plumbline profiler',
  version: meson.project_version(),
  install_dir: get_option('datadir') / 'pkgconfig',
)

annotate_includes = include_directories('.')
