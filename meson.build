project('plumbline', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'org.plumbline.Plumbline'
cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

warning_flags = [
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wvla',
]
add_project_arguments(cc.get_supported_arguments(warning_flags), language: 'c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="plumbline"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  language: 'c',
)

agent_install_dir = get_option('libexecdir') / 'plumbline'

config = configuration_data()
config.set_quoted('PLB_APP_ID', app_id)
config.set_quoted('PLB_VERSION', meson.project_version())
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set_quoted('PLB_LOCALE_DIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('PLB_AGENT_DIR', get_option('prefix') / agent_install_dir)
configure_file(output: 'config.h', configuration: config)

includes = include_directories('.', 'src')

gio_dep = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')
json_dep = dependency('json-glib-1.0', include_type: 'system')
zstd_dep = dependency('libzstd', include_type: 'system')
math_dep = cc.find_library('m', required: false)
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2', required: get_option('app'), include_type: 'system')
cairo_dep = dependency('pangocairo', include_type: 'system')

subdir('src/format')
subdir('src/gpus')
subdir('device-agent')
subdir('data')
foreach layer : ['capture', 'catalog', 'adb', 'device', 'symbols', 'analysis', 'exchange', 'render', 'record', 'kernels', 'cli']
  subdir('src' / layer)
endforeach
if adwaita_dep.found()
  subdir('ui')
  subdir('src/app')
endif
subdir('po')
if get_option('tests')
  subdir('tests')
endif
