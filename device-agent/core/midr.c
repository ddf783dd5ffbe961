#include "core/midr.h"

#include "core/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  ARM = 0x41,
  BROADCOM = 0x42,
  CAVIUM = 0x43,
  FUJITSU = 0x46,
  HISILICON = 0x48,
  NVIDIA = 0x4e,
  QUALCOMM = 0x51,
  SAMSUNG = 0x53,
  APPLE = 0x61,
  AMPERE = 0xc0,
};

static const struct
{
  uint8_t implementer;
  const char *name;
} makers[] = {
  { ARM, "Arm" },           { BROADCOM, "Broadcom" },   { CAVIUM, "Cavium" },
  { FUJITSU, "Fujitsu" },   { HISILICON, "HiSilicon" }, { NVIDIA, "NVIDIA" },
  { QUALCOMM, "Qualcomm" }, { SAMSUNG, "Samsung" },     { APPLE, "Apple" },
  { AMPERE, "Ampere" },
};

static const struct
{
  uint8_t implementer;
  uint16_t part;
  const char *name;
} models[] = {
  { ARM, 0xc05, "Cortex-A5" },
  { ARM, 0xc07, "Cortex-A7" },
  { ARM, 0xc08, "Cortex-A8" },
  { ARM, 0xc09, "Cortex-A9" },
  { ARM, 0xc0d, "Cortex-A12" },
  { ARM, 0xc0e, "Cortex-A17" },
  { ARM, 0xc0f, "Cortex-A15" },
  { ARM, 0xd01, "Cortex-A32" },
  { ARM, 0xd02, "Cortex-A34" },
  { ARM, 0xd03, "Cortex-A53" },
  { ARM, 0xd04, "Cortex-A35" },
  { ARM, 0xd05, "Cortex-A55" },
  { ARM, 0xd06, "Cortex-A65" },
  { ARM, 0xd07, "Cortex-A57" },
  { ARM, 0xd08, "Cortex-A72" },
  { ARM, 0xd09, "Cortex-A73" },
  { ARM, 0xd0a, "Cortex-A75" },
  { ARM, 0xd0b, "Cortex-A76" },
  { ARM, 0xd0c, "Neoverse N1" },
  { ARM, 0xd0d, "Cortex-A77" },
  { ARM, 0xd0e, "Cortex-A76AE" },
  { ARM, 0xd40, "Neoverse V1" },
  { ARM, 0xd41, "Cortex-A78" },
  { ARM, 0xd42, "Cortex-A78AE" },
  { ARM, 0xd43, "Cortex-A65AE" },
  { ARM, 0xd44, "Cortex-X1" },
  { ARM, 0xd46, "Cortex-A510" },
  { ARM, 0xd47, "Cortex-A710" },
  { ARM, 0xd48, "Cortex-X2" },
  { ARM, 0xd49, "Neoverse N2" },
  { ARM, 0xd4a, "Neoverse E1" },
  { ARM, 0xd4b, "Cortex-A78C" },
  { ARM, 0xd4c, "Cortex-X1C" },
  { ARM, 0xd4d, "Cortex-A715" },
  { ARM, 0xd4e, "Cortex-X3" },
  { ARM, 0xd4f, "Neoverse V2" },
  { ARM, 0xd80, "Cortex-A520" },
  { ARM, 0xd81, "Cortex-A720" },
  { ARM, 0xd82, "Cortex-X4" },
  { ARM, 0xd83, "Neoverse V3AE" },
  { ARM, 0xd84, "Neoverse V3" },
  { ARM, 0xd85, "Cortex-X925" },
  { ARM, 0xd87, "Cortex-A725" },
  { ARM, 0xd88, "Cortex-A520AE" },
  { ARM, 0xd89, "Cortex-A720AE" },
  { ARM, 0xd8a, "C1-Nano" },
  { ARM, 0xd8b, "C1-Pro" },
  { ARM, 0xd8c, "C1-Ultra" },
  { ARM, 0xd8e, "Neoverse N3" },
  { ARM, 0xd8f, "Cortex-A320" },
  { ARM, 0xd90, "C1-Premium" },
  { BROADCOM, 0x00f, "Brahma-B15" },
  { BROADCOM, 0x100, "Brahma-B53" },
  { CAVIUM, 0x0af, "ThunderX2" },
  { FUJITSU, 0x001, "A64FX" },
  { HISILICON, 0xd01, "TaiShan v110" },
  { HISILICON, 0xd02, "TaiShan v120" },
  { HISILICON, 0xd40, "Cortex-A76" },
  { HISILICON, 0xd41, "Cortex-A77" },
  { NVIDIA, 0x000, "Denver" },
  { NVIDIA, 0x003, "Denver 2" },
  { NVIDIA, 0x004, "Carmel" },
  { QUALCOMM, 0x001, "Oryon" },
  { QUALCOMM, 0x04d, "Krait" },
  { QUALCOMM, 0x06f, "Krait" },
  { QUALCOMM, 0x201, "Kryo" },
  { QUALCOMM, 0x205, "Kryo" },
  { QUALCOMM, 0x211, "Kryo" },
  { QUALCOMM, 0x800, "Kryo 2xx Gold" },
  { QUALCOMM, 0x801, "Kryo 2xx Silver" },
  { QUALCOMM, 0x802, "Kryo 3xx Gold" },
  { QUALCOMM, 0x803, "Kryo 3xx Silver" },
  { QUALCOMM, 0x804, "Kryo 4xx Gold" },
  { QUALCOMM, 0x805, "Kryo 4xx Silver" },
  { SAMSUNG, 0x001, "Exynos M1" },
  { SAMSUNG, 0x002, "Exynos M3" },
  { SAMSUNG, 0x003, "Exynos M4" },
  { SAMSUNG, 0x004, "Exynos M5" },
  { APPLE, 0x022, "M1 Icestorm" },
  { APPLE, 0x023, "M1 Firestorm" },
  { APPLE, 0x032, "M2 Blizzard" },
  { APPLE, 0x033, "M2 Avalanche" },
  { AMPERE, 0xac3, "AmpereOne" },
};

/* Returns: the number on a line such as "CPU part\t: 0xd05", or -1 if it is about something else */
static long
parse_line (const char *line, const char *key)
{
  if (strncmp (line, key, strlen (key)) != 0)
    return -1;
  line += strlen (key);
  line += strspn (line, " \t");
  return *line == ':' ? strtol (line + 1, NULL, 0) : -1;
}

/* 32-bit kernels have no register in sysfs, and Android may not let it be read. */
static void
read_cpuinfo (const char *root, uint32_t *out_models, size_t n_cores)
{
  int fd = plb_file_open (root, "/proc/cpuinfo");
  long core = -1;
  long implementer = 0;

  for (const char *line = plb_file_read_lines (fd); line != NULL; line = plb_next_line (line))
    {
      long number;

      if ((number = parse_line (line, "processor")) >= 0)
        core = number;
      else if ((number = parse_line (line, "CPU implementer")) >= 0)
        implementer = number;
      else if ((number = parse_line (line, "CPU part")) >= 0 && core >= 0 && (size_t) core < n_cores
               && out_models[core] == 0)
        out_models[core] = PLB_CORE_MODEL (implementer, number);
    }
  plb_close (&fd);
}

void
plb_read_core_models (const char *root, uint32_t *out_models, size_t n_cores)
{
  bool has_all = true;

  for (size_t i = 0; i < n_cores; i++)
    {
      const char *text = plb_file_take (
          plb_file_open (root, "/sys/devices/system/cpu/cpu%zu/regs/identification/midr_el1", i), NULL);
      unsigned long long midr = text != NULL ? strtoull (text, NULL, 16) : 0;

      out_models[i] = PLB_CORE_MODEL (midr >> 24, midr >> 4);
      has_all &= out_models[i] != 0;
    }
  if (!has_all)
    read_cpuinfo (root, out_models, n_cores);
}

/* The cores before Armv8.2, such as the Cortex-A53 and A73, have neither. The A75 has only the first. */
bool
plb_core_has_branch_event (uint32_t model, PlbArmBranchEvent event)
{
  unsigned implementer = model >> 24;
  unsigned part = model >> 4 & 0xfff;

  if (model == PLB_CORE_MODEL (ARM, 0xd0a) || model == PLB_CORE_MODEL (QUALCOMM, 0x802))
    return event == PLB_ARM_BR_RETIRED;
  if (implementer == ARM)
    return part == 0xd05 || part == 0xd06 || part >= 0xd0b;
  return (implementer == QUALCOMM && part >= 0x803 && part <= 0x805)
         || (implementer == HISILICON && (part == 0xd40 || part == 0xd41));
}

void
plb_name_core_model (uint32_t model, char *out_name, size_t size)
{
  unsigned implementer = model >> 24;
  unsigned part = model >> 4 & 0xfff;

  snprintf (out_name, size, "Maker 0x%02x part 0x%03x", implementer, part);
  for (size_t i = 0; i < PLB_COUNT (makers); i++)
    if (makers[i].implementer == implementer)
      snprintf (out_name, size, "%s part 0x%03x", makers[i].name, part);
  for (size_t i = 0; i < PLB_COUNT (models); i++)
    if (models[i].implementer == implementer && models[i].part == part)
      snprintf (out_name, size, "%s", models[i].name);
}
