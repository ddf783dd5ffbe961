gpu_driver_sources = files(
  'calls.c',
  'kbase.c',
  'kgsl.c',
  'kinstr.c',
  'main.c',
  'planted.c',
  'ring.c',
  'settings.c',
  'vinstr.c',
)
# It stands for a kernel, so it should be quick in any build.
executable('gpu-drivers', gpu_driver_sources,
  dependencies: math_dep,
  override_options: ['b_sanitize=none', 'optimization=2'],
)

# For the emulated guest, where it serves armv7 programs too.
if 'aarch64' in static_compilers
  custom_target('gpu-drivers-aarch64',
    input: gpu_driver_sources,
    output: 'gpu-drivers-aarch64',
    depfile: 'gpu-drivers-aarch64.d',
    command: [static_compilers['aarch64'], '@OUTPUT@', '@DEPFILE@', '-D_GNU_SOURCE', '@INPUT@'],
    build_by_default: true,
  )
endif
