opencl_dep = dependency('OpenCL', required: false)
if opencl_dep.found()
  opencl_options = {'override_options': ['b_sanitize=none', 'optimization=2']}
  opencl_deps = [opencl_dep, dependency('threads')]
  opencl_work = files('setup.c', 'secrets.c', 'transfers.c', 'work.c')

  executable('cl-work', opencl_work, dependencies: opencl_deps, kwargs: opencl_options)
  shared_module('cl-work-plugin', opencl_work, name_prefix: '', dependencies: opencl_deps, kwargs: opencl_options)
  executable('cl-lookup', 'lookup.c', dependencies: dependency('dl'), kwargs: opencl_options)
  foreach arch : ['aarch64', 'armv7']
    if arch in static_compilers
      custom_target('cl-lookup-' + arch,
        input: 'lookup.c',
        output: 'cl-lookup-' + arch,
        depend_files: 'setup.h',
        command: [static_compilers[arch][-1].split(), '-D_GNU_SOURCE', '-o', '@OUTPUT@', '@INPUT@'],
        build_by_default: true,
      )
    endif
  endforeach
  # Its name is the loader's only once a test has copied it, so that the programs here never find it by chance.
  shared_module('cl-driver', 'driver.c', name_prefix: '', dependencies: dependency('dl'), kwargs: opencl_options)
  executable('bench-opencl', 'setup.c', '../../bench/bench-opencl.c',
    include_directories: test_includes,
    dependencies: opencl_deps,
    kwargs: opencl_options,
  )
endif
