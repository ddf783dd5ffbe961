# The two builds of one architecture have the same code, so they are given the same build id.
foreach arch, static_compiler : static_compilers
  foreach kind, flags : {'named': ['-g'], 'stripped': []}
    name = 'extensions-@0@-@1@'.format(kind, arch)
    custom_target(name,
      input: 'extensions.c',
      output: name,
      depfile: name + '.d',
      command: [static_compiler, '@OUTPUT@', '@DEPFILE@', flags, '-Wl,--build-id=0x0123456789abcdef', '@INPUT@'],
      build_by_default: true,
    )
  endforeach
endforeach

foreach name : ['disassembler', 'objdump-output', 'source-file']
  unit_tests += {'code-' + name: {'sources': files(name + '.c'), 'dependencies': [symbols_dep]}}
endforeach
