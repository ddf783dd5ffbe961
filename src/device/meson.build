device_sources = files(
  'adb-device.c',
  'adb-routes.c',
  'agent-files.c',
  'agent-link.c',
  'command.c',
  'device.c',
  'devices.c',
  'ids.c',
  'journal.c',
  'layer-environment.c',
  'layers.c',
  'left-captures.c',
  'local-device.c',
  'monitor.c',
  'pause.c',
  'pipe.c',
  'process-pipe.c',
  'queries.c',
  'remote-files.c',
  'root.c',
  'saved.c',
  'served-device.c',
  'serving.c',
  'shell-device.c',
  'shell-pipe.c',
  'ssh-device.c',
  'watchers.c',
  'android/apk.c',
  'android/apps.c',
  'android/gpu-layers.c',
  'android/intent.c',
  'android/launch.c',
  'android/outputs.c',
  'android/resources.c',
  'android/state.c',
  'android/tool.c',
  'android/users.c',
)

# Where the agents are, seen from the folder of an installed executable, so that a prefix can be moved.
agents_from_bindir = []
foreach part : get_option('bindir').split('/')
  agents_from_bindir += '..'
endforeach
agents_from_bindir = '/'.join(agents_from_bindir) / agent_install_dir

device_dep = declare_dependency(
  link_with: static_library('device', device_sources,
    c_args: '-DPLB_AGENTS_FROM_BINDIR="@0@"'.format(agents_from_bindir),
    dependencies: [adb_dep, format_dep, gpus_dep],
  ),
  dependencies: [adb_dep, format_dep, gpus_dep],
)
