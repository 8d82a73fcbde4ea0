/* Makes sleeps, and waits for descriptors or signals, end on the shifted clock.

   Each becomes a call that takes a signal mask. All signals are blocked outside of that call, so
   none of the program's can slip through unnoticed while the thread follows a jump. */
#include "waking.h"

#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#define MILLISECOND 1000000LL
/* A `poll` or a `select` on descriptors that is no longer than this is taken for the timeout of a
   read. It feels a jump only when the harness has given the other side its turn to answer. */
#define LONGEST_READ (60 * SECOND)
/* The number is the same on every processor, but older headers lack it. */
enum { EPOLL_PWAIT2 = 441 };

static sigset_t mask_in_call(const sigset_t *given) {
    sigset_t mask;
    sigemptyset(&mask);
    memcpy(&mask, given ? (const void *)given : &this_wait.mask, sizeof(signal_bits));
    sigdelset(&mask, WAKE);
    return mask;
}

/* Makes a call again after each jump. The call may use `left` and `mask`. */
#define WAIT_UNTIL(clock, deadline, is_read, given_mask, call)          \
    ({                                                                  \
        struct wait outer = begin_wait(clock, deadline, is_read);       \
        sigset_t mask = mask_in_call(given_mask);                       \
        long result;                                                    \
        do {                                                            \
            struct timespec left = to_timespec(time_left());            \
            result = (call);                                            \
        } while (result < 0 && errno == EINTR && was_only_woken());     \
        end_wait(&outer);                                               \
        result;                                                         \
    })
#define WAIT_FOR(timeout, ...) \
    WAIT_UNTIL(CLOCK_MONOTONIC, timeout ? after(to_nanoseconds(timeout)) : FOR_EVER, __VA_ARGS__)

/* A wait with no timeout matters only as a way for a jump to reach the process's timers. */
static bool needs_jumps(const struct timespec *timeout) {
    return timeout ? is_valid(timeout) && to_nanoseconds(timeout) : has_timers();
}

static bool is_read(long descriptors, const struct timespec *timeout) {
    return descriptors && timeout && to_nanoseconds(timeout) <= LONGEST_READ;
}

#define FROM_MILLISECONDS(count) \
    (count < 0 ? NULL : (struct timespec[]){to_timespec(count * MILLISECOND)})

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *rest) {
    if (!is_shifted(clock) || !is_valid(time)) return REAL(clock_nanosleep)(clock, flags, time, rest);
    bool is_relative = !(flags & TIMER_ABSTIME);
    if (is_relative) clock = CLOCK_MONOTONIC;
    int64_t deadline = is_relative ? after(to_nanoseconds(time)) : to_nanoseconds(time);
    int earlier_error = errno;
    int error = WAIT_UNTIL(clock, deadline, false, NULL, REAL(ppoll)(NULL, 0, &left, &mask)) ? errno : 0;
    if (error && is_relative && rest) *rest = to_timespec(deadline - shifted_now(clock));
    errno = earlier_error;
    return error;
}

int nanosleep(const struct timespec *duration, struct timespec *rest) {
    if (replaces_sqlite_pause(duration)) return 0;
    int error = clock_nanosleep(CLOCK_MONOTONIC, 0, duration, rest);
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

static int thrd_sleep_on_clock(const struct timespec *duration, struct timespec *rest) {
    int error = clock_nanosleep(CLOCK_MONOTONIC, 0, duration, rest);
    return error == EINTR ? -1 : error ? -2 : 0;
}
REPLACES(thrd_sleep, thrd_sleep_on_clock);

static int rounded_up_milliseconds(const struct timespec *time) {
    int64_t count = (to_nanoseconds(time) + MILLISECOND - 1) / MILLISECOND;
    return count > INT_MAX ? -1 : count;
}

int epoll_pwait(int set, struct epoll_event *events, int most, int milliseconds, const sigset_t *given) {
    const struct timespec *timeout = FROM_MILLISECONDS(milliseconds);
    if (!needs_jumps(timeout)) return REAL(epoll_pwait)(set, events, most, milliseconds, given);
    return WAIT_FOR(timeout, false, given,
                    REAL(epoll_pwait)(set, events, most, rounded_up_milliseconds(&left), &mask));
}

int epoll_wait(int set, struct epoll_event *events, int most, int milliseconds) {
    return epoll_pwait(set, events, most, milliseconds, NULL);
}

static int epoll_pwait2_on_clock(int set, struct epoll_event *events, int most,
                                 const struct timespec *timeout, const sigset_t *given) {
#define CALL_WITH(timeout, mask) \
    raw_syscall(EPOLL_PWAIT2, set, (long)events, most, (long)timeout, (long)mask, sizeof(signal_bits))
    if (!needs_jumps(timeout)) return CALL_WITH(timeout, given);
    return WAIT_FOR(timeout, false, given, CALL_WITH(&left, &mask));
}
REPLACES(epoll_pwait2, epoll_pwait2_on_clock);

/* Ruby sleeps in this, so it is never taken for a read. */
int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *given) {
    if (!needs_jumps(timeout)) return REAL(ppoll)(files, count, timeout, given);
    return WAIT_FOR(timeout, false, given, REAL(ppoll)(files, count, &left, &mask));
}

int poll(struct pollfd *files, nfds_t count, int milliseconds) {
    const struct timespec *timeout = FROM_MILLISECONDS(milliseconds);
    if (!needs_jumps(timeout)) return REAL(poll)(files, count, milliseconds);
    return WAIT_FOR(timeout, is_read(count, timeout), NULL, REAL(ppoll)(files, count, &left, &mask));
}

/* A program that was built with _FORTIFY_SOURCE calls these two. */
static int checked_poll(struct pollfd *files, nfds_t count, int milliseconds, size_t size) {
    if (size / sizeof *files < count) abort();
    return poll(files, count, milliseconds);
}
REPLACES(__poll_chk, checked_poll);

static int checked_ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                         const sigset_t *mask, size_t size) {
    if (size / sizeof *files < count) abort();
    return ppoll(files, count, timeout, mask);
}
REPLACES(__ppoll_chk, checked_ppoll);

int pause(void) { return ppoll(NULL, 0, NULL, NULL); }

int pselect(int count, fd_set *reads, fd_set *writes, fd_set *errors, const struct timespec *timeout,
            const sigset_t *given) {
    if (!needs_jumps(timeout)) return REAL(pselect)(count, reads, writes, errors, timeout, given);
    return WAIT_FOR(timeout, is_read(count, timeout), given,
                    REAL(pselect)(count, reads, writes, errors, &left, &mask));
}

int select(int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *timeout) {
    if (!timeout) return pselect(count, reads, writes, errors, NULL, NULL);
    if (timeout->tv_sec < 0 || timeout->tv_usec < 0) return errno = EINVAL, -1;
    struct timespec duration = {timeout->tv_sec, 0};
    duration = to_timespec(to_nanoseconds(&duration) + timeout->tv_usec * 1000LL);
    int64_t deadline = after(to_nanoseconds(&duration));
    int result = pselect(count, reads, writes, errors, &duration, NULL);
    struct timespec rest = to_timespec(result ? deadline - shifted_now(CLOCK_MONOTONIC) : 0);
    *timeout = (struct timeval){rest.tv_sec, rest.tv_nsec / 1000};
    return result;
}

/* This call takes no mask, but it can wait for our signal along with the program's. */
int sigtimedwait(const sigset_t *wanted, siginfo_t *details, const struct timespec *timeout) {
    if (!needs_jumps(timeout)) return REAL(sigtimedwait)(wanted, details, timeout);
    sigset_t with_ours = *wanted;
    sigaddset(&with_ours, WAKE);
    int64_t deadline = timeout ? after(to_nanoseconds(timeout)) : FOR_EVER;
    int result;
    do {
        struct wait outer = begin_wait(CLOCK_MONOTONIC, deadline, false);
        struct timespec left = to_timespec(time_left());
        change_mask(SIG_SETMASK, this_wait.mask | BIT_OF(WAKE));
        result = REAL(sigtimedwait)(&with_ours, details, &left);
        end_wait(&outer);
    } while (result == WAKE);
    return result;
}

/* Rust, and C++'s futures, wait on a futex without a function of the C library. */
long syscall(long number, ...) {
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (int index = 0; index < 6; index++) arguments[index] = va_arg(list, long);
    va_end(list);
    switch (number) {
    case SYS_clock_gettime:
        return clock_gettime(arguments[0], (void *)arguments[1]);
    case SYS_futex:
        return wait_on_futex(arguments);
    case EPOLL_PWAIT2:
        return epoll_pwait2_on_clock(arguments[0], (void *)arguments[1], arguments[2],
                                     (void *)arguments[3], (void *)arguments[4]);
    default:
        return IF_ALLOWED(may_make_syscall(number, arguments),
                          raw_syscall(number, arguments[0], arguments[1], arguments[2],
                                      arguments[3], arguments[4], arguments[5]),
                          -1);
    }
}
