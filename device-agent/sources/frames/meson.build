frames_sources = files(
  'dumps.c',
  'follower.c',
  'frames.c',
  'watcher.c',
)
