/* Linux's system calls.  The runtime makes them itself: they leave errno alone, need no headers of
   the target, and cannot be taken for a function of the program that has the same name. */
#ifndef PM_RUNTIME_SYSTEM_H
#define PM_RUNTIME_SYSTEM_H

#ifdef __x86_64__
__asm__(".att_syntax"); /* the unit may have been compiled with -masm=intel */
#endif

enum {
#ifdef __aarch64__
  PM_OPENAT = 56,
  PM_CLOSE = 57,
  PM_READ = 63,
  PM_WRITE = 64,
  PM_UNLINKAT = 35,
  PM_MMAP = 222,
  PM_MADVISE = 233,
  PM_SIGPROCMASK = 135,
  PM_GETPID = 172,
  PM_GETRANDOM = 278,
#else
  PM_OPENAT = 257,
  PM_CLOSE = 3,
  PM_READ = 0,
  PM_WRITE = 1,
  PM_UNLINKAT = 263,
  PM_MMAP = 9,
  PM_MADVISE = 28,
  PM_SIGPROCMASK = 14,
  PM_GETPID = 39,
  PM_GETRANDOM = 318,
#endif
  PM_HERE = -100,            /* AT_FDCWD */
  PM_FOR_READING = 02000000, /* O_CLOEXEC */
  PM_FOR_WRITING = 02001101, /* O_WRONLY, O_CREAT and O_TRUNC too */
  PM_READ_WRITE = 3,
  PM_PRIVATE_MEMORY = 0x4022, /* MAP_PRIVATE, MAP_ANONYMOUS and MAP_NORESERVE */
  PM_FORGET = 4,              /* MADV_DONTNEED */
  PM_SMALL_PAGES = 15,        /* MADV_NOHUGEPAGE */
  PM_SET_MASK = 2,            /* SIG_SETMASK */
  PM_INTERRUPTED = -4,
};

/* Returns a negative error number on failure.  A fifth argument is -1, and a sixth 0. */
static inline long pm_runtime_call(long number, long a, long b, long c, long d) {
#ifdef __aarch64__
  register long result __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c,
                       x3 __asm__("x3") = d, x4 __asm__("x4") = -1, x5 __asm__("x5") = 0,
                       x8 __asm__("x8") = number;
  __asm__ volatile("svc 0"
                   : "+r"(result)
                   : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                   : "memory");
#else
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = -1, r9 __asm__("r9") = 0;
  long result = number;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
#endif
  return result;
}

#endif
