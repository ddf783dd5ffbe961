annotated_sources = files('annotated.c') + layer_common_sources
executable('annotated', annotated_sources,
  include_directories: [annotate_includes, agent_includes],
  dependencies: dependency('threads'),
)
# With musl, where the build has it.
foreach arch, static_compiler : static_compilers
  custom_target('annotated-' + arch,
    input: annotated_sources,
    output: 'annotated-' + arch,
    depfile: 'annotated-' + arch + '.d',
    command: [static_compiler, '@OUTPUT@', '@DEPFILE@', agent_flags, '-pthread',
              '-I' + meson.project_source_root() / 'device-agent/annotate', '@INPUT@'],
    build_by_default: true,
  )
endforeach
