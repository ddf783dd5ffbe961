/* /dev/kgsl-3d0: an Adreno's properties and counters. */
#include "calls.h"
#include "planted.h"
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/ioctl.h>
#include <string.h>
#include <unistd.h>

#define N_GROUPS 0x37
#define MAX_SLOTS 24
#define MAX_READS 100
#define VBIF_PWR 0x0E
#define ALWAYSON 0x1B
#define NOT_USED UINT32_MAX
#define DEVICE_INFO 0x01
#define GPU_MODEL 0x29
#define SWITCH "class/kgsl/kgsl-3d0/perfcounter"
/* A register keeps what it had counted before. */
#define HEAD_START 0x1FFFF0000

typedef struct
{
  uint32_t countable;
  unsigned n_users;
} Slot;

typedef struct
{
  unsigned uses[N_GROUPS][MAX_SLOTS];
} Client;

/* The driver's copy of an argument, whose pointers and sizes are as wide as the caller's. */
typedef struct
{
  uint32_t words[8];
  bool is_32_bit;
} Argument;

static Slot slots[N_GROUPS][MAX_SLOTS];
static int64_t reset_ns;

static size_t
count_slots (uint32_t group)
{
  return get_setting ("slots", group);
}

/* Returns: (nullable) */
static Slot *
find_slot (uint32_t group, uint32_t countable)
{
  for (size_t i = 0; i < count_slots (group); i++)
    if (slots[group][i].n_users > 0 && slots[group][i].countable == countable)
      return &slots[group][i];
  return NULL;
}

/* Returns: the slot's number, or a negative errno */
static long
reserve (uint32_t group, uint32_t countable)
{
  bool is_fixed = group == VBIF_PWR || group == ALWAYSON;

  if (group >= N_GROUPS || (is_fixed && countable >= count_slots (group)))
    return -EINVAL;

  Slot *slot = is_fixed ? &slots[group][countable] : find_slot (group, countable);
  for (size_t i = count_slots (group); slot == NULL && i > 0; i--)
    if (slots[group][i - 1].n_users == 0)
      slot = &slots[group][i - 1];
  if (slot == NULL)
    return -EBUSY;
  slot->countable = countable;
  slot->n_users++;
  return slot - slots[group];
}

/* What the kernel and the graphics driver have taken. */
static void
reserve_for_others (void)
{
  static bool is_done;

  for (size_t i = 0; !is_done && i < count_setting ("held"); i += 2)
    require (reserve (get_setting ("held", i), get_setting ("held", i + 1)) >= 0, "too many held");
  is_done = true;
}

/* Returns: the pointer or size that is field @n, where a u32 or one of its own kind is each field before */
static uint64_t
get_long (const Argument *argument, size_t n)
{
  return argument->is_32_bit ? argument->words[n]
                             : argument->words[2 * n] | (uint64_t) argument->words[2 * n + 1] << 32;
}

static long
get_property (File *file, const Call *call, Argument *argument)
{
  uint64_t address = get_long (argument, 1), size = get_long (argument, 2);
  uint32_t value[10] = { 0 };
  size_t own_size;

  if (argument->words[0] == DEVICE_INFO)
    {
      own_size = call->is_32_bit ? 24 : 40;
      if (call->is_32_bit && size != own_size)
        return -EINVAL;
      value[0] = value[2] = 1;
      value[1] = get_setting ("chip-id", 0);
      value[call->is_32_bit ? 5 : 8] = 1 << 20;
    }
  else if (argument->words[0] == GPU_MODEL && count_setting ("model") > 0)
    {
      own_size = 32;
      for (size_t i = 0; i + 1 < own_size; i++)
        ((char *) value)[i] = get_setting ("model", i);
    }
  else
    return -ENODEV;
  return copy_out (call, address, value, size < own_size ? size : own_size);
}

static long
get_counter (File *file, const Call *call, Argument *argument)
{
  Client *client = file->state;
  uint32_t group = argument->words[0];
  long slot = reserve (group, argument->words[1]);

  if (slot < 0)
    return slot;
  client->uses[group][slot]++;
  argument->words[2] = 0x400 + 2 * (group * MAX_SLOTS + slot);
  argument->words[3] = argument->words[2] + 1;
  return 0;
}

static long
put_counter (File *file, const Call *call, Argument *argument)
{
  Client *client = file->state;
  uint32_t group = argument->words[0];
  Slot *slot = find_slot (group, argument->words[1]);

  if (slot == NULL || client->uses[group][slot - slots[group]] == 0)
    return -ENODEV;
  client->uses[group][slot - slots[group]]--;
  slot->n_users--;
  return 0;
}

static long
query_group (File *file, const Call *call, Argument *argument)
{
  uint32_t group = argument->words[0], countables[MAX_SLOTS];
  uint32_t *counts = &argument->words[call->is_32_bit ? 2 : 4];
  uint64_t address = get_long (argument, 1);

  if (group >= N_GROUPS)
    return -EINVAL;
  counts[1] = count_slots (group);
  for (size_t i = 0; i < MAX_SLOTS; i++)
    countables[i] = slots[group][i].n_users > 0 ? slots[group][i].countable : NOT_USED;

  size_t n = counts[0] < counts[1] ? counts[0] : counts[1];
  return address == 0 ? 0 : copy_out (call, address, countables, n * sizeof *countables);
}

/* Older kernels have no switch. */
static bool
may_read (void)
{
  int fd = open (SWITCH, O_RDONLY);
  char value = '0';

  if (fd < 0)
    return true;
  require (read (fd, &value, 1) >= 0, SWITCH);
  close (fd);
  return value == '1';
}

static uint64_t
read_register (uint32_t group, uint32_t countable, int64_t now_ns)
{
  uint64_t count = count_planted (group, 0, countable, now_ns);

  if (reset_ns != 0)
    return count - count_planted (group, 0, countable, reset_ns);
  return count == 0 ? 0 : HEAD_START + count;
}

static long
read_counters (File *file, const Call *call, Argument *argument)
{
  static uint64_t n_reads;
  uint64_t address = get_long (argument, 0);
  uint32_t n_entries = argument->words[call->is_32_bit ? 1 : 2];
  int64_t now_ns = read_clock (CLOCK_MONOTONIC_RAW);
  struct
  {
    uint32_t group, countable;
    uint64_t value;
  } entries[MAX_READS];

  if (!may_read ())
    return -EPERM;
  if (address == 0 || n_entries == 0 || n_entries > MAX_READS)
    return -EINVAL;
  if (copy_in (call, entries, address, n_entries * sizeof *entries) != 0)
    return -EFAULT;
  for (size_t i = 0; i < n_entries; i++)
    if (entries[i].group >= N_GROUPS)
      return -EINVAL;
  if (setting_has ("reset", n_reads++))
    reset_ns = now_ns;

  for (size_t i = 0; i < n_entries; i++)
    {
      uint32_t group = entries[i].group, countable = entries[i].countable;

      entries[i].value = find_slot (group, countable) != NULL ? read_register (group, countable, now_ns) : 0;
      note (file, "read %u %u %" PRIu64, group, countable, entries[i].value);
    }
  return copy_out (call, address, entries, n_entries * sizeof *entries);
}

/* The driver goes by the number alone, and copies as much as both its own word and the caller's allow. */
static long
kgsl_ioctl (File *file, const Call *call)
{
  static const struct
  {
    uint32_t word, word_32;
    long (*run) (File *file, const Call *call, Argument *argument);
  } commands[] = {
    { 0xC0180902, 0xC00C0902, get_property },  { 0xC0140938, 0xC0140938, get_counter },
    { 0x40100939, 0x40100939, put_counter },   { 0xC020093A, 0xC018093A, query_group },
    { 0xC018093B, 0xC010093B, read_counters },
  };
  Argument argument = { .is_32_bit = call->is_32_bit };
  size_t i = 0;

  while (_IOC_NR (commands[i].word) != _IOC_NR (call->word))
    if (++i == COUNT (commands))
      return -ENOTTY;

  uint32_t own = call->is_32_bit ? commands[i].word_32 : commands[i].word;
  size_t size = _IOC_SIZE (own) < _IOC_SIZE (call->word) ? _IOC_SIZE (own) : _IOC_SIZE (call->word);
  if ((own & call->word & IOC_IN) && copy_in (call, argument.words, call->argument, size) != 0)
    return -EFAULT;
  reserve_for_others ();

  long result = commands[i].run (file, call, &argument);
  return result == 0 && (own & call->word & IOC_OUT) ? copy_out (call, call->argument, argument.words, size)
                                                     : result;
}

static void
kgsl_release (File *file)
{
  const Client *client = file->state;

  for (size_t group = 0; group < N_GROUPS; group++)
    for (size_t i = 0; i < MAX_SLOTS; i++)
      slots[group][i].n_users -= client->uses[group][i];
}

const FileOps kgsl_ops = { "kgsl", sizeof (Client), kgsl_ioctl, NULL, kgsl_release };
