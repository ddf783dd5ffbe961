/* novsock COMMAND [ARG…]: runs COMMAND, and all that it starts, with socket (AF_VSOCK) failing.
 *
 * adbd listens on a vsock address, which a network namespace does not confine. Other system call ABIs and
 * io_uring could open a socket without passing the check, so they are refused too. */

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define X32_BIT 0x40000000
#define LOAD(field) BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, field))
#define IF(test, value, skip_if_so, skip_if_not)                                                             \
  BPF_JUMP (BPF_JMP | (test) | BPF_K, value, skip_if_so, skip_if_not)
#define FAIL(code) BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (code))

int
main (int argc, char **argv)
{
  struct sock_filter filter[] = {
    LOAD (arch),
    IF (BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0),
    FAIL (ENOSYS),
    LOAD (nr),
    IF (BPF_JGE, X32_BIT, 0, 1),
    FAIL (ENOSYS),
    IF (BPF_JEQ, SYS_io_uring_setup, 0, 1),
    FAIL (ENOSYS),
    IF (BPF_JEQ, SYS_socket, 0, 3),
    LOAD (args[0]),
    IF (BPF_JEQ, AF_VSOCK, 0, 1),
    FAIL (EAFNOSUPPORT),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = { sizeof filter / sizeof *filter, filter };

  if (argc < 2)
    {
      fputs ("usage: novsock COMMAND [ARG…]\n", stderr);
      return 2;
    }
  if (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
      || prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    {
      perror ("novsock: seccomp");
      return 125;
    }
  execvp (argv[1], argv + 1);
  perror (argv[1]);
  return 127;
}
