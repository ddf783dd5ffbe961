protobuf_dep = dependency('libprotobuf-c', include_type: 'system')
# In a folder below, `custom_target(input: 'a.proto', kwargs: protobuf)` makes "exchange/FOLDER/a.pb-c.h".
protobuf = {
  'output': ['@BASENAME@.pb-c.c', '@BASENAME@.pb-c.h'],
  'command': [find_program('protoc-c'), '--c_out=@OUTDIR@', '--proto_path=@CURRENT_SOURCE_DIR@', '@CURRENT_SOURCE_DIR@/@PLAINNAME@'],
}

exchange_deps = [analysis_dep, capture_dep, catalog_dep, symbols_dep, protobuf_dep, zstd_dep,
  dependency('yajl', include_type: 'system')]
exchange_sources = [files('export.c', 'output.c')]
foreach part : ['builder', 'front', 'walk', 'chrome', 'csv', 'perf', 'perfetto', 'stacks', 'system']
  subdir(part)
endforeach

exchange_dep = declare_dependency(
  link_with: static_library('exchange', exchange_sources, dependencies: exchange_deps),
  dependencies: exchange_deps,
)
