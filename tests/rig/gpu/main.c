/* gpu-drivers FOLDER COMMAND [ARG…]: becomes COMMAND, for which, and for all that it starts, the files
 * FOLDER/dev/mali0 and FOLDER/dev/kgsl-3d0 behave as Arm's kbase and Qualcomm's KGSL do.
 *
 * The agents are static, so nothing can be preloaded. A seccomp filter sends their calls to a second process,
 * which ends when the last of them has. It reads FOLDER/settings and writes FOLDER/ledger, both of which
 * tests/system/support/gpu.py knows. Nothing here is shared with the agent, so that it checks the agent. */
#include "calls.h"
#include "planted.h"
#include "settings.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __aarch64__
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#else
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#endif

#define LOAD(field) BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, field))
/* Instruction number @at goes on at one of two others. */
#define IF(at, test, value, if_so, if_not)                                                                   \
  [at] = BPF_JUMP (BPF_JMP | (test) | BPF_K, value, (if_so) - (at) -1, (if_not) - (at) -1)

static int
install_filter (void)
{
  enum
  {
    NATIVE = 2,
    ARM = 5,
    IOCTL = 9,
    MMAP = 15,
    NOTIFY = 17,
    ALLOW,
  };
  struct sock_filter filter[] = {
    LOAD (arch),
    IF (1, BPF_JEQ, NATIVE_ARCH, NATIVE, ARM),
    [NATIVE] = LOAD (nr),
    IF (3, BPF_JEQ, SYS_ioctl, IOCTL, 4),
    IF (4, BPF_JEQ, SYS_mmap, MMAP, ALLOW),
    IF (ARM, BPF_JEQ, AUDIT_ARCH_ARM, 6, ALLOW),
    LOAD (nr),
    IF (7, BPF_JEQ, ARM_IOCTL, IOCTL, 8),
    IF (8, BPF_JEQ, ARM_MMAP2, MMAP, ALLOW),
    [IOCTL] = LOAD (args[1]),
    BPF_STMT (BPF_ALU | BPF_AND | BPF_K, 0xFF00),
    IF (11, BPF_JEQ, 0x8000, NOTIFY, 12),
    IF (12, BPF_JEQ, 0xBF00, NOTIFY, 13),
    IF (13, BPF_JEQ, 0xBE00, NOTIFY, 14),
    IF (14, BPF_JEQ, 0x0900, NOTIFY, ALLOW),
    /* The loader's mappings are of no interest either. */
    [MMAP] = LOAD (args[3]),
    IF (16, BPF_JSET, MAP_ANONYMOUS | MAP_DENYWRITE, ALLOW, NOTIFY),
    [NOTIFY] = BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
    [ALLOW] = BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = { COUNT (filter), filter };

  /* A signal must not repeat a call that has had its effect. */
  return syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                  SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, &program);
}

/* It keeps none of the command's descriptors, whose other ends may be waiting for them to close. */
static void
detach (const char *folder)
{
  require (chdir (folder) == 0 && freopen ("/dev/null", "r", stdin) != NULL
               && freopen ("ledger", "a", stdout) != NULL && freopen ("complaints", "a", stderr) != NULL,
           folder);
  setsid ();
  signal (SIGPIPE, SIG_IGN);
  prctl (PR_SET_TIMERSLACK, 1L, 0L, 0L, 0L);
}

static void
be_drivers (const char *folder, pid_t command, int link)
{
  int theirs;

  detach (folder);
  load_settings ("settings");
  plant_values ();
  require (read (link, &theirs, sizeof theirs) == sizeof theirs, "the filter");
  int listener = syscall (SYS_pidfd_getfd, syscall (SYS_pidfd_open, command, 0), theirs, 0);
  require (listener >= 0 && write (link, "", 1) == 1, "pidfd_getfd");
  require (dup2 (listener, 3) == 3 && syscall (SYS_close_range, 4, ~0U, 0) == 0, "close_range");
  serve_calls (3);
}

int
main (int argc, char **argv)
{
  pid_t command = getpid ();
  int link[2];
  char ready;

  if (argc < 3)
    {
      fputs ("usage: gpu-drivers FOLDER COMMAND [ARG…]\n", stderr);
      return 2;
    }
  require (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link) == 0, "socketpair");
  /* Twice, so that the drivers are not the command's child. */
  if (fork () == 0)
    {
      close (link[0]);
      if (fork () == 0)
        be_drivers (argv[1], command, link[1]);
      return 0;
    }
  close (link[1]);
  wait (NULL);

  int listener = install_filter ();
  require (listener >= 0, "gpu-drivers: seccomp");
  require (write (link[0], &listener, sizeof listener) == sizeof listener && read (link[0], &ready, 1) == 1,
           "gpu-drivers: see the file of complaints");
  execvp (argv[2], argv + 2);
  perror (argv[2]);
  return 127;
}
