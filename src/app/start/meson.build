start_sources = files(
  'start-view.c',
)
