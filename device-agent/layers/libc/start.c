/* Where a program begins, in place of the start-up files of a libc that the build does not have. */

#include "layers/libc/libc.h"

#ifdef PLB_LIBC_SUBSET

int main (int argc, char **argv);

/* Passes on the stack as the kernel made it, and the function that glibc's loader wants run at exit. */
__asm__(".pushsection .text\n.globl _start\n.type _start, %function\n"
#if defined __aarch64__
        "_start: mov x29, #0; mov x30, #0; mov x1, x0; mov x0, sp; b begin\n"
#elif defined __arm__
        ".thumb_func\n_start: mov fp, #0; mov lr, #0; mov r1, r0; mov r0, sp; b begin\n"
#else
        "_start: xor %ebp, %ebp; mov %rdx, %rsi; mov %rsp, %rdi; and $-16, %rsp; call begin\n"
#endif
        ".popsection");

__attribute__ ((used)) static void
begin (long *stack, void *loader_fini)
{
#ifdef __ANDROID__
  /* Three arrays of constructors and destructors, and in later versions their lengths: there are none. */
  static void *arrays[6];

  __libc_init (stack, NULL, main, arrays);
#else
  __libc_start_main (main, (int) stack[0], (char **) (stack + 1), NULL, NULL, loader_fini, stack);
#endif
}

#endif
