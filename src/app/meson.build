if not fs.exists('start/meson.build')
  subdir_done()
endif
subdir('start')

app_layers = []
foreach layer : ['capture', 'catalog', 'device', 'analysis', 'record', 'render']
  app_layers += get_variable(layer + '_dep', [])
endforeach

app_sources = files(
  'application.c',
  'main.c',
  'settings.c',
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
  dependencies: [adwaita_dep, gio_dep, math_dep] + app_layers,
  link_depends: get_variable('app_schemas', []),
  install: true,
)
