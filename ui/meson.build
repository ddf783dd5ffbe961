app_resources = gnome.compile_resources('plumbline-resources', 'plumbline.gresource.xml',
  source_dir: ['.', '../data/app'],
  c_name: 'plb',
)

if fs.exists('start/meson.build')
  subdir('start')
endif
