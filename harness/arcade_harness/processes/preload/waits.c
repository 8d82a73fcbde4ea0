/* Makes sleeps and timed waits end on the shifted clock.

   The kernel keeps real time, so a deadline has to lose its offset on the way there. And a timer
   must fire when a jump passes it, even in a process that nothing else wakes. So a long wait is
   made of short slices, and the clock is read again between them. */
#include "shared.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define MILLISECOND 1000000LL
/* `clock.py` waits for this long after a jump. */
#define SLICE ((control->wakes_quickly ? 1 : 10) * MILLISECOND)
/* A shorter `poll` on descriptors is taken for the timeout of a read, as is any such `select`.
   It keeps real time, so that a jump does not break a blocking read. */
#define LONGEST_READ (60 * SECOND)

/* These are from <linux/futex.h>, which a bare compiler may not have. */
enum { WAIT = 0, WAIT_BITSET = 9, OPERATION_MASK = 127, ON_WALL_CLOCK = 256 };

static int64_t after(int64_t duration) {
    int64_t deadline;
    bool overflows = __builtin_add_overflow(shifted_now(CLOCK_MONOTONIC), duration, &deadline);
    return overflows ? INT64_MAX : deadline;
}

static bool has_passed(clockid_t clock, int64_t deadline) { return shifted_now(clock) >= deadline; }

static int64_t slice_length(clockid_t clock, int64_t deadline) {
    int64_t left = deadline - shifted_now(clock);
    return left < 0 ? 0 : left < SLICE ? left : SLICE;
}

static int slice_milliseconds(int64_t deadline) {
    return (slice_length(CLOCK_MONOTONIC, deadline) + MILLISECOND - 1) / MILLISECOND;
}

/* Where the next slice ends, on the kernel's clock. */
static struct timespec slice_end(clockid_t clock, int64_t deadline) {
    struct timespec now;
    REAL(clock_gettime)(clock, &now);
    return to_timespec(to_nanoseconds(&now) + slice_length(clock, deadline));
}

/* Repeats `call` until it gives something else than `timed_out`, or the deadline has passed. */
#define IN_SLICES(clock, deadline, call, timed_out)                \
    ({                                                             \
        long result;                                               \
        do result = (call);                                        \
        while ((timed_out) && !has_passed(clock, deadline));       \
        result;                                                    \
    })
#define SLICE_END(clock, deadline) (struct timespec[]){slice_end(clock, deadline)}
#define SLICE_LENGTH(deadline) \
    (struct timespec[]){to_timespec(slice_length(CLOCK_MONOTONIC, deadline))}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    bool is_shifted = clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC || clock == CLOCK_BOOTTIME;
    if (!is_shifted || time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= SECOND)
        return REAL(clock_nanosleep)(clock, flags, time, left);
    bool is_relative = !(flags & TIMER_ABSTIME);
    if (is_relative) clock = CLOCK_MONOTONIC;
    int64_t deadline = is_relative ? after(to_nanoseconds(time)) : to_nanoseconds(time);
    int error = IN_SLICES(
        clock, deadline,
        REAL(clock_nanosleep)(clock, TIMER_ABSTIME, SLICE_END(clock, deadline), NULL), result == 0);
    if (error && is_relative && left) *left = to_timespec(deadline - shifted_now(clock));
    return error;
}

int nanosleep(const struct timespec *duration, struct timespec *left) {
    int error = clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left);
    if (error) errno = error;
    return error ? -1 : 0;
}

int usleep(useconds_t microseconds) {
    struct timespec duration = to_timespec(microseconds * 1000LL);
    return nanosleep(&duration, NULL);
}

unsigned sleep(unsigned seconds) {
    struct timespec duration = {seconds, 0};
    return nanosleep(&duration, &duration) ? duration.tv_sec : 0;
}

int epoll_pwait(int set, struct epoll_event *events, int most, int timeout, const sigset_t *mask) {
    if (timeout <= 0) return REAL(epoll_pwait)(set, events, most, timeout, mask);
    int64_t deadline = after(timeout * MILLISECOND);
    return IN_SLICES(CLOCK_MONOTONIC, deadline,
                     REAL(epoll_pwait)(set, events, most, slice_milliseconds(deadline), mask),
                     result == 0);
}

int epoll_wait(int set, struct epoll_event *events, int most, int timeout) {
    return epoll_pwait(set, events, most, timeout, NULL);
}

/* Ruby sleeps in this, so it follows the clock whatever it waits for. */
int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask) {
    if (!timeout) return REAL(ppoll)(files, count, timeout, mask);
    int64_t deadline = after(to_nanoseconds(timeout));
    return IN_SLICES(CLOCK_MONOTONIC, deadline,
                     REAL(ppoll)(files, count, SLICE_LENGTH(deadline), mask), result == 0);
}

int poll(struct pollfd *files, nfds_t count, int timeout) {
    if (timeout <= 0 || (count && timeout * MILLISECOND <= LONGEST_READ))
        return REAL(poll)(files, count, timeout);
    struct timespec duration = to_timespec(timeout * MILLISECOND);
    return ppoll(files, count, &duration, NULL);
}

int select(int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *timeout) {
    if (!timeout || count || timeout->tv_sec < 0)
        return REAL(select)(count, reads, writes, errors, timeout);
    struct timespec duration = {timeout->tv_sec, 0};
    duration = to_timespec(to_nanoseconds(&duration) + timeout->tv_usec * 1000LL);
    struct timespec left = {0, 0};
    int result = nanosleep(&duration, &left);
    *timeout = (struct timeval){left.tv_sec, left.tv_nsec / 1000};
    return result;
}

/* A condition cannot be waited for again here, because a signal between two slices would be lost.
   So the end of a slice is reported as a spurious wake-up, which every caller has to allow for. */
static int woken_or_timed_out(int error, clockid_t clock, int64_t deadline) {
    return error == ETIMEDOUT && !has_passed(clock, deadline) ? 0 : error;
}

/* No function tells which clock a condition was made with, and the headers that zig brings may have
   another layout than the C library that runs. So look for the bit in which the two kinds differ. */
static clockid_t clock_of(const pthread_cond_t *condition) {
    pthread_cond_t on_wall = PTHREAD_COND_INITIALIZER, monotonic = PTHREAD_COND_INITIALIZER;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&monotonic, &attributes);
    const unsigned char *wall = (void *)&on_wall, *other = (void *)&monotonic;
    for (size_t index = 0; index < sizeof on_wall; index++)
        if (((const unsigned char *)condition)[index] & (wall[index] ^ other[index]))
            return CLOCK_MONOTONIC;
    return CLOCK_REALTIME;
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock,
                           const struct timespec *time) {
    clockid_t clock = clock_of(condition);
#if defined(__GLIBC__) && defined(__x86_64__)
    /* `dlsym` may give an obsolete version, whose conditions have another layout. */
    static __typeof__(pthread_cond_timedwait) *real;
    if (!real) real = dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.3.2");
#else
    __typeof__(pthread_cond_timedwait) *real = REAL(pthread_cond_timedwait);
#endif
    int64_t deadline = to_nanoseconds(time);
    return woken_or_timed_out(real(condition, lock, SLICE_END(clock, deadline)), clock, deadline);
}

int pthread_mutex_timedlock(pthread_mutex_t *lock, const struct timespec *time) {
    int64_t deadline = to_nanoseconds(time);
    return IN_SLICES(CLOCK_REALTIME, deadline,
                     REAL(pthread_mutex_timedlock)(lock, SLICE_END(CLOCK_REALTIME, deadline)),
                     result == ETIMEDOUT);
}

int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    int64_t deadline = to_nanoseconds(time);
    return IN_SLICES(CLOCK_REALTIME, deadline,
                     REAL(sem_timedwait)(semaphore, SLICE_END(CLOCK_REALTIME, deadline)),
                     result && errno == ETIMEDOUT);
}

#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 30
int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock,
                           const struct timespec *time) {
    int64_t deadline = to_nanoseconds(time);
    int error = REAL(pthread_cond_clockwait)(condition, lock, clock, SLICE_END(clock, deadline));
    return woken_or_timed_out(error, clock, deadline);
}

int pthread_mutex_clocklock(pthread_mutex_t *lock, clockid_t clock, const struct timespec *time) {
    int64_t deadline = to_nanoseconds(time);
    return IN_SLICES(clock, deadline,
                     REAL(pthread_mutex_clocklock)(lock, clock, SLICE_END(clock, deadline)),
                     result == ETIMEDOUT);
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
    int64_t deadline = to_nanoseconds(time);
    return IN_SLICES(clock, deadline,
                     REAL(sem_clockwait)(semaphore, clock, SLICE_END(clock, deadline)),
                     result && errno == ETIMEDOUT);
}
#endif

/* The kernel runs this timer, so it is set right but a later jump does not reach it. */
int timerfd_settime(int timer, int flags, const struct itimerspec *setting, struct itimerspec *old) {
    struct itimerspec real = *setting;
    int64_t deadline = to_nanoseconds(&setting->it_value);
    if (flags & TFD_TIMER_ABSTIME && deadline) {
        /* A timer does not tell its clock, so take the one whose time is nearer. */
        bool on_wall = llabs(deadline - shifted_now(CLOCK_REALTIME)) <
                       llabs(deadline - shifted_now(CLOCK_MONOTONIC));
        deadline -= offset_of(on_wall ? CLOCK_REALTIME : CLOCK_MONOTONIC);
        real.it_value = to_timespec(deadline > 0 ? deadline : 1);
    }
    return REAL(timerfd_settime)(timer, flags, &real, old);
}

/* Rust, and C++'s futures, wait on a futex without a function of the C library. */
long syscall(long number, ...) {
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (int index = 0; index < 6; index++) arguments[index] = va_arg(list, long);
    va_end(list);
    const struct timespec *time = (void *)arguments[3];
    int operation = arguments[1] & OPERATION_MASK;
#define CALL_WITH(fourth)                                                          \
    raw_syscall(number, arguments[0], arguments[1], arguments[2], (long)(fourth), \
                arguments[4], arguments[5])
    if (!may_make_syscall(number, arguments)) return -1;
    if (number == SYS_clock_gettime) return clock_gettime(arguments[0], (void *)arguments[1]);
    if (number != SYS_futex || !time || (operation != WAIT && operation != WAIT_BITSET))
        return CALL_WITH(time);
    if (operation == WAIT) {
        int64_t deadline = after(to_nanoseconds(time));
        return IN_SLICES(CLOCK_MONOTONIC, deadline, CALL_WITH(SLICE_LENGTH(deadline)),
                         result && errno == ETIMEDOUT);
    }
    clockid_t clock = arguments[1] & ON_WALL_CLOCK ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    int64_t deadline = to_nanoseconds(time);
    return IN_SLICES(clock, deadline, CALL_WITH(SLICE_END(clock, deadline)),
                     result && errno == ETIMEDOUT);
}
