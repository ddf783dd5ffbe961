#include "config.h"

#include "exchange/system/topics.h"

#include <glib/gi18n.h>

#define GAUGE PLB_TRACK_GAUGE
#define COUNT PLB_TRACK_ACCUMULATING
#define SLICES PLB_TRACK_SLICES

#define CPU N_ ("CPU")
#define MEMORY N_ ("Memory")
#define POWER N_ ("Power and Heat")
#define GPU N_ ("GPU")
#define CLOCKS N_ ("Clocks")
#define DISK N_ ("Disk")
#define KERNEL N_ ("Kernel")
#define GOVERNOR N_ ("Thermal Governor")
#define ACTIVITY N_ ("CPU Activity")
#define DETAIL N_ ("Memory in Detail")

/* What a recording has too keeps its id, unit and words. */
const PlbTopicInfo plb_topics[PLB_N_TOPICS] = {
  [PLB_TOPIC_CPU_USAGE]
  = { "cpu.usage", GAUGE, "%", CPU, N_ ("CPU Usage"),
      N_ ("Share of the time that the cores ran anything at all, together and one by one."),
      .numbered = "Core" },
  [PLB_TOPIC_CPU_FREQUENCY]
  = { "cpu.frequency", GAUGE, "Hz", CPU, N_ ("CPU Frequency"),
      N_ ("The clock that the kernel has set for each core. A gap means that the core was offline."),
      .numbered = "Core" },
  [PLB_TOPIC_CPU_FREQUENCY_MIN]
  = { "cpu.frequency_min", GAUGE, "Hz", CPU, N_ ("Lowest Allowed CPU Frequency"), .numbered = "Core" },
  [PLB_TOPIC_CPU_FREQUENCY_MAX]
  = { "cpu.frequency_max", GAUGE, "Hz", CPU, N_ ("Highest Allowed CPU Frequency"), .numbered = "Core" },
  [PLB_TOPIC_CPU_THROTTLE]
  = { "cpu.frequency_throttle", GAUGE, "Hz", CPU, N_ ("Throttled CPU Frequency"), .numbered = "Core" },
  [PLB_TOPIC_CPU_IDLE] = { "cpu.idle_depth", GAUGE, "", CPU, N_ ("CPU Idle Depth"),
                           N_ ("0 while a core is awake, and otherwise the number of its idle state plus 1."),
                           .numbered = "Core" },
  [PLB_TOPIC_INTERRUPTS] = { "cpu.interrupts", SLICES, "", ACTIVITY, N_ ("Interrupts"), .numbered = "Core" },
  [PLB_TOPIC_IDLE_SLICES]
  = { "cpu.idle_slices", SLICES, "", ACTIVITY, N_ ("Drivers on Idle Cores"), .numbered = "Core" },
  [PLB_TOPIC_GPU_FREQUENCY] = { "gpu.frequency", GAUGE, "Hz", GPU, N_ ("GPU Frequency"), .numbered = "GPU" },
  [PLB_TOPIC_GPU_MEMORY] = { "gpu.memory", GAUGE, "bytes", GPU, N_ ("GPU Memory"), .numbered = "GPU" },
  [PLB_TOPIC_GPU_QUEUE]
  = { "gpu.stage", SLICES, "", GPU, N_ ("GPU Queue"), N_ ("The render stages that the driver reports.") },
  [PLB_TOPIC_MEMORY_ION] = { "memory.ion", GAUGE, "bytes", MEMORY, N_ ("ION Buffers") },
  [PLB_TOPIC_MEMORY_DMA] = { "memory.dma_heap", GAUGE, "bytes", MEMORY, N_ ("DMA Heap Buffers") },
  [PLB_TOPIC_MEMORY_AVAILABLE]
  = { "memory.available", GAUGE, "bytes", MEMORY, N_ ("Available Memory"),
      N_ ("The kernel's estimate of the memory that programs could still take without swapping.") },
  [PLB_TOPIC_MEMORY_USED] = { "memory.used", GAUGE, "bytes", MEMORY, N_ ("Used Memory"),
                              N_ ("All of the device's memory, less what is available.") },
  [PLB_TOPIC_MEMORY_CACHED]
  = { "memory.cached", GAUGE, "bytes", MEMORY, N_ ("File Cache"),
      N_ ("Memory that holds the contents of files. Most of it is given up when programs need it.") },
  [PLB_TOPIC_MEMORY_SWAP]
  = { "memory.swap_used", GAUGE, "bytes", MEMORY, N_ ("Used Swap"),
      N_ ("Memory that has been moved to swap, which on Android is compressed RAM.") },
  [PLB_TOPIC_MEMINFO] = { "memory.info", GAUGE, "bytes", DETAIL, NULL, N_ ("A line of /proc/meminfo.") },
  [PLB_TOPIC_VMSTAT_LEVEL]
  = { "memory.vmstat", GAUGE, "", DETAIL, NULL, N_ ("A line of /proc/vmstat. Most count pages.") },
  [PLB_TOPIC_VMSTAT_COUNT]
  = { "memory.vmstat", COUNT, "", DETAIL, NULL, N_ ("A line of /proc/vmstat. Most count pages.") },
  [PLB_TOPIC_DISK_READ] = { "disk.read", COUNT, "bytes", DISK, N_ ("Disk Read") },
  [PLB_TOPIC_DISK_WRITTEN] = { "disk.written", COUNT, "bytes", DISK, N_ ("Disk Written") },
  [PLB_TOPIC_FORKS] = { "kernel.forks", COUNT, "", KERNEL, N_ ("New Threads") },
  [PLB_TOPIC_IRQS] = { "kernel.interrupts", COUNT, "", KERNEL, N_ ("Interrupt Rate") },
  [PLB_TOPIC_SOFT_IRQS] = { "kernel.soft_interrupts", COUNT, "", KERNEL, N_ ("Soft Interrupt Rate") },
  [PLB_TOPIC_PRESSURE]
  = { "kernel.pressure", GAUGE, "%", KERNEL, N_ ("Pressure"),
      N_ ("Share of the time that some, or all, runnable threads waited for this resource.") },
  [PLB_TOPIC_KERNEL_COUNTER] = { "kernel.counter", GAUGE, "", KERNEL, NULL },
  [PLB_TOPIC_KERNEL_ASYNC] = { "kernel.async", SLICES, "", KERNEL, NULL },
  [PLB_TOPIC_CLOCK] = { "clock.rate", GAUGE, "", CLOCKS, N_ ("Clock Rate"),
                        N_ ("As the driver gives it: most use Hz, and some kHz.") },
  [PLB_TOPIC_CLOCK_FREQUENCY] = { "clock.frequency", GAUGE, "Hz", CLOCKS, N_ ("Clock Frequency") },
  [PLB_TOPIC_CLOCK_ON] = { "clock.enabled", GAUGE, "", CLOCKS, N_ ("Clock Enabled") },
  [PLB_TOPIC_DEVFREQ] = { "clock.device", GAUGE, "", CLOCKS, N_ ("Device Frequency"),
                          N_ ("As the driver gives it: most use Hz, and some kHz.") },
  [PLB_TOPIC_TEMPERATURE] = { "thermal.temperature", GAUGE, "°C", POWER, N_ ("Temperature"),
                              N_ ("The temperature of each thermal zone. A hot device lowers its clocks.") },
  [PLB_TOPIC_COOLING] = { "thermal.cooling", GAUGE, "", POWER, N_ ("Cooling State"),
                          N_ ("0 is no cooling. A higher state throttles more, or turns a fan faster.") },
  [PLB_TOPIC_SUSPEND] = { "power.suspend", SLICES, "", POWER, N_ ("Suspend and Resume") },
  [PLB_TOPIC_VOLTAGE] = { "power.voltage", GAUGE, "V", POWER, N_ ("Regulator Voltage") },
  [PLB_TOPIC_RAIL] = { "power.rail", GAUGE, "W", POWER, N_ ("Power Rail"),
                       N_ ("The mean power between two readings of the rail's energy meter.") },
  [PLB_TOPIC_BATTERY_LEVEL]
  = { "battery.level", GAUGE, "%", POWER, N_ ("Battery Level"), N_ ("The charge that is left.") },
  [PLB_TOPIC_BATTERY_CHARGE] = { "battery.charge", GAUGE, "mAh", POWER, N_ ("Battery Charge") },
  [PLB_TOPIC_BATTERY_ENERGY] = { "battery.energy", GAUGE, "Wh", POWER, N_ ("Battery Energy") },
  [PLB_TOPIC_BATTERY_VOLTAGE]
  = { "battery.voltage", GAUGE, "V", POWER, N_ ("Battery Voltage"), N_ ("The voltage across the battery.") },
  [PLB_TOPIC_BATTERY_CURRENT] = { "battery.current", GAUGE, "A", POWER, N_ ("Battery Current"),
                                  N_ ("The current out of the battery, or into it while it charges.") },
  [PLB_TOPIC_BATTERY_MEAN_CURRENT]
  = { "battery.mean_current", GAUGE, "A", POWER, N_ ("Mean Battery Current") },
  [PLB_TOPIC_BATTERY_POWER]
  = { "battery.power", GAUGE, "W", POWER, N_ ("Battery Power"),
      N_ ("The power that the whole device draws. It is known only while no charger is connected.") },
  [PLB_TOPIC_ACTOR_FREQUENCY] = { "thermal.actor.frequency", GAUGE, "Hz", GOVERNOR, N_ ("Frequency") },
  [PLB_TOPIC_ACTOR_LOAD] = { "thermal.actor.load", GAUGE, "%", GOVERNOR, N_ ("Load") },
  [PLB_TOPIC_CORE_LOAD]
  = { "thermal.actor.core_load", GAUGE, "%", GOVERNOR, N_ ("Core Load"), .numbered = "Core" },
  [PLB_TOPIC_ACTOR_POWER] = { "thermal.actor.power", GAUGE, "W", GOVERNOR, N_ ("Estimated Power") },
  [PLB_TOPIC_ACTOR_DYNAMIC] = { "thermal.actor.dynamic_power", GAUGE, "W", GOVERNOR, N_ ("Dynamic Power") },
  [PLB_TOPIC_ACTOR_STATIC] = { "thermal.actor.static_power", GAUGE, "W", GOVERNOR, N_ ("Static Power") },
  [PLB_TOPIC_LIMIT_FREQUENCY] = { "thermal.limit.frequency", GAUGE, "Hz", GOVERNOR, N_ ("Frequency Limit") },
  [PLB_TOPIC_LIMIT_STATE] = { "thermal.limit.state", GAUGE, "", GOVERNOR, N_ ("Limit as a Cooling State") },
  [PLB_TOPIC_LIMIT_POWER] = { "thermal.limit.power", GAUGE, "W", GOVERNOR, N_ ("Power Limit") },
  [PLB_TOPIC_ACTOR_REQUESTED]
  = { "thermal.allocator.actor_requested", GAUGE, "W", GOVERNOR, N_ ("Requested Power by Actor") },
  [PLB_TOPIC_ACTOR_GRANTED]
  = { "thermal.allocator.actor_granted", GAUGE, "W", GOVERNOR, N_ ("Granted Power by Actor") },
  [PLB_TOPIC_REQUESTED]
  = { "thermal.allocator.requested", GAUGE, "W", GOVERNOR, N_ ("Requested Power"), .numbered = "Zone" },
  [PLB_TOPIC_GRANTED]
  = { "thermal.allocator.granted", GAUGE, "W", GOVERNOR, N_ ("Granted Power"), .numbered = "Zone" },
  [PLB_TOPIC_BUDGET]
  = { "thermal.allocator.budget", GAUGE, "W", GOVERNOR, N_ ("Power Budget"), .numbered = "Zone" },
  [PLB_TOPIC_ALLOCATABLE]
  = { "thermal.allocator.allocatable", GAUGE, "W", GOVERNOR, N_ ("Allocatable Power"), .numbered = "Zone" },
  [PLB_TOPIC_CONTROLLED] = { "thermal.allocator.temperature", GAUGE, "°C", GOVERNOR,
                             N_ ("Controlled Temperature"), .numbered = "Zone" },
  [PLB_TOPIC_HEADROOM]
  = { "thermal.allocator.headroom", GAUGE, "°C", GOVERNOR, N_ ("Temperature Headroom"), .numbered = "Zone" },
  [PLB_TOPIC_PID_ERROR]
  = { "thermal.controller.error", GAUGE, "°C", GOVERNOR, N_ ("Controller Error"), .numbered = "Zone" },
  [PLB_TOPIC_PID_SUM] = { "thermal.controller.error_sum", GAUGE, "°C", GOVERNOR,
                          N_ ("Summed Controller Error"), .numbered = "Zone" },
  [PLB_TOPIC_PID_P]
  = { "thermal.controller.proportional", GAUGE, "W", GOVERNOR, N_ ("Proportional Term"), .numbered = "Zone" },
  [PLB_TOPIC_PID_I]
  = { "thermal.controller.integral", GAUGE, "W", GOVERNOR, N_ ("Integral Term"), .numbered = "Zone" },
  [PLB_TOPIC_PID_D]
  = { "thermal.controller.derivative", GAUGE, "W", GOVERNOR, N_ ("Derivative Term"), .numbered = "Zone" },
  [PLB_TOPIC_PID_OUTPUT]
  = { "thermal.controller.output", GAUGE, "W", GOVERNOR, N_ ("Controller Output"), .numbered = "Zone" },

  [PLB_TOPIC_PROCESS_RSS] = { "process.counter.rss", GAUGE, "bytes", NULL, N_ ("Resident Memory") },
  [PLB_TOPIC_PROCESS_RSS_ANON]
  = { "process.counter.rss_anon", GAUGE, "bytes", NULL, N_ ("Anonymous Memory") },
  [PLB_TOPIC_PROCESS_RSS_FILE]
  = { "process.counter.rss_file", GAUGE, "bytes", NULL, N_ ("File-Backed Memory") },
  [PLB_TOPIC_PROCESS_RSS_SHARED]
  = { "process.counter.rss_shmem", GAUGE, "bytes", NULL, N_ ("Shared Memory") },
  [PLB_TOPIC_PROCESS_SWAP] = { "process.counter.swap", GAUGE, "bytes", NULL, N_ ("Swapped Memory") },
  [PLB_TOPIC_PROCESS_RSS_PEAK]
  = { "process.counter.rss_peak", GAUGE, "bytes", NULL, N_ ("Peak Resident Memory") },
  [PLB_TOPIC_PROCESS_VIRTUAL] = { "process.counter.virtual", GAUGE, "bytes", NULL, N_ ("Virtual Memory") },
  [PLB_TOPIC_PROCESS_LOCKED] = { "process.counter.locked", GAUGE, "bytes", NULL, N_ ("Locked Memory") },
  [PLB_TOPIC_PROCESS_UNRECLAIMABLE]
  = { "process.counter.unreclaimable", GAUGE, "bytes", NULL, N_ ("Unreclaimable Memory") },
  [PLB_TOPIC_PROCESS_PSS] = { "process.counter.pss", GAUGE, "bytes", NULL, N_ ("Proportional Memory") },
  [PLB_TOPIC_PROCESS_DMA] = { "process.counter.dmabuf", GAUGE, "bytes", NULL, N_ ("DMA Buffers") },
  [PLB_TOPIC_PROCESS_GPU_MEMORY] = { "process.counter.gpu_memory", GAUGE, "bytes", NULL, N_ ("GPU Memory") },
  [PLB_TOPIC_PROCESS_OOM_SCORE]
  = { "process.counter.oom_score_adj", GAUGE, "", NULL, N_ ("Out-of-Memory Score") },
  [PLB_TOPIC_PROCESS_USER_TIME]
  = { "process.counter.user_time", COUNT, "ns", NULL, N_ ("CPU Time in User Code") },
  [PLB_TOPIC_PROCESS_KERNEL_TIME]
  = { "process.counter.kernel_time", COUNT, "ns", NULL, N_ ("CPU Time in the Kernel") },
  [PLB_TOPIC_PROCESS_EXPECTED_FRAMES] = { "frame.expected", SLICES, "", NULL, N_ ("Expected Frames"),
                                          N_ ("The time that Android gave each frame.") },
  [PLB_TOPIC_PROCESS_ACTUAL_FRAMES] = { "frame.actual", SLICES, "", NULL, N_ ("Actual Frames"),
                                        N_ ("The time that each frame took, and why it was late.") },
};
