exchange_sources += files(
  'archive.c',
  'codecs.c',
  'import.c',
  'input.c',
  'member-stream.c',
  'recognise.c',
  'source.c',
)
