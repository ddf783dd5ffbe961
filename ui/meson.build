app_resources = gnome.compile_resources('plumbline-resources', 'plumbline.gresource.xml',
  source_dir: ['.', '../data/app'],
  c_name: 'plb',
)

subdir('kernels')
subdir('start')
