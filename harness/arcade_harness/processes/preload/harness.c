/* Finds the harness that started this process, and asks it questions.

   Each command has a copy of this library in the run's folder. The copy's path tells where the
   clock's file and the harness's socket are, and its name tells the harness who is asking. */
#include "shared.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#define MOST_WORDS 8
/* `process_clock.py` gives this ending to the copy of a program that keeps real time. */
#define REAL_TIME_ENDING ".real.so"

static const struct control no_offsets;
const volatile struct control *control = &no_offsets;
const volatile int64_t *crash_port = &no_offsets.crash_port;
char run_folder[PATH_MAX], library_path[PATH_MAX];
static char own_name[NAME_MAX];
static struct sockaddr_un harness = {.sun_family = AF_UNIX};

/* Bun opens files with system calls of its own, which this library never sees. */
bool is_bun(void) {
    char path[PATH_MAX] = "";
    SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
    const char *name = strrchr(path, '/');
    if (name && (!strcmp(name, "/bun") || !strcmp(name, "/bun.exe"))) return true;
#ifdef __GLIBC__
    /* `bun build --compile` gives it another name. */
    if (dlvsym(RTLD_DEFAULT, "napi_create_object", "BUN_1.2")) return true;
    dlerror();
#endif
    return false;
}

__attribute__((constructor)) static void join_run(void) {
    int error = errno;
    Dl_info library;
    const char *name = dladdr(&harness, &library) ? strrchr(library.dli_fname, '/') : NULL;
    if (!name++) return;
    int length = name - library.dli_fname;
    char path[PATH_MAX];
    snprintf(library_path, sizeof library_path, "%s", library.dli_fname);
    snprintf(own_name, sizeof own_name, "%s", name);
    snprintf(harness.sun_path, sizeof harness.sun_path, "%.*sguard", length, library.dli_fname);
    snprintf(run_folder, sizeof run_folder, "%.*s", length, library.dli_fname);
    snprintf(path, sizeof path, "%.*sclock", length, library.dli_fname);
    int file = SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    const struct control *mapped = mmap(NULL, sizeof *control, PROT_READ, MAP_SHARED, file, 0);
    if (mapped != MAP_FAILED) crash_port = &mapped->crash_port;
    if (mapped != MAP_FAILED && !strstr(name, REAL_TIME_ENDING)) control = mapped;
    SYSCALL(close, file);
    /* This is the status of a command that cannot be executed. */
    if (is_bun() && ASK("bun").error) _exit(126);
    errno = error;
}

#define UNTIL_UNINTERRUPTED(call)                         \
    ({                                                    \
        long result;                                      \
        while ((result = (call)) < 0 && errno == EINTR) { \
        }                                                 \
        result;                                           \
    })

/* It makes only system calls, so it is safe in any thread, after a fork and in a signal handler. */
struct answer ask(int *open_line, const char *const words[]) {
    struct iovec parts[MOST_WORDS] = {{own_name, strlen(own_name) + 1}};
    struct msghdr question = {.msg_iov = parts, .msg_iovlen = 1};
    for (; *words; words++)
        parts[question.msg_iovlen++] = (struct iovec){(void *)*words, strlen(*words) + 1};
    int error = errno;
    /* With no answer nothing is allowed, since nobody has looked at what it would reach. */
    struct answer answer = {.error = EACCES};
    int line = SYSCALL(socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (line < 0) return (struct answer){.error = errno};
    if (UNTIL_UNINTERRUPTED(SYSCALL(connect, line, &harness, sizeof harness)) == 0 &&
        UNTIL_UNINTERRUPTED(SYSCALL(sendmsg, line, &question, MSG_NOSIGNAL)) > 0)
        UNTIL_UNINTERRUPTED(SYSCALL(read, line, &answer, sizeof answer));
    /* The call must get the lowest free descriptor, as it would without us. */
    if (open_line && !answer.error) {
        *open_line = SYSCALL(fcntl, line, F_DUPFD_CLOEXEC, line);
        if (*open_line < 0) answer.error = EMFILE;
    }
    SYSCALL(close, line);
    errno = error;
    return answer;
}

void hang_up(int line) {
    if (line < 0) return;
    /* Another thread may have forked meanwhile, and its child has the line too. */
    SYSCALL(shutdown, line, SHUT_RDWR);
    SYSCALL(close, line);
}
