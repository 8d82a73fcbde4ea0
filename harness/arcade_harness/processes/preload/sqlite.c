/* Asks the harness before SQLite takes a file's write lock, and tells it when the lock is dropped.

   Every build of SQLite locks the same bytes, so this also sees one that is linked statically. */
#include "shared.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>

/* With a rollback journal the lock is in the database, and in WAL mode it is in the -shm file. */
enum { PENDING_BYTE = 0x40000000, RESERVED_BYTE, WAL_WRITE_BYTE = 120 };
/* Each of those files has a number that every commit changes, at these offsets. */
enum { COMMITS_IN_DATABASE = 24, COMMITS_IN_SHM = 8 };
enum { SHM_VERSION = 3007000 };
/* SQLite's busy handler pauses for at most 100 ms at a time, and adds its pauses up. This many
   use up a timeout of 1000 s. */
enum { MOST_REFUSALS = 10000 };
enum { MOST_LOCKS = 1024 };

/* One thread may begin a transaction and another end it, so these belong to the process. */
static struct held_lock {
    int descriptor, taker;
    uint32_t commits;
} held_locks[MOST_LOCKS];

/* What this thread was last told. A pause that follows a refusal is the busy handler's. */
static __thread enum { FREE, REFUSED, TRYING_AGAIN, MAKING_WAY } state;
static __thread int refusals, refused_descriptor;
static __thread long waits_when_refused;

static long waits_of_thread(void) {
    struct rusage usage = {0};
    SYSCALL(getrusage, RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static uint32_t number_at(int descriptor, off_t offset) {
    uint32_t number = 0;
    SYSCALL(pread64, descriptor, &number, sizeof number, offset);
    return number;
}

static int ask_about(const char *event, int descriptor, int taker) {
    char link[48], path[PATH_MAX], thread[16];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", descriptor);
    snprintf(thread, sizeof thread, "%d", taker);
    return resolve(link, path) ? ASK("sqlite", event, path, thread).error : 0;
}

/* `sqlite_steps.py` gives these answers. */
static bool obey(int answer, int descriptor) {
    state = answer == EAGAIN ? REFUSED : answer == EINPROGRESS ? MAKING_WAY : FREE;
    refusals = 0;
    refused_descriptor = descriptor;
    if (state == REFUSED) waits_when_refused = waits_of_thread();
    return state == FREE;
}

static bool may_lock(int descriptor, int taker) {
    /* A thread that has really waited since has left the busy handler, and may have a new request. */
    bool has_waited = state != FREE && state != MAKING_WAY && waits_of_thread() != waits_when_refused;
    if (state == TRYING_AGAIN && !has_waited && descriptor == refused_descriptor && ++refusals < MOST_REFUSALS)
        return state = REFUSED, false;
    /* A busy handler of the app's own, as Rails has, waits in a way that we do not see. */
    has_waited &= state == TRYING_AGAIN || !refusals;
    return obey(ask_about(has_waited ? "lock again" : "lock", descriptor, taker), descriptor);
}

bool replaces_sqlite_pause(const struct timespec *duration) {
    if ((state != REFUSED && state != MAKING_WAY) || !duration) return false;
    /* A build without `usleep` pauses for whole seconds. */
    int64_t length = to_nanoseconds(duration);
    if (length > SECOND / 10 && length != SECOND) return state = FREE, false;
    /* Here the thread holds none of SQLite's locks, so others can pass it while it waits. */
    if (state == MAKING_WAY)
        obey(ask_about("pause", refused_descriptor, SYSCALL(gettid, 0)), refused_descriptor);
    if (state == REFUSED) state = TRYING_AGAIN;
    return true;
}

static int asking_fcntl(int descriptor, int command, void *argument) {
    const struct flock *lock = argument;
    if ((command != F_SETLK && command != F_SETLKW) || !run_folder[0] || descriptor < 0 || !lock)
        return SYSCALL(fcntl, descriptor, command, argument);
    int error = errno;
    struct held_lock *held = &held_locks[descriptor % MOST_LOCKS];
    bool is_wal = lock->l_start == WAL_WRITE_BYTE && lock->l_len == 1;
    off_t commits_at = is_wal ? COMMITS_IN_SHM : COMMITS_IN_DATABASE;
    /* The first connection takes the lock to fill in an empty -shm file. That is no transaction. */
    bool takes = lock->l_type == F_WRLCK && (is_wal ? number_at(descriptor, 0) == SHM_VERSION
                                                    : lock->l_start == RESERVED_BYTE && lock->l_len == 1);
    bool drops = lock->l_type == F_UNLCK && (is_wal || (lock->l_start == PENDING_BYTE && lock->l_len == 2));
    int taker = takes ? SYSCALL(gettid, 0) : 0;
    if (takes && !may_lock(descriptor, taker)) return errno = EAGAIN, -1;
    if (drops && held->taker && held->descriptor == descriptor) {
        /* This comes first, so that nobody can act on a commit before the harness knows of it. */
        bool has_changed = number_at(descriptor, commits_at) != held->commits;
        ask_about(has_changed ? "changed" : "unchanged", descriptor, held->taker);
        held->taker = 0;
    }
    errno = error;
    int result = REAL(fcntl)(descriptor, command, argument);
    if (takes && result == 0) *held = (struct held_lock){descriptor, taker, number_at(descriptor, commits_at)};
    return result;
}
/* The last argument is a variable one, which on our processors is passed as a fixed one would be. */
REPLACES(fcntl, asking_fcntl);
REPLACES(fcntl64, asking_fcntl);
