/* Makes the timers that the kernel runs feel a jump: timerfds, POSIX timers and the alarm.

   Whichever thread a jump wakes sets them all earlier. The process also says in the list of
   sleepers that it has timers, so that the harness can tell when there is no such thread. */
#include "waking.h"

#include <stdlib.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define MOST_TIMERS 1024
#define REAL_OF_TIMERS(name) REAL_OF_VERSION(name, "GLIBC_2.3.3")

enum timer_kind { DESCRIPTOR, POSIX, ALARM };

struct timer {
    enum timer_kind kind;
    intptr_t id;
    /* The clock that a POSIX timer was made with. */
    clockid_t own_clock;
    bool is_armed;
    /* The clock whose jumps it follows, and that clock's offset when the kernel was last told. */
    clockid_t clock;
    int64_t offset;
};

static struct timer timers[MOST_TIMERS];
static int count;
static struct entry listed;
/* Both are numbers of processes, so that the child of a fork knows what is only inherited. */
static int owner, lock_holder;

bool has_timers(void) { return listed.place && owner == SYSCALL(getpid, 0); }

/* No handler can run in a thread that holds this, since the thread has blocked all signals. */
static void lock(void) {
    int process = SYSCALL(getpid, 0);
    while (__atomic_exchange_n(&lock_holder, process, __ATOMIC_ACQUIRE) == process)
        SYSCALL(sched_yield, 0);
    if (owner != process) owner = process, count = 0, listed = (struct entry){NULL, 0};
}

/* Also drops the timers that need no more following, and brings the list of sleepers up to date. */
static void unlock(void) {
    bool is_any_armed = false;
    for (int index = count - 1; index >= 0; index--) {
        is_any_armed |= timers[index].is_armed;
        if (!timers[index].is_armed && timers[index].kind != POSIX) timers[index] = timers[--count];
    }
    if (is_any_armed && !listed.place) listed = add_entry(HAS_TIMERS);
    if (!is_any_armed) remove_entry(listed), listed = (struct entry){NULL, 0};
    __atomic_store_n(&lock_holder, 0, __ATOMIC_RELEASE);
}

#define WHILE_LOCKED(work)                                       \
    ({                                                           \
        signal_bits mask = change_mask(SIG_BLOCK, ALL_SIGNALS);  \
        lock();                                                  \
        int result = (work);                                     \
        unlock();                                                \
        change_mask(SIG_SETMASK, mask);                          \
        result;                                                  \
    })

static struct timer *find(enum timer_kind kind, intptr_t id) {
    for (int index = 0; index < count; index++)
        if (timers[index].kind == kind && timers[index].id == id) return &timers[index];
    return NULL;
}

static struct timer *find_or_add(enum timer_kind kind, intptr_t id) {
    static int overflowed_in;
    struct timer *timer = find(kind, id);
    if (!timer && count < MOST_TIMERS) *(timer = &timers[count++]) = (struct timer){kind, id};
    if (!timer && overflowed_in != owner) overflowed_in = owner, add_entry(HAS_TOO_MANY_TIMERS);
    return timer;
}

static struct timespec from_timeval(struct timeval time) {
    return (struct timespec){time.tv_sec, time.tv_usec * 1000};
}

static struct timeval rounded_up_timeval(struct timespec time) {
    time = to_timespec(to_nanoseconds(&time) + 999);
    return (struct timeval){time.tv_sec, time.tv_nsec / 1000};
}

static int read_from_kernel(const struct timer *timer, struct itimerspec *setting) {
    if (timer->kind == DESCRIPTOR) return SYSCALL(timerfd_gettime, timer->id, setting);
    if (timer->kind == POSIX) return REAL_OF_TIMERS(timer_gettime)((timer_t)timer->id, setting);
    struct itimerval alarm = {{0, 0}, {0, 0}};
    int result = SYSCALL(getitimer, ITIMER_REAL, &alarm);
    *setting = (struct itimerspec){from_timeval(alarm.it_interval), from_timeval(alarm.it_value)};
    return result;
}

static int tell_kernel(const struct timer *timer, int flags, const struct itimerspec *setting,
                       struct itimerspec *old) {
    if (timer->kind == DESCRIPTOR) return SYSCALL(timerfd_settime, timer->id, flags, setting, old);
    if (timer->kind == POSIX) return REAL_OF_TIMERS(timer_settime)((timer_t)timer->id, flags, setting, old);
    struct itimerval alarm = {rounded_up_timeval(setting->it_interval), rounded_up_timeval(setting->it_value)};
    return SYSCALL(setitimer, ITIMER_REAL, &alarm, NULL);
}

/* A time of 0 would disarm the timer. */
static struct timespec earlier_by(const struct timespec *time, int64_t nanoseconds) {
    int64_t rest = to_nanoseconds(time) - nanoseconds;
    return to_timespec(rest > 0 ? rest : 1);
}

static void catch_up(struct timer *timer) {
    int64_t jumped = offset_of(timer->clock) - timer->offset;
    if (!timer->is_armed || !jumped) return;
    struct itimerspec setting;
    timer->offset += jumped;
    if (read_from_kernel(timer, &setting)) setting = (struct itimerspec){{0, 0}, {0, 0}};
    if (!to_nanoseconds(&setting.it_value)) {
        /* An alarm that repeats starts again only when its signal has been taken. */
        timer->is_armed = to_nanoseconds(&setting.it_interval);
        return;
    }
    setting.it_value = earlier_by(&setting.it_value, jumped);
    tell_kernel(timer, 0, &setting, NULL);
}

void catch_up_timers(void) {
    if (!has_timers()) return;
    lock();
    for (int index = 0; index < count; index++) catch_up(&timers[index]);
    unlock();
}

static void note_setting(struct timer *timer, clockid_t clock, int64_t offset, bool is_armed) {
    if (timer) timer->clock = clock, timer->offset = offset, timer->is_armed = is_armed;
}

/* `clock` is the one on which the setting counts, if `flags` make it a deadline. */
static int set(struct timer key, clockid_t clock, int flags, const struct itimerspec *setting,
               struct itimerspec *old) {
    struct itimerspec real = *setting;
    bool is_armed = to_nanoseconds(&setting->it_value), is_deadline = flags & TIMER_ABSTIME;
    if (!is_deadline) clock = CLOCK_MONOTONIC;
    int64_t offset = offset_of(clock);
    if (is_armed && is_deadline) real.it_value = earlier_by(&setting->it_value, offset);
    int result = tell_kernel(&key, flags, &real, old);
    if (result == 0) note_setting(find_or_add(key.kind, key.id), clock, offset, is_armed);
    return result;
}

int timerfd_settime(int descriptor, int flags, const struct itimerspec *setting, struct itimerspec *old) {
    if (!setting || !is_valid(&setting->it_value))
        return SYSCALL(timerfd_settime, descriptor, flags, setting, old);
    /* A descriptor does not tell its clock, so take the one whose time is nearer. */
    int64_t time = to_nanoseconds(&setting->it_value);
    bool on_wall = llabs(time - shifted_now(CLOCK_REALTIME)) < llabs(time - shifted_now(CLOCK_MONOTONIC));
    return WHILE_LOCKED(set((struct timer){DESCRIPTOR, descriptor},
                            on_wall ? CLOCK_REALTIME : CLOCK_MONOTONIC, flags, setting, old));
}

static int add_posix(timer_t id, clockid_t clock) {
    struct timer *timer = find_or_add(POSIX, (intptr_t)id);
    if (timer) timer->own_clock = clock;
    return 0;
}

int timer_create(clockid_t clock, struct sigevent *event, timer_t *id) {
    int failure = REAL_OF_TIMERS(timer_create)(clock, event, id);
    return failure || !is_shifted(clock) ? failure : WHILE_LOCKED(add_posix(*id, clock));
}

static int set_posix(timer_t id, int flags, const struct itimerspec *setting, struct itimerspec *old) {
    struct timer *timer = find(POSIX, (intptr_t)id);
    if (!timer || !setting || !is_valid(&setting->it_value))
        return REAL_OF_TIMERS(timer_settime)(id, flags, setting, old);
    return set(*timer, timer->own_clock, flags, setting, old);
}

int timer_settime(timer_t id, int flags, const struct itimerspec *setting, struct itimerspec *old) {
    return WHILE_LOCKED(set_posix(id, flags, setting, old));
}

static int forget_posix(timer_t id) {
    struct timer *timer = find(POSIX, (intptr_t)id);
    if (timer) *timer = timers[--count];
    return 0;
}

int timer_delete(timer_t id) {
    WHILE_LOCKED(forget_posix(id));
    return REAL_OF_TIMERS(timer_delete)(id);
}

static int set_alarm(const struct itimerval *setting, struct itimerval *old) {
    int result = SYSCALL(setitimer, ITIMER_REAL, setting, old);
    bool is_armed = result == 0 && setting && timerisset(&setting->it_value);
    if (result == 0) note_setting(find_or_add(ALARM, 0), CLOCK_MONOTONIC, offset_of(CLOCK_MONOTONIC), is_armed);
    return result;
}

static int setitimer_on_clock(int which, const struct itimerval *setting, struct itimerval *old) {
    if (which != ITIMER_REAL) return SYSCALL(setitimer, which, setting, old);
    return WHILE_LOCKED(set_alarm(setting, old));
}
REPLACES(setitimer, setitimer_on_clock);

unsigned alarm(unsigned seconds) {
    struct itimerval old = {{0, 0}, {0, 0}};
    setitimer_on_clock(ITIMER_REAL, &(struct itimerval){.it_value = {seconds, 0}}, &old);
    return old.it_value.tv_sec + (old.it_value.tv_usec > 0);
}
