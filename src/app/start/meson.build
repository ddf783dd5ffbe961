# These need no GTK, so the unit tests build them too.
start_logic_sources = files(
  'ask.c',
  'capture-settings.c',
  'choices.c',
  'counter-set.c',
  'fields.c',
  'listings.c',
)

start_sources = start_logic_sources + files(
  'add-dialog.c',
  'browse-dialog.c',
  'columns.c',
  'counter-dialog.c',
  'counter-tree.c',
  'counters-group.c',
  'device-list.c',
  'launch-group.c',
  'left-group.c',
  'name-dialog.c',
  'picker.c',
  'profile-chooser.c',
  'program-group.c',
  'rehearsal.c',
  'settings-dialog.c',
  'start-status.c',
  'start-view.c',
  'template-dialog.c',
)
