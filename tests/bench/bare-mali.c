/* bare-mali SECONDS [PAUSE_MS]: the least that sampling a Mali at 1 kHz can cost. It polls kinstr_prfcnt, and
 * fetches and returns each sample without looking at it. With a pause it sleeps instead, and empties the
 * ring. */
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#define VERSION_CHECK_CSF 0xC0048034
#define SET_FLAGS 0x40048001
#define SETUP 0xC0108039
#define COMMAND 0x4010BF00
#define GET_SAMPLE 0x8010BF01
#define PUT_SAMPLE 0x4010BF10
#define START 1
#define PERIOD_NS 1000000
#define N_BLOCK_TYPES 4

static int
check (int result, const char *what)
{
  if (result >= 0)
    return result;
  perror (what);
  exit (1);
}

static double
get_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

static int
open_reader (void)
{
  uint64_t requests[1 + N_BLOCK_TYPES + 1][4] = { { 0x1000, 1, PERIOD_NS } };
  struct
  {
    uint32_t n_items, size;
    uint64_t address;
  } setup = { sizeof requests / sizeof *requests, sizeof *requests, (uintptr_t) requests };
  int device = check (open ("/dev/mali0", O_RDONLY), "/dev/mali0");

  for (int type = 0; type < N_BLOCK_TYPES; type++)
    {
      uint64_t *enable = requests[1 + type];

      enable[0] = 0x1001;
      enable[1] = type;
      enable[2] = enable[3] = UINT64_MAX;
    }
  check (ioctl (device, VERSION_CHECK_CSF, &(uint32_t){ 0 }), "version");
  check (ioctl (device, SET_FLAGS, &(uint32_t){ 2 }), "flags");

  int reader = check (ioctl (device, SETUP, &setup), "setup");
  check (mmap (NULL, setup.size, PROT_READ, MAP_PRIVATE, reader, 0) == MAP_FAILED ? -1 : 0, "mmap");
  return reader;
}

/* Returns: false if there was none */
static bool
pass_sample (int reader)
{
  uint64_t sample[2];

  return ioctl (reader, GET_SAMPLE, sample) == 0 && check (ioctl (reader, PUT_SAMPLE, sample), "put") == 0;
}

int
main (int argc, char **argv)
{
  if (argc < 2)
    return 2;

  struct pollfd reader = { open_reader (), POLLIN };
  int pause_ms = argc > 2 ? (int) strtol (argv[2], NULL, 10) : 0;

  check (ioctl (reader.fd, COMMAND, (uint64_t[2]){ START }), "start");
  for (double end = get_seconds () + strtod (argv[1], NULL); get_seconds () < end;)
    {
      check (pause_ms > 0 ? poll (NULL, 0, pause_ms) : poll (&reader, 1, -1), "poll");
      while (pass_sample (reader.fd) && pause_ms > 0)
        continue;
    }
  return 0;
}
