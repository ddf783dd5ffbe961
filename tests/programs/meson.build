# The sanitizers' own threads, faults and libraries would blur what these programs measure.
plain = ['b_sanitize=none']

workload_source = files('workload.c')
workload = executable('workload', workload_source,
  dependencies: dependency('threads'),
  override_options: plain,
)
executable('deny-perf', 'deny-perf.c', override_options: plain)
shared_module('slow-disk', 'slow-disk.c', name_prefix: '', override_options: plain)

# For the emulated guest, which has no C library.
foreach arch, static_compiler : static_compilers
  custom_target('workload-' + arch,
    input: workload_source,
    output: 'workload-' + arch,
    depfile: 'workload-' + arch + '.d',
    command: [static_compiler, '@OUTPUT@', '@DEPFILE@', '-D_GNU_SOURCE', '-pthread', '@INPUT@'],
    build_by_default: arch != 'x86_64',
  )
endforeach

# split keeps frame pointers and split-nofp does not. Both have symbols and DWARF, as do their builds for the
# guest, split-ARCH and split-nofp-ARCH.
foreach name, frames : {'split': '-fno-omit-frame-pointer', 'split-nofp': '-fomit-frame-pointer'}
  executable(name, 'split.c',
    c_args: frames,
    link_args: '-Wl,--build-id',
    dependencies: dependency('threads'),
    override_options: plain + ['optimization=2', 'debug=true'],
  )
  foreach arch, static_compiler : static_compilers
    custom_target(name + '-' + arch,
      input: 'split.c',
      output: name + '-' + arch,
      depfile: name + '-' + arch + '.d',
      command: [static_compiler, '@OUTPUT@', '@DEPFILE@', '-g', frames, '-Wl,--build-id', '-D_GNU_SOURCE',
                '-pthread', '@INPUT@'],
      build_by_default: arch != 'x86_64',
    )
  endforeach
endforeach

# For unwinding: no frame pointers and no debug information. Those for the guest link its compilers' glibc.
executable('tangle', 'tangle.c',
  c_args: '-fomit-frame-pointer',
  dependencies: dependency('threads'),
  override_options: plain + ['optimization=2', 'debug=false'],
)
foreach name, build : {
  'aarch64': ['aarch64', '-fomit-frame-pointer'],
  'signed': ['aarch64', '-mbranch-protection=pac-ret'],
  'thumb': ['armv7', '-mthumb'],
  'arm': ['armv7', ['-marm', '-funwind-tables', '-static-libgcc']],
}
  if build[0] in static_compilers
    custom_target('tangle-' + name,
      input: 'tangle.c',
      output: 'tangle-' + name,
      command: [static_compilers[build[0]][-1].split(), build[1], '-O2', '-Wl,--build-id', '-pthread',
                '-o', '@OUTPUT@', '@INPUT@'],
      build_by_default: true,
    )
  endif
endforeach

executable('resolve', 'resolve.c', dependencies: symbols_dep)
executable('varied', 'varied.c', c_args: '-fno-omit-frame-pointer', override_options: plain + ['optimization=2'])

foreach arch, static_compiler : static_compilers
  custom_target('known-loop-' + arch,
    input: 'known-loop.c',
    output: 'known-loop-' + arch,
    depfile: 'known-loop-' + arch + '.d',
    command: [static_compiler, '@OUTPUT@', '@DEPFILE@', '@INPUT@'],
    build_by_default: arch != 'x86_64',
  )
endforeach
executable('loader', 'loader.c', link_args: '-static', override_options: plain + ['debug=false'])

executable('device-tool', 'device-tool.c', dependencies: device_dep)

subdir('annotated')
