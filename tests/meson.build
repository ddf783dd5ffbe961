test_env = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'gc-friendly',
  'G_SLICE': 'always-malloc',
  'GIO_USE_VFS': 'local',
  'GSETTINGS_BACKEND': 'memory',
  'PLB_SHARED_DIR': meson.project_source_root() / '..' / 'shared',
})
test_includes = [includes, include_directories('.')]

# Each folder adds to this table: test name -> {'sources': files, 'dependencies': [...]}.
unit_tests = {}
foreach area : ['format', 'capture', 'catalog', 'analysis', 'agent', 'adb', 'device']
  subdir('unit' / area)
endforeach
if adwaita_dep.found()
  subdir('unit/render')
  subdir('unit/app')
endif

foreach name, unit : unit_tests
  program = executable('test-' + name, unit['sources'],
    include_directories: test_includes,
    dependencies: [gio_dep, math_dep] + unit['dependencies'],
  )
  test(name, program, args: ['--tap'], protocol: 'tap', env: test_env, timeout: 120)
endforeach

subdir('programs')
subdir('rig')
subdir('bench')
