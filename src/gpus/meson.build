counter_data = meson.project_source_root() / 'data' / 'counters'
counter_files = []
foreach name : ['products', 'mali-counters', 'mali-metrics', 'adreno-counters', 'adreno-metrics', 'portable-metrics', 'templates']
  counter_files += files(counter_data / name + '.json')
endforeach

gpu_tables = custom_target('gpu-tables',
  input: meson.project_source_root() / 'build-aux' / 'make-catalogue.py',
  output: ['gpu-counters.c', 'gpu-metrics.c'],
  command: [find_program('python3', native: true), '@INPUT@', counter_data, '@OUTPUT@'],
  depend_files: counter_files,
)

# The agents compile these too.
gpu_sources = [gpu_tables[0], files('gpus.c')]

gpus_dep = declare_dependency(
  link_with: static_library('gpus', gpu_tables, 'gpus.c', include_directories: includes),
  include_directories: includes,
)

install_data(counter_data / 'NOTICE', install_dir: get_option('datadir') / 'doc' / 'plumbline', rename: 'NOTICE.gpu-counters')
