agent_sources = files(
  'core/attach.c',
  'core/base.c',
  'core/blend.c',
  'core/build-id.c',
  'core/census.c',
  'core/child.c',
  'core/clusters.c',
  'core/console.c',
  'core/courier.c',
  'core/escort.c',
  'core/estimate.c',
  'core/family.c',
  'core/files.c',
  'core/finder.c',
  'core/gate.c',
  'core/guard.c',
  'core/hmac.c',
  'core/images.c',
  'core/keeper.c',
  'core/lanes.c',
  'core/layer-copies.c',
  'core/ledger.c',
  'core/link.c',
  'core/meters.c',
  'core/midr.c',
  'core/options.c',
  'core/owners.c',
  'core/perf.c',
  'core/pipe.c',
  'core/pmus.c',
  'core/program.c',
  'core/queries.c',
  'core/ranges.c',
  'core/readout.c',
  'core/recording.c',
  'core/ring.c',
  'core/sched-trace.c',
  'core/schedule.c',
  'core/server.c',
  'core/session.c',
  'core/settings.c',
  'core/shelf.c',
  'core/sink.c',
  'core/solo-notes.c',
  'core/solo.c',
  'core/source.c',
  'core/spaces.c',
  'core/stacks.c',
  'core/switches.c',
  'core/table.c',
  'core/tally.c',
  'core/tap-reader.c',
  'core/tap.c',
  'core/target.c',
  'core/threads.c',
  'core/trace-page.c',
  'core/trace-reader.c',
  'core/tracefs.c',
  'core/trigger.c',
  'sources/activity.c',
  'sources/adreno.c',
  'sources/battery.c',
  'sources/cpu.c',
  'sources/disk.c',
  'sources/file.c',
  'sources/footprint.c',
  'sources/frequency.c',
  'sources/gpu-counters.c',
  'sources/logcat.c',
  'sources/mali/kbase.c',
  'sources/mali/kinstr.c',
  'sources/mali/mali.c',
  'sources/mali/samples.c',
  'sources/mali/vinstr.c',
  'sources/memory.c',
  'sources/network.c',
  'sources/output.c',
  'sources/pmu-events.c',
  'sources/pmu.c',
  'sources/sampling.c',
  'sources/sched.c',
  'sources/sources.c',
  'sources/thermal.c',
  'sources/thread.c',
)
subdir('sources/drm')
subdir('sources/frames')
subdir('sources/npu')
agent_sources += drm_sources + frames_sources + npu_sources
subdir('sources/inside')
agent_sources += inside_sources
agent_main = files('core/main.c')

# Meson builds for one machine at a time, so the agents go through static-cc, which calls each compiler itself.
static_cc = find_program('static-cc')
agent_toolchains = {
  'aarch64': {'triplet': 'aarch64-linux-gnu', 'family': 'aarch64', 'libc': 'libc6-dev-arm64-cross'},
  'armv7': {'triplet': 'arm-linux-gnueabihf', 'family': 'arm', 'libc': 'libc6-dev-armhf-cross'},
  'x86_64': {'triplet': 'x86_64-linux-gnu', 'family': 'x86_64', 'libc': 'libc6-dev-amd64-cross'},
}
agent_flags = ['-std=c11', '-D_GNU_SOURCE', '-Wall', '-Wextra', warning_flags]
if get_option('werror')
  agent_flags += '-Werror'
endif
foreach folder : [meson.project_build_root(), meson.project_source_root() / 'src', meson.current_source_dir()]
  agent_flags += '-I' + folder
endforeach

# Architecture -> the command that builds a static program for it; add the output, the depfile and the inputs.
static_compilers = {}
# Architecture -> its triplet and its compiler.
agent_compilers = {}
agents = []
built_agents = []
foreach arch, toolchain : agent_toolchains
  cross = find_program(toolchain['triplet'] + '-gcc', required: false, native: true)
  if cross.found()
    compiler = [cross.full_path()]
  elif toolchain['family'] == host_machine.cpu_family()
    compiler = cc.cmd_array()
  else
    warning('There will be no agent for @0@ devices. To build it, install gcc-@1@ and @2@.'.format(
      arch, toolchain['triplet'].replace('_', '-'), toolchain['libc']))
    continue
  endif

  static_compilers += {arch: [static_cc, toolchain['triplet'], get_option('musl_root'), ' '.join(compiler)]}
  agent_compilers += {arch: [toolchain['triplet'], ' '.join(compiler)]}
  built_agents += arch
  agents += custom_target('plumbline-agent-' + arch,
    input: [agent_main, agent_sources, format_sources, gpu_sources],
    output: 'plumbline-agent-' + arch,
    depfile: 'plumbline-agent-' + arch + '.d',
    command: [static_compilers[arch], '@OUTPUT@', '@DEPFILE@', agent_flags, '@INPUT@'],
    build_by_default: true,
    install: true,
    install_dir: agent_install_dir,
    install_mode: 'rwxr-xr-x',
  )
endforeach
summary('Agents', built_agents, list_sep: ', ')
subdir('annotate')
subdir('layers')

# The same code, built like the host's, so that tests can run it under the sanitizers.
if get_option('tests')
  agent_includes = [includes, include_directories('.')]
  agent_dep = declare_dependency(
    link_with: static_library('agent', agent_sources, include_directories: agent_includes),
    include_directories: agent_includes,
    dependencies: [format_dep, gpus_dep],
  )
  executable('plumbline-agent-checked', agent_main, dependencies: agent_dep)
endif
