# The agents compile these files too.
format_sources = files(
  'bytes.c',
  'chunk.c',
  'copies.c',
  'counters.c',
  'crc32c.c',
  'events.c',
  'file-counter.c',
  'intern.c',
  'records.c',
  'zip.c',
)

format_dep = declare_dependency(
  link_with: static_library('format', format_sources, include_directories: includes),
  include_directories: includes,
)
