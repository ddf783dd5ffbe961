# The sanitizers' own threads, faults and libraries would blur what these programs measure.
plain = ['b_sanitize=none']

workload_source = files('workload.c')
workload = executable('workload', workload_source,
  dependencies: dependency('threads'),
  override_options: plain,
)
executable('deny-perf', 'deny-perf.c', override_options: plain)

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
