/* known-loop TURNS: runs a loop of two instructions that many times, and has a child process do the same. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int
main (int argc, char **argv)
{
  unsigned long turns = argc == 2 ? strtoul (argv[1], NULL, 10) : 0;

  if (turns == 0)
    return 2;

  pid_t child = fork ();
#ifdef __x86_64__
  __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(turns) : : "cc");
#else
  __asm__ volatile("1: subs %0, %0, #1\n bne 1b" : "+r"(turns) : : "cc");
#endif
  return child < 0 || (child > 0 && wait (NULL) != child);
}
