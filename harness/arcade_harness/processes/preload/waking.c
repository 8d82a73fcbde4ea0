/* Lets a jump of the clock reach the threads that wait.

   The kernel keeps real time, so a deadline loses its offset on the way there, and is wrong after
   the next jump. A waiting thread therefore lists itself in a file that the harness has mapped too.
   After a jump the harness sends each listed thread a signal, and the thread waits again for what
   is left. The program never sees that signal, and nothing runs between jumps. */
#include "waking.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

/* `sleepers.py` has the same number. */
#define MOST_ENTRIES 8192

static uint64_t *entries;
__thread struct wait this_wait;

signal_bits change_mask(int how, signal_bits signals) {
    signal_bits before = 0;
    SYSCALL(rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

static bool replace(uint64_t *place, uint64_t old, uint64_t new) {
    return __atomic_compare_exchange_n(place, &old, new, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* If the list is full, the harness finds a waiting thread that is not in it, and says so. */
struct entry add_entry(enum entry_kind kind) {
    uint64_t thread = SYSCALL(gettid, 0), value = SYSCALL(getpid, 0) << 32 | thread << 3 | kind;
    for (int tried = 0; entries && tried < MOST_ENTRIES; tried++) {
        uint64_t *place = &entries[(thread + tried) % MOST_ENTRIES];
        if (replace(place, 0, value)) return (struct entry){place, value};
    }
    return (struct entry){NULL, 0};
}

void remove_entry(struct entry entry) {
    if (entry.place) replace(entry.place, entry.value, 0);
}

int64_t after(int64_t duration) {
    int64_t deadline;
    bool overflows = __builtin_add_overflow(shifted_now(CLOCK_MONOTONIC), duration, &deadline);
    return overflows ? FOR_EVER : deadline;
}

bool is_valid(const struct timespec *time) {
    return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < SECOND;
}

static int64_t real_deadline(void) {
    int64_t offset = offset_of(this_wait.clock), deadline;
    if (this_wait.is_read) {
        offset = control->read_offset;
        if (offset < this_wait.offset_at_start) offset = this_wait.offset_at_start;
    }
    return __builtin_sub_overflow(this_wait.deadline, offset, &deadline) ? FOR_EVER : deadline;
}

int64_t time_left(void) {
    int64_t deadline = real_deadline(), now = real_now(this_wait.clock);
    return deadline > now ? deadline - now : 0;
}

static void follow_jump(void) {
    this_wait.real_end = to_timespec(real_deadline());
    catch_up_timers();
}

struct wait begin_wait(clockid_t clock, int64_t deadline, bool is_read) {
    int error = errno;
    signal_bits mask = change_mask(SIG_BLOCK, ALL_SIGNALS);
    struct wait outer = this_wait;
    this_wait = (struct wait){clock, deadline, is_read, offset_of(clock), .mask = mask};
    this_wait.entry = add_entry(is_read ? IN_READ : IN_WAIT);
    /* The offset is read after the thread is listed, so that no jump falls between the two. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    follow_jump();
    errno = error;
    return outer;
}

/* The signal stays blocked. One that comes too late then interrupts nothing, and kills no program
   that this one is about to become. */
void end_wait(const struct wait *outer) {
    int error = errno;
    change_mask(SIG_BLOCK, BIT_OF(WAKE));
    signal_bits mask = this_wait.mask;
    remove_entry(this_wait.entry);
    this_wait = *outer;
    if (this_wait.entry.place) this_wait.real_end = to_timespec(real_deadline());
    change_mask(SIG_SETMASK, mask | BIT_OF(WAKE));
    errno = error;
}

bool was_only_woken(void) {
    return __atomic_exchange_n(&this_wait.was_only_woken, false, __ATOMIC_SEQ_CST);
}

/* A signal of the program's may come together with ours, and then has to interrupt the wait. */
static bool is_only_signal(const ucontext_t *interrupted) {
    signal_bits mask, pending = 0;
    memcpy(&mask, &interrupted->uc_sigmask, sizeof mask);
    /* A call that takes a mask shows its first handler the one from outside, which blocks all. */
    if (mask & BIT_OF(WAKE)) return true;
    /* If another handler has begun, it has blocked its own signal. */
    SYSCALL(rt_sigpending, &pending, sizeof pending);
    return mask == (this_wait.mask & ~BIT_OF(WAKE)) && !(pending & ~mask & ~BIT_OF(WAKE));
}

#ifdef __x86_64__
/* qemu-user 7 starts a handler on a stack that is not aligned. */
__attribute__((force_align_arg_pointer))
#endif
static void on_wake(int number, siginfo_t *details, void *interrupted) {
    int error = errno;
    this_wait.was_only_woken = is_only_signal(interrupted);
    follow_jump();
    errno = error;
}

/* Some programs reset every signal as they start, and ours would then kill them. */
int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (number != WAKE || !entries) return REAL(sigaction)(number, action, old);
    if (old) *old = (struct sigaction){.sa_handler = SIG_DFL};
    return 0;
}

static sighandler_t keeping_signal(int number, sighandler_t handler) {
    return number == WAKE && entries ? SIG_DFL : REAL(signal)(number, handler);
}
REPLACES(signal, keeping_signal);

/* The list has the path of this copy of the library, with another ending. */
__attribute__((constructor)) static void open_list(void) {
    int error = errno;
    Dl_info library;
    if (!dladdr(&entries, &library)) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.sleepers", library.dli_fname);
    int file = SYSCALL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    void *mapped = mmap(NULL, MOST_ENTRIES * sizeof *entries, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    struct sigaction action = {.sa_sigaction = on_wake, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    if (mapped != MAP_FAILED && REAL(sigaction)(WAKE, &action, NULL) == 0) entries = mapped;
    /* Bun's event loops wait past the C library, so the harness has to find them itself. */
    if (is_bun()) add_entry(IS_BUN);
    SYSCALL(close, file);
    errno = error;
}
