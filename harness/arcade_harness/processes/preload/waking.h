/* What the waits and the timers need to be reached by a jump. `waking.c` tells how that works. */
#include "shared.h"

#include <signal.h>

#pragma GCC visibility push(hidden)

/* Linux never sends this signal. `sleepers.py` has the same one. */
#define WAKE SIGSTKFLT
#define FOR_EVER INT64_MAX

/* A set of signals, as the kernel takes it. */
typedef uint64_t signal_bits;
#define BIT_OF(signal) (1ULL << ((signal) - 1))
/* The C libraries keep the signals 32 to 34 for themselves, and may hang if those are blocked. */
#define ALL_SIGNALS (~(BIT_OF(32) | BIT_OF(33) | BIT_OF(34)))

/* Returns the mask that the thread had before. */
signal_bits change_mask(int how, signal_bits signals);

/* What an entry in the list of sleepers stands for. `sleepers.py` has the same numbers. */
enum entry_kind { IN_WAIT, IN_READ, HAS_TIMERS, HAS_TOO_MANY_TIMERS, IS_BUN };

struct entry {
    uint64_t *place;
    uint64_t value;
};
struct entry add_entry(enum entry_kind kind);
void remove_entry(struct entry entry);

struct wait {
    clockid_t clock;
    int64_t deadline;
    bool is_read;
    int64_t offset_at_start;
    /* The deadline on the kernel's clock. Each jump writes it anew. */
    struct timespec real_end;
    /* The thread's own mask, from before the wait. */
    signal_bits mask;
    bool was_only_woken;
    struct entry entry;
};

/* It is not on the stack, since a signal handler may leave a wait with `longjmp`. */
extern __thread struct wait this_wait __attribute__((tls_model("initial-exec")));

/* Blocks all signals and lists the thread. A signal handler may wait in the middle of another
   wait, so this returns the outer one, for `end_wait` to put back. */
struct wait begin_wait(clockid_t clock, int64_t deadline, bool is_read);
void end_wait(const struct wait *outer);

/* How long the kernel has to wait from now. */
int64_t time_left(void);
/* Whether the last call was interrupted by a jump and by nothing else. Asking resets that. */
bool was_only_woken(void);

/* The time on the monotonic clock at which a duration ends. */
int64_t after(int64_t duration);
/* A time that is missing or malformed is left to the C library. */
bool is_valid(const struct timespec *time);

bool has_timers(void);
/* Sets the kernel's timers earlier by what the clock has jumped. Signals have to be blocked. */
void catch_up_timers(void);

/* For a program that calls `syscall`. */
long wait_on_futex(const long arguments[]);

#pragma GCC visibility pop
