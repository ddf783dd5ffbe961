# These need no display, so the unit tests build them too.
details_logic_sources = files(
  'captions.c',
  'listing.c',
  'page-cache.c',
  'places.c',
)

table_view_sources = details_logic_sources + files(
  'cell.c',
  'column-sort.c',
  'row-actions.c',
  'table-columns.c',
  'table-view.c',
)

profile_logic_sources = files(
  'outline.c',
  'profile-captions.c',
  'profile-feed.c',
)

details_sources = table_view_sources + profile_logic_sources + files(
  'code-loader.c',
  'code-margin.c',
  'code-page.c',
  'code-pane.c',
  'code-rows.c',
  'details-chooser.c',
  'details-menu.c',
  'details-panel.c',
  'details-tables.c',
  'flame-input.c',
  'flame-page.c',
  'flame-view.c',
  'function-table.c',
  'functions-page.c',
  'outline-view.c',
  'paths-page.c',
  'profile-page.c',
  'profile-pane.c',
  'thread-chooser.c',
  'tree-page.c',
)
