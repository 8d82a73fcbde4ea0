/* Adds the harness's offsets to every clock that a process reads. */
#include "shared.h"

#include <sys/time.h>

static int (*real_clock_gettime)(clockid_t, struct timespec *);

__attribute__((constructor)) static void find_real_clock(void) {
    real_clock_gettime = REAL(clock_gettime);
}

/* jemalloc reads the clock and calls `syscall` before any constructor has run. `dlsym` may
   allocate, so until then only the kernel can be asked. */
long raw_syscall(long number, long a, long b, long c, long d, long e, long f) {
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    long result;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e,
                     x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    long result = x0;
#else
#error "the clock works only on x86-64 and 64-bit ARM"
#endif
    if (result >= 0 || result < -4095) return result;
    errno = -result;
    return -1;
}

static bool is_wall(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

bool is_shifted(clockid_t clock) {
    return is_wall(clock) || clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE ||
           clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_BOOTTIME;
}

int64_t offset_of(clockid_t clock) {
    return is_wall(clock) ? control->wall_offset : is_shifted(clock) ? control->monotonic_offset : 0;
}

/* Some programs wait "for ever" with a huge time, which must not overflow. */
int64_t to_nanoseconds(const struct timespec *time) {
    const int64_t most_seconds = INT64_MAX / SECOND / 4 * 3;
    return (time->tv_sec < most_seconds ? time->tv_sec : most_seconds) * SECOND + time->tv_nsec;
}

struct timespec to_timespec(int64_t nanoseconds) {
    if (nanoseconds < 0) nanoseconds = 0;
    return (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

static int read_real_clock(clockid_t clock, struct timespec *time) {
    return real_clock_gettime ? real_clock_gettime(clock, time) : SYSCALL(clock_gettime, clock, time);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = read_real_clock(clock, time);
    int64_t offset = offset_of(clock);
    if (result == 0 && offset) *time = to_timespec(to_nanoseconds(time) + offset);
    return result;
}

int64_t real_now(clockid_t clock) {
    struct timespec now = {0, 0};
    read_real_clock(clock, &now);
    return to_nanoseconds(&now);
}

int64_t shifted_now(clockid_t clock) { return real_now(clock) + offset_of(clock); }

/* The C libraries disagree on this function's parameters, so it is declared under another name. */
int shifted_gettimeofday(struct timeval *time, void *zone) __asm__("gettimeofday");
int shifted_gettimeofday(struct timeval *time, void *zone) {
    if (zone) raw_syscall(SYS_gettimeofday, 0, (long)zone, 0, 0, 0, 0);
    int64_t now = shifted_now(CLOCK_REALTIME);
    if (time) *time = (struct timeval){now / SECOND, now % SECOND / 1000};
    return 0;
}

time_t time(time_t *copy) {
    time_t now = shifted_now(CLOCK_REALTIME) / SECOND;
    if (copy) *copy = now;
    return now;
}

int timespec_get(struct timespec *time, int base) {
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}
