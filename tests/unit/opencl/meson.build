unit_tests += {
  'opencl-clock': {
    'sources': files('test-clock.c', '../../../device-agent/layers/opencl/clock.c'),
    'dependencies': [declare_dependency(include_directories: agent_includes)],
  },
}
