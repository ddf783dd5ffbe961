if 'armv7' not in static_compilers or 'aarch64' not in static_compilers
  subdir_done()
endif

arm_libraries = []
foreach name, build : {
  'thumb': ['armv7', ['-O2', '-mthumb']],
  'arm': ['armv7', ['-O2', '-marm']],
  'unoptimized': ['armv7', ['-O0', '-mthumb']],
  'aarch64': ['aarch64', ['-O2', '-fomit-frame-pointer', '-mbranch-protection=standard']],
}
  arm_libraries += custom_target(name + '.so',
    input: files('../../../src/format/events.c', '../../programs/tangle.c'),
    output: name + '.so',
    command: [static_compilers[build[0]][-1].split(), build[1], '-g', '-funwind-tables', '-shared', '-fPIC',
              '-Wl,--build-id=0x01020304', agent_flags, '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

frames = custom_target('frames',
  input: 'frames.S',
  output: ['frames.so', 'frames-stripped.so', 'frames.debug', 'frames-embedded.so'],
  command: [find_program('build-frames'), static_compilers['aarch64'][-1], '@INPUT@', '@OUTPUT@'],
)

unit_tests += {
  'unwind-arm-rules': {'sources': files('arm-rules.c'), 'dependencies': [symbols_dep], 'reads': arm_libraries},
  'unwind-stacks': {
    'sources': files('stacks.c') + tape_sources,
    'dependencies': [symbols_dep],
    'reads': [frames, arm_libraries],
  },
}
