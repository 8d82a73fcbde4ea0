/* Makes timed waits for locks, conditions, threads and queues end on the shifted clock.

   These take a deadline, which the C library reads again whenever a signal has interrupted it. So
   it is handed one that each jump rewrites, and the program sees no early wake-up. */
#include "waking.h"

#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>

#ifdef __GLIBC__
#define HAS_GLIBC(minor) (__GLIBC_MINOR__ >= minor)
#else
#define HAS_GLIBC(minor) 0
#endif

/* Makes a call with `end` in place of a time, and again if it fails only because of a jump. */
#define WAIT_UNTIL(clock, time, call)                                          \
    ({                                                                         \
        const struct timespec *end = time;                                     \
        long result;                                                           \
        if (is_valid(end)) {                                                   \
            struct wait outer = begin_wait(clock, to_nanoseconds(end), false); \
            end = &this_wait.real_end;                                         \
            change_mask(SIG_SETMASK, this_wait.mask & ~BIT_OF(WAKE));          \
            do was_only_woken(), result = (call);                              \
            while (result == -1 && errno == EINTR && was_only_woken());        \
            end_wait(&outer);                                                  \
        } else {                                                               \
            result = (call);                                                   \
        }                                                                      \
        result;                                                                \
    })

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

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock, const struct timespec *time) {
    return WAIT_UNTIL(clock_of(condition), time,
                      REAL_OF_VERSION(pthread_cond_timedwait, "GLIBC_2.3.2")(condition, lock, end));
}

int pthread_mutex_timedlock(pthread_mutex_t *lock, const struct timespec *time) {
    return WAIT_UNTIL(CLOCK_REALTIME, time, REAL(pthread_mutex_timedlock)(lock, end));
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *time) {
    return WAIT_UNTIL(CLOCK_REALTIME, time, REAL(pthread_rwlock_timedrdlock)(lock, end));
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *time) {
    return WAIT_UNTIL(CLOCK_REALTIME, time, REAL(pthread_rwlock_timedwrlock)(lock, end));
}

int pthread_timedjoin_np(pthread_t thread, void **returned, const struct timespec *time) {
    return WAIT_UNTIL(CLOCK_REALTIME, time, REAL(pthread_timedjoin_np)(thread, returned, end));
}

int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    return WAIT_UNTIL(CLOCK_REALTIME, time, REAL(sem_timedwait)(semaphore, end));
}

int mq_timedsend(mqd_t queue, const char *message, size_t size, unsigned priority,
                 const struct timespec *time) {
    return WAIT_UNTIL(CLOCK_REALTIME, time, REAL(mq_timedsend)(queue, message, size, priority, end));
}

ssize_t mq_timedreceive(mqd_t queue, char *message, size_t size, unsigned *priority,
                        const struct timespec *time) {
    return WAIT_UNTIL(CLOCK_REALTIME, time, REAL(mq_timedreceive)(queue, message, size, priority, end));
}

#if HAS_GLIBC(28) || !defined(__GLIBC__)
#include <threads.h>

int cnd_timedwait(cnd_t *condition, mtx_t *lock, const struct timespec *time) {
    return WAIT_UNTIL(CLOCK_REALTIME, time, REAL(cnd_timedwait)(condition, lock, end));
}

int mtx_timedlock(mtx_t *lock, const struct timespec *time) {
    return WAIT_UNTIL(CLOCK_REALTIME, time, REAL(mtx_timedlock)(lock, end));
}
#endif

#if HAS_GLIBC(30)
int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock,
                           const struct timespec *time) {
    return WAIT_UNTIL(clock, time, REAL(pthread_cond_clockwait)(condition, lock, clock, end));
}

int pthread_mutex_clocklock(pthread_mutex_t *lock, clockid_t clock, const struct timespec *time) {
    return WAIT_UNTIL(clock, time, REAL(pthread_mutex_clocklock)(lock, clock, end));
}

int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock, const struct timespec *time) {
    return WAIT_UNTIL(clock, time, REAL(pthread_rwlock_clockrdlock)(lock, clock, end));
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock, const struct timespec *time) {
    return WAIT_UNTIL(clock, time, REAL(pthread_rwlock_clockwrlock)(lock, clock, end));
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
    return WAIT_UNTIL(clock, time, REAL(sem_clockwait)(semaphore, clock, end));
}
#endif

#if HAS_GLIBC(31)
int pthread_clockjoin_np(pthread_t thread, void **returned, clockid_t clock, const struct timespec *time) {
    return WAIT_UNTIL(clock, time, REAL(pthread_clockjoin_np)(thread, returned, clock, end));
}
#endif

/* These are from <linux/futex.h>, which a bare compiler may not have. */
enum { WAIT = 0, WAIT_BITSET = 9, OPERATION_MASK = 127, ON_WALL_CLOCK = 256, ANY_BIT = -1 };

long wait_on_futex(const long arguments[]) {
    long operation = arguments[1], bits = arguments[5];
    const struct timespec *time = (void *)arguments[3];
    struct timespec deadline;
#define CALL_WITH(time) \
    raw_syscall(SYS_futex, arguments[0], operation, arguments[2], (long)time, arguments[4], bits)
    if ((operation & OPERATION_MASK) == WAIT && is_valid(time)) {
        /* This kind takes a duration, and the other one a deadline. */
        deadline = to_timespec(after(to_nanoseconds(time)));
        time = &deadline;
        operation = (operation & ~ON_WALL_CLOCK) | WAIT_BITSET;
        bits = ANY_BIT;
    }
    if ((operation & OPERATION_MASK) != WAIT_BITSET) return CALL_WITH(time);
    return WAIT_UNTIL(operation & ON_WALL_CLOCK ? CLOCK_REALTIME : CLOCK_MONOTONIC, time, CALL_WITH(end));
}
