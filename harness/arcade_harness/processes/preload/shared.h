/* What the parts of the preloaded library share. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>

#pragma GCC visibility push(hidden)

/* The file that the harness writes in place. `process_clock.py` has the same layout. */
struct control {
    int64_t wall_offset;
    int64_t monotonic_offset;
    /* If not 0, a process dies as soon as it has sent a 2xx from this port. */
    int64_t crash_port;
    /* How much of the monotonic offset the timeouts of reads have felt. */
    int64_t read_offset;
};

/* Both point at zeros until the file is mapped. On real time, the first does so for good. */
extern const volatile struct control *control;
extern const volatile int64_t *crash_port;

#define SECOND 1000000000LL

/* The clocks that count processor time are not. */
bool is_shifted(clockid_t clock);
int64_t offset_of(clockid_t clock);
int64_t real_now(clockid_t clock);
int64_t shifted_now(clockid_t clock);
int64_t to_nanoseconds(const struct timespec *time);
struct timespec to_timespec(int64_t nanoseconds);
long raw_syscall(long number, long a, long b, long c, long d, long e, long f);

#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(name, a, b, c, d, e, ...) \
    raw_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), 0)

/* The harness's reply to a question. `guard/questions.py` has the same layout. */
struct answer {
    /* If not 0, the call fails with this error. */
    int32_t error;
    /* Where to connect instead: a port on loopback, or the path of a Unix socket. */
    int32_t relay_port;
    char relay_path[108];
};

/* The folder of the run, with a slash at its end. It is empty until the library has started. */
extern char run_folder[];
extern char library_path[];

bool is_bun(void);

/* For a datagram, which may have an address of its own. If it may not go, `errno` is set. */
bool may_send(int socket, int flags, const void *address, unsigned size);

/* Sends the harness some words, and waits for its answer. With `line`, the connection stays open
   until `hang_up`, by which the harness learns that the call has been made. */
struct answer ask(int *line, const char *const words[]);
void hang_up(int line);
#define ASK(...) ask(NULL, (const char *const[]){__VA_ARGS__, NULL})

/* A permission is one of these, or else the line on which it was given. */
enum { REFUSED_CALL = -2, NOT_ASKED = -1 };
int may_create(int folder, const char *path);

/* Makes a call if it is permitted, with no trace in `errno` of the look at its file. */
#define IF_ALLOWED(permission, call, failure)                                          \
    ({                                                                                 \
        int error = errno, line = (permission);                                        \
        __typeof__(call) result = line == REFUSED_CALL ? failure : (errno = error, call); \
        hang_up(line);                                                                 \
        result;                                                                        \
    })

/* Writes a file's absolute path, with no symbolic link in it. Returns whether there is one. */
bool resolve(const char *path, char resolved[PATH_MAX]);

/* For a call of `syscall` that changes a file: the permission. Without one, `errno` is set. */
int may_make_syscall(long number, const long arguments[]);

/* A function of the C library that we replace. `lookup.c` finds them all as the library starts. */
struct real_function {
    const char *name;
    /* On x86-64, glibc also has an obsolete function of some names, which `dlsym` may give. */
    const char *version;
    void *address;
};
void *find_real(struct real_function *function);

/* For a sleep. Returns whether it was one of SQLite's busy handler, and has been dealt with. */
bool replaces_sqlite_pause(const struct timespec *duration);

#pragma GCC visibility pop

/* Gives a function of ours the name of one in the C library. The headers declare some of those in
   ways that differ from system to system, or under another name for large files. */
#define REPLACES(name, ours) extern __typeof__(ours) replaced_##name __asm__(#name) __attribute__((alias(#ours)))

/* For a call that may block. Only in the C library's own function can a thread be cancelled, but
   until this library has started, `dlsym` is not safe. */
#define CANCELLABLE(name, ...) (run_folder[0] ? REAL(name)(__VA_ARGS__) : SYSCALL(name, __VA_ARGS__))

/* The C library's own function of a name that we replace. */
#define REAL(name) REAL_OF_VERSION(name, NULL)
#define REAL_OF_VERSION(name, version)                                                    \
    ({                                                                                    \
        static struct real_function function                                              \
            __attribute__((used, section("real_functions"), aligned(8))) = {#name, version}; \
        (__typeof__(name) *)(function.address ? function.address : find_real(&function)); \
    })
