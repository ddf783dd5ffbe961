drm_sources = files(
  'clients.c',
  'devfreq.c',
  'dials.c',
  'drm.c',
  'fdinfo.c',
  'kbase-files.c',
  'kgsl-files.c',
  'nodes.c',
  'obstacles.c',
  'sweep.c',
  'usage.c',
)
