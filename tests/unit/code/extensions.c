/* Machine code for the disassembler's tests. It is never run. */
#define KEPT __attribute__ ((noinline, used))

static volatile int sink;

KEPT static void
callee (void)
{
  sink = 0;
}

__attribute__ ((always_inline)) static inline void
helper (void)
{
#if defined(__aarch64__)
  __asm__ volatile(".arch armv8.6-a+sve2+fp16+aes+sha3+memtag\n"
                   "sdot v0.4s, v1.16b, v2.16b\n smmla v0.4s, v1.16b, v2.16b\n bfdot v0.4s, v1.8h, v2.8h\n"
                   "fadd h0, h1, h2\n ldadd w0, w1, [x2]\n ptrue p0.s\n histcnt z0.s, p0/z, z1.s, z2.s\n"
                   "aese v0.16b, v1.16b\n eor3 v0.16b, v1.16b, v2.16b, v3.16b\n irg x0, x1\n paciasp");
#elif defined(__arm__)
  /* As numbers, so that the file's attributes do not own up to them: vsdot.s8 and sdiv. */
  __asm__ volatile(".inst.w 0xfc220d44\n .inst.w 0xfb91f0f2");
#else
  __asm__ volatile("vpdpbusd %zmm2, %zmm1, %zmm0\n vfmadd231ps %ymm2, %ymm1, %ymm0");
#endif
}

KEPT static void
kernel (int rounds)
{
  while (rounds-- > 0)
    helper ();
  callee ();
  sink = 1;
}

#ifdef __arm__
__attribute__ ((target ("arm")))
#endif
KEPT static int
wide (int a, int b)
{
  return a * b;
}

int
main (int argc, char **argv)
{
  kernel (argc);
  return wide (argc, sink);
}
