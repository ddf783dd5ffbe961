if cc.check_header('vulkan/vk_layer.h')
  vulkan_layer = '../../../device-agent/layers/vulkan'
  unit_tests += {
    'vulkan': {
      'sources': [
        files('test-vulkan.c', vulkan_layer / 'clock.c', vulkan_layer / 'formats.c', vulkan_layer / 'map.c'),
        layer_common_sources,
      ],
      'dependencies': [declare_dependency(include_directories: agent_includes)],
    },
  }
endif
