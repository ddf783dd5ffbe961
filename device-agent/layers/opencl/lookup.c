#include "layers/opencl/lookup.h"

#include "layers/opencl/driver.h"

/* The version that dlsym has had from the first. */
#if defined __ANDROID__
#define VERSION "LIBC"
#elif defined __aarch64__
#define VERSION "GLIBC_2.17"
#elif defined __arm__
#define VERSION "GLIBC_2.4"
#else
#define VERSION "GLIBC_2.2.5"
#endif

typedef void *(*Lookup) (void *library, const char *name);

static Lookup
get_real_dlsym (void)
{
  static _Atomic (Lookup) real;

  if (real == NULL)
    real = (Lookup) dlvsym (RTLD_NEXT, "dlsym", VERSION);
  return real;
}

void *
plb_cl_dlsym (void *library, const char *name)
{
  /* After a tail call RTLD_NEXT could start from the program, and find the layer. */
  void *volatile found = get_real_dlsym () (library, name);

  return found;
}

/* A program finds a hook only where it would have found the function that the hook calls. So it still learns
 * what the driver lacks, and a second driver is left alone. */
static void *
look_up_hooked (void *library, const char *name)
{
  void *hook = plb_cl_find_hook (name);
  void *found = plb_cl_dlsym (library, name);

  if (found == hook)
    return plb_cl_find_below (name, NULL) != NULL ? hook : plb_cl_dlsym (RTLD_NEXT, name);
  return found != NULL && found == plb_cl_find_below (name, library) ? hook : found;
}

Lookup plb_cl_choose_lookup (void *library, const char *name);

/* Sanitizers call dlsym before their own strcmp works, so other names must get past without it. */
__attribute__ ((used)) Lookup
plb_cl_choose_lookup (void *library, const char *name)
{
  bool may_be_opencl = library != RTLD_NEXT && name != NULL && name[0] == 'c' && name[1] == 'l';

  return may_be_opencl && plb_cl_find_hook (name) != NULL ? look_up_hooked : get_real_dlsym ();
}

/* What dlsym finds depends on its return address, so libc's must be reached by a jump, which C cannot
 * promise. */
#if defined __aarch64__
#define JUMP                                                                                                 \
  "dlsym: stp x29, x30, [sp, #-32]!; stp x0, x1, [sp, #16]; bl plb_cl_choose_lookup\n"                       \
  "mov x16, x0; ldp x0, x1, [sp, #16]; ldp x29, x30, [sp], #32; br x16\n"
#elif defined __arm__
#define JUMP                                                                                                 \
  ".syntax unified\n.thumb\n.thumb_func\n"                                                                   \
  "dlsym: push {r0, r1, r4, lr}; bl plb_cl_choose_lookup; mov ip, r0; pop {r0, r1, r4, lr}; bx ip\n"
#elif defined __x86_64__
#define JUMP                                                                                                 \
  "dlsym: endbr64; push %rdi; push %rsi; push %rax; call plb_cl_choose_lookup\n"                             \
  "pop %rsi; pop %rsi; pop %rdi; jmp *%rax\n"
#endif

#ifdef JUMP
__asm__(".pushsection .text\n.balign 4\n.globl dlsym\n.type dlsym, %function\n" JUMP
        ".size dlsym, . - dlsym\n.popsection");
#endif

/* The hooks go on calling the driver, so it has to stay. */
PLB_EXPORT int
dlclose (void *library)
{
  int (*real) (void *);

  if (plb_cl_has_borrowed (library))
    return 0;
  real = (int (*) (void *)) plb_cl_dlsym (RTLD_NEXT, "dlclose");
  return real (library);
}
