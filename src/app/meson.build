subdir('start')

app_sources = files(
  'application.c',
  'capture/capture-tab.c',
  'capture/capture-view.c',
  'capture/document.c',
  'capture/log-window.c',
  'capture/notices.c',
  'capture/opening-view.c',
  'capture/setup-view.c',
  'capture/timeline-input.c',
  'capture/timeline-view.c',
  'capture/warning-list.c',
  'details/details-panel.c',
  'details/places.c',
  'details/row-order.c',
  'details/table-view.c',
  'header.c',
  'library/entry.c',
  'library/file-actions.c',
  'library/library.c',
  'library/sidebar-row.c',
  'library/sidebar.c',
  'main.c',
  'messages.c',
  'settings.c',
  'widgets.c',
  'window-actions.c',
  'window.c',
)

schemas_from_bindir = '../' + get_option('datadir') / 'glib-2.0/schemas'

executable('plumbline', app_sources, start_sources, app_resources, start_resources,
  c_args: [
    '-DPLB_SCHEMAS_FROM_BINDIR="@0@"'.format(schemas_from_bindir),
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  ],
  include_directories: includes,
  dependencies: [adwaita_dep, analysis_dep, record_dep, render_dep],
  link_depends: app_schemas,
  install: true,
)
