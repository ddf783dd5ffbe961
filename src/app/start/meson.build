# These need no GTK, so the unit tests build them too.
start_logic_sources = files(
  'ask.c',
  'choices.c',
  'counter-set.c',
  'fields.c',
  'listings.c',
)

start_sources = start_logic_sources + files(
  'browse-dialog.c',
  'columns.c',
  'counter-dialog.c',
  'counter-tree.c',
  'counters-group.c',
  'device-list.c',
  'launch-group.c',
  'name-dialog.c',
  'picker.c',
  'program-group.c',
  'settings-dialog.c',
  'start-view.c',
  'template-dialog.c',
)
