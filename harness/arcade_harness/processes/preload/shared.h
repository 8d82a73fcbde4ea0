/* What the parts of the preloaded library share. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>

#pragma GCC visibility push(hidden)

/* The file that the harness writes in place. `clock.py` has the same layout. */
struct control {
    int64_t wall_offset;
    int64_t monotonic_offset;
    /* If not 0, a process dies as soon as it has sent a 2xx from this port. */
    int64_t crash_port;
    /* If not 0, waits look at the clock more often, for many jumps in a row. */
    int64_t wakes_quickly;
};

/* It points at zeros until the file is mapped, and for good if it cannot be. */
extern const volatile struct control *control;

#define SECOND 1000000000LL

int64_t offset_of(clockid_t clock);
int64_t shifted_now(clockid_t clock);
int64_t to_nanoseconds(const struct timespec *time);
struct timespec to_timespec(int64_t nanoseconds);
long raw_syscall(long number, long a, long b, long c, long d, long e, long f);

#pragma GCC visibility pop

/* The C library's own function of a name that we replace. */
#define REAL(name)                                       \
    ({                                                   \
        static __typeof__(name) *found;                  \
        if (!found) found = dlsym(RTLD_NEXT, #name);     \
        found;                                           \
    })
