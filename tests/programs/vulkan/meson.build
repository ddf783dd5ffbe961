vulkan_dep = dependency('vulkan', required: false)
glslang = find_program('glslangValidator', required: false)
if vulkan_dep.found() and glslang.found()
  vulkan_shaders = []
  foreach stage : ['comp', 'vert', 'frag']
    vulkan_shaders += custom_target('vulkan-' + stage,
      input: 'shader.' + stage,
      output: stage + '.h',
      command: [glslang, '--quiet', '-V', '--vn', stage + '_code', '-o', '@OUTPUT@', '@INPUT@'],
    )
  endforeach
  vulkan_options = {
    'include_directories': [test_includes, include_directories('../../../device-agent')],
    'override_options': ['b_sanitize=none', 'optimization=2'],
  }
  vulkan_deps = [vulkan_dep, dependency('threads')]

  executable('vk-work', 'gpu.c', 'scenes.c', vulkan_shaders, dependencies: vulkan_deps, kwargs: vulkan_options)
  executable('bench-vulkan', 'gpu.c', '../../bench/bench-vulkan.c', vulkan_shaders,
    dependencies: vulkan_deps,
    kwargs: vulkan_options,
  )
  shared_module('vk-stand-in', 'stand-in.c', name_prefix: '', dependencies: dependency('threads'), kwargs: vulkan_options)
endif
