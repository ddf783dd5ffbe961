if 'aarch64' in static_compilers
  custom_target('fastrpc-caller',
    input: 'fastrpc-caller.c',
    output: 'fastrpc-caller',
    depfile: 'fastrpc-caller.d',
    command: [static_compilers['aarch64'], '@OUTPUT@', '@DEPFILE@', '-D_GNU_SOURCE', '-pthread', '@INPUT@'],
    build_by_default: true,
  )
endif
