/* Stands in for Qualcomm's FastRPC driver in the aarch64 guest: probes on its functions are events with the
 * driver's names and fields.
 *
 *   fastrpc-caller events SEND    prints them for uprobe_events; SEND is transport_send or rpmsg_send
 *   fastrpc-caller HANDLE COUNT   makes COUNT calls of method 2, and one of method 5 that spans them and
 * fails
 */
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CDSP 3
#define FIELDS "smq_ctx=%x0:u64 ctx=%x0:u64 handle=%x1:u32 sc=%x2:u32"

typedef void Event (uint64_t context, uint32_t handle, uint32_t scalars, int domain, int result);

#define DEFINE_EVENT(name)                                                                                   \
  __attribute__ ((noinline)) static void name (uint64_t context, uint32_t handle, uint32_t scalars,          \
                                               int domain, int result)                                       \
  {                                                                                                          \
    __asm__ volatile("nop");                                                                                 \
  }

DEFINE_EVENT (on_alloc)
DEFINE_EVENT (on_send)
DEFINE_EVENT (on_complete)
DEFINE_EVENT (on_free)

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for it */
extern const char __executable_start[];

static uint32_t handle;

static void
print_event (const char *name, Event *event, const char *fields)
{
  printf ("p:fastrpc/fastrpc_%s /work/fastrpc-caller:0x%lx %s\n", name,
          (unsigned long) ((uintptr_t) event - (uintptr_t) __executable_start), fields);
}

/* Through a volatile pointer, so that the compiler passes arguments that the function does not use. */
static void
fire (Event *volatile event, int core, uint32_t method, int result)
{
  cpu_set_t cores;

  CPU_ZERO (&cores);
  CPU_SET (core, &cores);
  sched_setaffinity (0, sizeof cores, &cores);
  event (UINT64_C (0xffffff8000000000) | (uint64_t) getpid () << 8 | method, handle, method << 24 | 0x10100,
         CDSP, result);
}

static void *
make_calls (void *count)
{
  for (long i = 0; i < *(long *) count; i++)
    {
      fire (on_alloc, 1, 2, 0);
      fire (on_send, 1, 2, 0);
      fire (on_complete, 0, 2, 0);
      fire (on_free, 1, 2, 0);
    }
  return NULL;
}

int
main (int argc, char **argv)
{
  pthread_t thread;

  if (argc != 3)
    return 2;
  if (strcmp (argv[1], "events") == 0)
    {
      print_event ("context_alloc", on_alloc, FIELDS);
      print_event (argv[2], on_send, "cid=%x3:s32 " FIELDS);
      print_event ("context_complete", on_complete, "cid=%x3:s32 retval=%x4:s32 " FIELDS);
      print_event ("context_free", on_free, FIELDS);
      return 0;
    }

  long count = strtol (argv[2], NULL, 0);
  handle = (uint32_t) strtoul (argv[1], NULL, 0);
  fire (on_alloc, 0, 5, 0);
  fire (on_send, 0, 5, 0);
  if (pthread_create (&thread, NULL, make_calls, &count) != 0 || pthread_join (thread, NULL) != 0)
    return 1;
  fire (on_complete, 1, 5, -14);
  fire (on_free, 0, 5, 0);
  return 0;
}
