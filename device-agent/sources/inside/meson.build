inside_sources = files(
  'door.c',
  'guests.c',
  'inlet.c',
  'inside.c',
  'kin.c',
  'scribe.c',
)
