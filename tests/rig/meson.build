# The filter knows x86-64's system calls only, and the adbd that the tests fetch is built for it.
if host_machine.cpu_family() == 'x86_64'
  unsanitized = ['b_sanitize=none']
  foreach name : ['novsock', 'vsock-check', 'android-app', 'android-tool']
    executable(name, name + '.c', dependencies: dependency('threads'), override_options: unsanitized)
  endforeach
  shared_module('adbd-preload', 'adbd-preload.c', name_prefix: '', override_options: unsanitized)
  # Its addresses differ from its file offsets.
  shared_module('game', 'android-game.c',
    c_args: '-fomit-frame-pointer',
    link_args: ['-nostdlib', '-Wl,--build-id,-e,game_frame,-Ttext-segment=0x40000'],
    override_options: unsanitized + ['optimization=1', 'debug=true'],
  )
  subdir('gpu')
endif
