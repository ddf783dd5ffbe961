/* Gives Debian's adbd two things that a phone's has.
 *
 * RIG_MODEL is the model that it reports to the server.
 *
 * RIG_AUTH turns on authentication, which its main() always turns off. The question "Allow USB debugging?"
 * then goes to /tmp/adbd.sock (SOCK_SEQPACKET: read "PK" and the key, answer "OK"). The flag has no symbol,
 * so this works for one build of adbd, and exits with 77 on any other. */

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* In adbd 34.0.5-12~bpo12+1: lea auth_required(%rip),%rax; movb $0,(%rax) */
#define CODE "\x48\x8d\x05\x17\xe3\x02\x00\xc6\x00\x00"
#define CODE_OFFSET 0x3d3d2
#define FLAG_OFFSET 0x6b6f0

int __system_property_set (const char *key, const char *value);
int android_get_control_socket (const char *name);

/* The program itself comes first. */
static int
require_auth (struct dl_phdr_info *program, size_t size, void *unused)
{
  char *base = (char *) program->dlpi_addr;

  if (memcmp (base + CODE_OFFSET, CODE, sizeof CODE - 1) != 0)
    _exit (77);
  base[FLAG_OFFSET] = 1;
  return 1;
}

/* adbd calls this after it has cleared the flag, and before it accepts a connection. */
int
android_get_control_socket (const char *name)
{
  static int fd = -1;
  struct sockaddr_un address = { AF_UNIX, "/tmp/adbd.sock" };
  const char *model = getenv ("RIG_MODEL");

  unsetenv ("LD_PRELOAD");
  unsetenv ("LD_LIBRARY_PATH");
  if (model != NULL)
    __system_property_set ("ro.product.model", model);
  if (getenv ("RIG_AUTH") == NULL)
    return -1;

  dl_iterate_phdr (require_auth, NULL);
  if (fd < 0)
    {
      fd = socket (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
      if (bind (fd, (struct sockaddr *) &address, sizeof address) != 0)
        abort ();
    }
  return fd;
}
