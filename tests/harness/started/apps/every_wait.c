/* Tries every kind of wait, each in a thread of its own. It takes orders on its standard input:

     wait MILLISECONDS   starts all the waits, and prints their number
     interrupt           starts those that a signal ends, for 20 days, and prints their number
     signal              sends each of those a signal
     ended               prints how many have ended
     join                prints each one's name, how it ended, and its milliseconds on the clock
     clocks              prints the date as each way of reading it gives it */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

static long milliseconds;
static int silent[2], empty_set, ended;
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t held_for_writing = PTHREAD_RWLOCK_INITIALIZER;
static mtx_t held_in_c11;

static struct timespec *later(struct timespec *time, long count) {
    long nanoseconds = time->tv_nsec + count % 1000 * 1000000;
    *time = (struct timespec){time->tv_sec + count / 1000 + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return time;
}

static struct timespec *from_now(struct timespec *time, clockid_t clock) {
    clock_gettime(clock, time);
    return later(time, milliseconds);
}

#define DURATION later(&(struct timespec){0, 0}, milliseconds)
#define DEADLINE(clock) from_now(&(struct timespec){0, 0}, CLOCK_##clock)
#define MICROSECONDS (struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000}
#define SILENT &(struct pollfd){silent[0], POLLIN}, 1
#define EVENT &(struct epoll_event){EPOLLIN}

static fd_set *silent_set(fd_set *set) {
    FD_ZERO(set);
    FD_SET(silent[0], set);
    return set;
}

static sigset_t *only(sigset_t *set, int number) {
    sigemptyset(set);
    sigaddset(set, number);
    return set;
}
#define ONLY(number) only(&(sigset_t){{0}}, number)

static sigset_t *own_mask(sigset_t *mask) {
    pthread_sigmask(SIG_BLOCK, NULL, mask);
    return mask;
}

static sem_t *empty(sem_t *semaphore) {
    sem_init(semaphore, 0, 0);
    return semaphore;
}

static pthread_mutex_t *locked(pthread_mutex_t *lock) {
    pthread_mutex_lock(lock);
    return lock;
}
#define LOCKED locked(&(pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER)
#define CONDITION &(pthread_cond_t)PTHREAD_COND_INITIALIZER

static int on_monotonic_condition(void) {
    pthread_cond_t condition;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&condition, &attributes);
    return pthread_cond_timedwait(&condition, LOCKED, DEADLINE(MONOTONIC));
}

static int on_c11_condition(void) {
    cnd_t condition;
    mtx_t lock;
    cnd_init(&condition);
    mtx_init(&lock, mtx_plain);
    mtx_lock(&lock);
    return cnd_timedwait(&condition, &lock, DEADLINE(REALTIME));
}

static int new_timerfd(clockid_t clock, int flags, struct timespec *time) {
    int timer = timerfd_create(clock, 0);
    timerfd_settime(timer, flags, &(struct itimerspec){.it_value = *time}, NULL);
    return timer;
}

static int on_timerfd_in_epoll(void) {
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, new_timerfd(CLOCK_MONOTONIC, 0, DURATION), EVENT);
    return epoll_wait(set, EVENT, 1, -1) == 1 ? 0 : errno;
}

static int on_posix_timer(int number, clockid_t clock, int flags, struct timespec *time) {
    timer_t timer;
    timer_create(clock, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number}, &timer);
    timer_settime(timer, flags, &(struct itimerspec){.it_value = *time}, NULL);
    return sigwait(ONLY(number), &(int){0}) || timer_delete(timer);
}

static int on_alarm(void) {
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = MICROSECONDS}, NULL);
    return sigwait(ONLY(SIGALRM), &(int){0});
}

static long on_message_queue(void) {
    char name[40], byte;
    snprintf(name, sizeof name, "/every-wait-%d", getpid());
    mqd_t queue = mq_open(name, O_CREAT | O_EXCL | O_RDONLY, 0600, &(struct mq_attr){.mq_maxmsg = 1, .mq_msgsize = 1});
    mq_unlink(name);
    return mq_timedreceive(queue, &byte, 1, NULL, DEADLINE(REALTIME));
}

static int with_all_signals_blocked(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    return nanosleep(DURATION, NULL);
}

static void *idle(void *nothing) {
    for (char byte;;) (void)!read(silent[0], &byte, 1);
}

static pthread_t new_idler(void) {
    pthread_t idler;
    pthread_create(&idler, NULL, idle, NULL);
    return idler;
}

/* Each of these gives 0 for a wait that has timed out, or else an error's number. */
static int of_count(long result) { return result < 0 ? errno : result ? EEXIST : 0; }
static int of_error(int error) { return error == ETIMEDOUT ? 0 : error ? error : EEXIST; }
static int of_errno(long result, int timed_out) { return result >= 0 ? EEXIST : errno == timed_out ? 0 : errno; }

#define INTERRUPTIBLE(X)                                                                             \
    X(nanosleep, of_count(nanosleep(DURATION, NULL)))                                                \
    X(sleep_until_date, clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, DEADLINE(REALTIME), NULL))    \
    X(thrd_sleep, thrd_sleep(DURATION, NULL) == -1 ? EINTR : 0)                                      \
    X(poll, of_count(poll(SILENT, milliseconds)))                                                    \
    X(ppoll, of_count(ppoll(SILENT, DURATION, own_mask(&(sigset_t){{0}}))))                                             \
    X(select, of_count(select(silent[0] + 1, silent_set(&(fd_set){{0}}), NULL, NULL, &MICROSECONDS))) \
    X(pselect, of_count(pselect(silent[0] + 1, silent_set(&(fd_set){{0}}), NULL, NULL, DURATION, NULL))) \
    X(epoll_wait, of_count(epoll_wait(empty_set, EVENT, 1, milliseconds)))                           \
    X(futex_for, of_errno(syscall(SYS_futex, &(int){0}, 128, 0, DURATION), ETIMEDOUT))               \
    X(futex_until, of_errno(syscall(SYS_futex, &(int){0}, 137, 0, DEADLINE(MONOTONIC), 0, -1), ETIMEDOUT)) \
    X(sem_timedwait, of_errno(sem_timedwait(empty(&(sem_t){{0}}), DEADLINE(REALTIME)), ETIMEDOUT))

#define OTHERS(X)                                                                                    \
    X(with_all_signals_blocked, of_count(with_all_signals_blocked()))                                \
    X(sigtimedwait, of_errno(sigtimedwait(ONLY(SIGUSR2), NULL, DURATION), EAGAIN))                   \
    X(usleep, of_count(usleep(milliseconds * 1000)))                                                 \
    X(mq_timedreceive, of_errno(on_message_queue(), ETIMEDOUT))                                      \
    X(cond_timedwait, of_error(pthread_cond_timedwait(CONDITION, LOCKED, DEADLINE(REALTIME))))       \
    X(monotonic_cond_timedwait, of_error(on_monotonic_condition()))                                  \
    X(mutex_timedlock, of_error(pthread_mutex_timedlock(&held, DEADLINE(REALTIME))))                 \
    X(timedrdlock, of_error(pthread_rwlock_timedrdlock(&held_for_writing, DEADLINE(REALTIME))))      \
    X(timedwrlock, of_error(pthread_rwlock_timedwrlock(&held_for_writing, DEADLINE(REALTIME))))      \
    X(timedjoin, of_error(pthread_timedjoin_np(new_idler(), NULL, DEADLINE(REALTIME))))              \
    X(cnd_timedwait, on_c11_condition() != thrd_timedout)                                            \
    X(mtx_timedlock, mtx_timedlock(&held_in_c11, DEADLINE(REALTIME)) != thrd_timedout)               \
    X(timerfd_in_epoll, on_timerfd_in_epoll())                                                       \
    X(timerfd_until_date,                                                                            \
      read(new_timerfd(CLOCK_REALTIME, TFD_TIMER_ABSTIME, DEADLINE(REALTIME)), &(uint64_t){0}, 8) != 8) \
    X(timer_for, on_posix_timer(SIGVTALRM, CLOCK_MONOTONIC, 0, DURATION))                            \
    X(timer_until_date, on_posix_timer(SIGPROF, CLOCK_REALTIME, TIMER_ABSTIME, DEADLINE(REALTIME)))  \
    X(setitimer, on_alarm())                                                                         \
    OF_GLIBC(X) OF_A_REAL_KERNEL(X)

#ifdef __GLIBC__
int __poll_chk(struct pollfd *files, nfds_t count, int timeout, size_t size);
int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask, size_t size);
#define OF_GLIBC(X)                                                                                  \
    X(poll_chk, of_count(__poll_chk(SILENT, milliseconds, sizeof(struct pollfd))))                   \
    X(ppoll_chk, of_count(__ppoll_chk(SILENT, DURATION, NULL, sizeof(struct pollfd))))               \
    X(cond_clockwait, of_error(pthread_cond_clockwait(CONDITION, LOCKED, CLOCK_MONOTONIC, DEADLINE(MONOTONIC)))) \
    X(mutex_clocklock, of_error(pthread_mutex_clocklock(&held, CLOCK_MONOTONIC, DEADLINE(MONOTONIC)))) \
    X(clockrdlock, of_error(pthread_rwlock_clockrdlock(&held_for_writing, CLOCK_MONOTONIC, DEADLINE(MONOTONIC)))) \
    X(clockwrlock, of_error(pthread_rwlock_clockwrlock(&held_for_writing, CLOCK_MONOTONIC, DEADLINE(MONOTONIC)))) \
    X(clockjoin, of_error(pthread_clockjoin_np(new_idler(), NULL, CLOCK_MONOTONIC, DEADLINE(MONOTONIC)))) \
    X(sem_clockwait, of_errno(sem_clockwait(empty(&(sem_t){{0}}), CLOCK_MONOTONIC, DEADLINE(MONOTONIC)), ETIMEDOUT))
#else
#define OF_GLIBC(X)
#endif

/* qemu-user does not have this call. */
#ifdef EMULATED
#define OF_A_REAL_KERNEL(X)
#elif defined(__GLIBC__)
#define OF_A_REAL_KERNEL(X) X(epoll_pwait2, of_count(epoll_pwait2(empty_set, EVENT, 1, DURATION, NULL)))
#else
#define OF_A_REAL_KERNEL(X) X(epoll_pwait2, of_count(syscall(441, empty_set, EVENT, 1, DURATION, NULL, 8)))
#endif

#define DEFINE(name, call) static int try_##name(void) { return call; }
INTERRUPTIBLE(DEFINE)
OTHERS(DEFINE)

#define LIST(name, call) {#name, try_##name},
#define COUNT(name, call) +1
static struct kind {
    const char *name;
    int (*try)(void);
    pthread_t thread;
    int error;
    long lasted;
} kinds[] = {INTERRUPTIBLE(LIST) OTHERS(LIST)};

static long microseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void *run(void *given) {
    struct kind *kind = given;
    long start = microseconds_now();
    kind->error = kind->try();
    kind->lasted = (microseconds_now() - start) / 1000;
    __atomic_add_fetch(&ended, 1, __ATOMIC_SEQ_CST);
    return NULL;
}

/* It calls functions that the library replaces, some for the first time. */
static void on_signal(int number) {
    int error = errno;
    (void)!write(-1, "", 0);
    poll(NULL, 0, 0);
    errno = error;
}

static long date_from(int (*read_clock)(clockid_t, struct timespec *)) {
    struct timespec now;
    read_clock(CLOCK_REALTIME, &now);
    return now.tv_sec;
}

static void print_clocks(void) {
    struct timeval day;
    struct timespec c11, raw;
    gettimeofday(&day, NULL);
    timespec_get(&c11, TIME_UTC);
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &raw);
    printf("%ld %ld %ld %ld %ld", (long)time(NULL), (long)day.tv_sec, (long)c11.tv_sec, (long)raw.tv_sec,
           date_from(dlsym(RTLD_NEXT, "clock_gettime")));
#ifdef __GLIBC__
    /* Java 8 and 11 find their clock in this way. */
    printf(" %ld", date_from(dlsym(dlopen("librt.so.1", RTLD_LAZY), "clock_gettime")));
#endif
    puts("");
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int number = 1; number < 32; number++) signal(number, SIG_DFL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    for (const int *each = (int[]){SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, 0}; *each; each++)
        sigprocmask(SIG_BLOCK, ONLY(*each), NULL);
    if (pipe(silent)) return 1;
    empty_set = epoll_create1(0);
    pthread_mutex_lock(&held);
    pthread_rwlock_wrlock(&held_for_writing);
    mtx_init(&held_in_c11, mtx_timed);
    mtx_lock(&held_in_c11);
    int started = 0;
    for (char order[80]; fgets(order, sizeof order, stdin);) {
        if (!strcmp(order, "clocks\n")) {
            print_clocks();
        } else if (!strcmp(order, "ended\n")) {
            printf("%d\n", __atomic_load_n(&ended, __ATOMIC_SEQ_CST));
        } else if (!strcmp(order, "signal\n")) {
            for (int index = 0; index < started; index++) pthread_kill(kinds[index].thread, SIGUSR1);
        } else if (!strcmp(order, "join\n")) {
            for (struct kind *kind = kinds; kind < kinds + started; kind++) {
                pthread_join(kind->thread, NULL);
                printf("%s:%d:%ld ", kind->name, kind->error, kind->lasted);
            }
            puts("");
        } else {
            milliseconds = 20 * 86400000L;
            int is_for_all = sscanf(order, "wait %ld", &milliseconds) == 1;
            started = is_for_all ? sizeof kinds / sizeof *kinds : 0 INTERRUPTIBLE(COUNT);
            ended = 0;
            for (int index = 0; index < started; index++)
                pthread_create(&kinds[index].thread, NULL, run, &kinds[index]);
            printf("%d\n", started);
        }
    }
}
