/* loader HOW FILE START ENTRY: spends 0.3 s in the function at the offset ENTRY of the library that begins at
 * START in FILE. HOW is one of:
 *
 *   map       map it from the file, as Android does from an APK
 *   copy      copy it into anonymous memory, as if it were generated
 *   announce  the same, and name it in /tmp/perf-PID.map
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define SIZE 0x3000

static int
announce (const char *code)
{
  char path[64];

  snprintf (path, sizeof path, "/tmp/perf-%d.map", getpid ());

  FILE *map = fopen (path, "w");
  if (map == NULL)
    return -1;
  fprintf (map, "%lx %x JS:*hot <script>:1\n", (unsigned long) code, SIZE);
  puts (path);
  return fclose (map);
}

int
main (int argc, char **argv)
{
  if (argc != 5)
    return 2;

  int fd = open (argv[2], O_RDONLY);
  long start = strtol (argv[3], NULL, 0);
  int is_mapped = strcmp (argv[1], "map") == 0;
  char *code
      = is_mapped ? mmap (NULL, SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, start)
                  : mmap (NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (code == MAP_FAILED || (!is_mapped && pread (fd, code, SIZE, start) <= 0)
      || (strcmp (argv[1], "announce") == 0 && announce (code) != 0))
    return 1;
  __builtin___clear_cache (code, code + SIZE);

  void (*function) (void) = (void (*) (void)) (code + strtol (argv[4], NULL, 0));
  while (clock () < CLOCKS_PER_SEC * 3 / 10)
    function ();
  return 0;
}
