exchange_sources += files(
  'csv-export.c',
  'csv-header.c',
  'csv-import.c',
  'csv-numbers.c',
  'csv-reader.c',
  'gauge-writer.c',
  'text-input.c',
)
