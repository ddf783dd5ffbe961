# Code that runs in a device's own programs, or loads its drivers. Each folder adds one of these to layer_parts:
#   {'name': 'libexample.so', 'kind': 'library' or 'program', 'sources': files(…)}
# and optionally 'flags', and the 'header' that it needs with its Debian 'package'. Libraries also get
# layer_common_sources. The results are named LIBC-ARCH-NAME.
layer_parts = []
layer_common_sources = []
foreach folder : ['common', 'vulkan', 'opencl', 'analyzer']
  subdir(folder)
endforeach

shared_cc = find_program('shared-cc')
layers = []
built_layers = []
foreach part : layer_parts
  if 'header' in part and not cc.check_header(part['header'])
    warning('There will be no @0@. To build it, install @1@.'.format(part['name'], part['package']))
    continue
  endif
  built_layers += part['name']
  part_sources = [part['sources'], part['kind'] == 'library' ? [layer_common_sources, files('libc/preload.c')] : []]
  part_flags = part.get('flags', [])

  foreach arch, compiler : agent_compilers
    foreach libc : ['glibc', 'bionic']
      file = '-'.join([libc, arch, part['name']])
      layers += custom_target(file,
        input: part_sources,
        output: file,
        depfile: file + '.d',
        command: [shared_cc, compiler, libc, part['kind'], part['name'], '@OUTPUT@', '@DEPFILE@', agent_flags,
          part_flags, '@INPUT@'],
        build_by_default: true,
        install: true,
        install_dir: agent_install_dir / 'layers',
        install_mode: 'rwxr-xr-x',
      )
    endforeach
  endforeach

  # The same code, built like the host's, so that tests can run it under the sanitizers.
  if get_option('tests')
    checked = {
      'c_args': part_flags,
      'include_directories': [includes, include_directories('..')],
      'dependencies': [dependency('threads'), dependency('dl')],
      'gnu_symbol_visibility': 'hidden',
    }
    if part['kind'] == 'library'
      layers += shared_module('checked-' + part['name'].split('.')[0], part_sources, name_prefix: '',
        link_args: '-Wl,-z,nodelete,-Bsymbolic', kwargs: checked)
    else
      layers += executable('checked-' + part['name'], part_sources, kwargs: checked)
    endif
  endif
endforeach
summary('Layers', built_layers, list_sep: ', ')
