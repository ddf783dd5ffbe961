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

# Each folder adds to this table: test name -> {'sources': files, 'dependencies': [...]}, and
# 'reads': [targets] if it opens built files.
unit_tests = {}
foreach area : ['format', 'capture', 'gpus', 'catalog', 'analysis', 'code', 'exchange', 'render', 'agent', 'drm', 'npu', 'frames', 'opencl', 'vulkan', 'adb', 'device', 'symbols', 'unwind']
  subdir('unit' / area)
endforeach
if adwaita_dep.found()
  subdir('unit/app')
endif

# These take over a second each, so the edit loop leaves them out.
slow_tests = [
  'analysis-ranges',
  'app-listing',
  'capture-index',
  'capture-lanes',
  'capture-recovery',
  'capture-summaries',
  'exchange-csv',
  'render-pixels',
]

foreach name, unit : unit_tests
  program = executable('test-' + name, unit['sources'],
    include_directories: test_includes,
    link_depends: unit.get('reads', []),
    dependencies: [gio_dep, math_dep] + unit['dependencies'],
  )
  test(name, program, args: ['--tap'], protocol: 'tap', env: test_env, timeout: 120,
    suite: name in slow_tests ? 'slow' : 'quick',
  )
endforeach

subdir('programs')
subdir('programs/opencl')
subdir('programs/vulkan')
subdir('rig')
subdir('rig/npu')
subdir('bench')
