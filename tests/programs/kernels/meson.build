if cc.check_header('CL/cl.h')
  foreach name, flags : {'fickle-driver': [], 'fickle-wrapper': ['-DWRAPPED', '-fvisibility=hidden']}
    shared_module(name, 'fickle-driver.c', name_prefix: '', c_args: flags, override_options: ['b_sanitize=none'])
  endforeach
endif
