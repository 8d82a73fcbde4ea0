/* Asks the harness before a process creates, changes or deletes a file outside the run's folder.

   The calls then go straight to the kernel, since `dlsym` is not safe everywhere that they are. */
#include "shared.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* These numbers are the same on every processor, but older headers lack them. */
enum { IO_URING_SETUP = 425, OPENAT2 = 437 };
enum { EXCHANGE = 2 };

struct file {
    char path[PATH_MAX];
    /* "new" if nothing has the path yet, or else "old". */
    const char *age;
    struct stat status;
};

static bool path_of(int descriptor, char path[PATH_MAX]) {
    char link[40] = "/proc/thread-self/fd/", *end = link + strlen(link);
    for (int rest = descriptor / 10; rest; rest /= 10) end++;
    do *end-- = '0' + descriptor % 10;
    while (descriptor /= 10);
    long length = SYSCALL(readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = 0;
    return length > 0;
}

/* Lets the kernel find a path, as the call itself would. If this fails, `errno` says why. */
static bool find_existing(int folder, const char *path, int flags, struct file *file) {
    int descriptor = SYSCALL(openat, folder, path, O_PATH | O_CLOEXEC | flags);
    if (descriptor < 0) return false;
    file->age = "old";
    bool is_found = fstat(descriptor, &file->status) == 0 && path_of(descriptor, file->path);
    SYSCALL(close, descriptor);
    return is_found;
}

/* The same, for a path whose last part need not exist. */
static bool find(int folder, const char *path, int flags, struct file *file) {
    if (find_existing(folder, path, flags, file)) return true;
    if (errno != ENOENT || !path[0]) return false;
    char parent[PATH_MAX];
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/') end--;
    size_t start = end;
    while (start && path[start - 1] != '/') start--;
    memcpy(parent, path, start);
    parent[start] = 0;
    if (!find_existing(folder, start ? parent : ".", 0, file)) return false;
    size_t length = strcmp(file->path, "/") ? strlen(file->path) : 0;
    if (length + 1 + end - start >= PATH_MAX) return errno = ENAMETOOLONG, false;
    file->path[length++] = '/';
    memcpy(file->path + length, path + start, end - start);
    file->path[length + end - start] = 0;
    file->age = "new";
    file->status = (struct stat){.st_mode = S_IFREG};
    return true;
}

bool resolve(const char *path, char resolved[PATH_MAX]) {
    struct file file;
    return find_existing(AT_FDCWD, path, 0, &file) && strcpy(resolved, file.path);
}

static bool is_new(const struct file *file) { return !strcmp(file->age, "new"); }

static bool may_hold_users_data(const struct file *file) {
    mode_t mode = file->status.st_mode;
    /* A second link may be the name of a file elsewhere. */
    bool has_other_name = S_ISREG(mode) && file->status.st_nlink > 1;
    bool is_in_run = !strncmp(file->path, run_folder, strlen(run_folder)) && !has_other_name;
    bool is_nameless = !is_new(file) && !file->status.st_nlink;
    return !is_in_run && !is_nameless && (S_ISREG(mode) || S_ISDIR(mode) || S_ISLNK(mode));
}

static bool is_allowed(struct answer answer) {
    if (answer.error) errno = answer.error;
    return !answer.error;
}

static bool may_open(int folder, const char *path, int flags) {
    bool changes = (flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC;
    if (!run_folder[0] || flags & O_PATH || !(changes || flags & O_CREAT)) return true;
    struct file file;
    if (!find(folder, path, flags & O_NOFOLLOW, &file)) return false;
    bool does_nothing = is_new(&file) ? !(flags & O_CREAT)
                                      : !changes || (flags & O_CREAT && flags & O_EXCL);
    if (does_nothing || !S_ISREG(file.status.st_mode) || !may_hold_users_data(&file)) return true;
    const char *action = flags & O_APPEND && !(flags & O_TRUNC) ? "append"
                         : (flags & O_ACCMODE) == O_RDWR        ? "update"
                                                                : "write";
    return is_allowed(ASK("file", action, file.path, file.age));
}

static bool may_delete(int folder, const char *path) {
    struct file file;
    if (!run_folder[0]) return true;
    if (!find_existing(folder, path, O_NOFOLLOW, &file)) return false;
    return !may_hold_users_data(&file) || is_allowed(ASK("file", "delete", file.path, file.age));
}

static bool may_create(int folder, const char *path) {
    struct file file;
    if (!run_folder[0]) return true;
    if (!find(folder, path, O_NOFOLLOW, &file)) return false;
    return !is_new(&file) || !may_hold_users_data(&file) ||
           is_allowed(ASK("file", "create", file.path, "new"));
}

/* For a call that gives a file another name: "move", "exchange" or "link". */
static bool may_name(const char *action, int folder, const char *path, int new_folder,
                     const char *new_path) {
    struct file from, to;
    if (!run_folder[0]) return true;
    if (!find_existing(folder, path, O_NOFOLLOW, &from) || !find(new_folder, new_path, O_NOFOLLOW, &to))
        return false;
    return !(may_hold_users_data(&from) || (may_hold_users_data(&to) && !S_ISSOCK(from.status.st_mode))) ||
           is_allowed(ASK(action, from.path, to.path, to.age));
}

static bool may_rename(int folder, const char *path, int new_folder, const char *new_path, int flags) {
    return may_name(flags & EXCHANGE ? "exchange" : "move", folder, path, new_folder, new_path);
}

bool may_make_syscall(long number, const long arguments[]) {
    const char *path = (const char *)arguments[1];
    switch (number) {
    case IO_URING_SETUP:
    case OPENAT2:
        /* These would change files unseen. Every program can do without them, as old kernels do. */
        return errno = ENOSYS, false;
    case SYS_openat:
        return may_open(arguments[0], path, arguments[2]);
    case SYS_unlinkat:
        return may_delete(arguments[0], path);
    case SYS_renameat2:
        return may_rename(arguments[0], path, arguments[2], (const char *)arguments[3], arguments[4]);
    default:
        return true;
    }
}

/* Makes a call if it may be made, with no trace in `errno` of the look at its file. */
#define IF_ALLOWED(allowed, call, failure)     \
    ({                                         \
        int error = errno;                     \
        (allowed) ? (errno = error, call) : failure; \
    })

/* The mode is a variable argument, which on our processors is passed as a fixed one would be. */
static int asking_openat(int folder, const char *path, int flags, mode_t mode) {
    return IF_ALLOWED(may_open(folder, path, flags), SYSCALL(openat, folder, path, flags, mode), -1);
}
REPLACES(openat, asking_openat);
REPLACES(openat64, asking_openat);
REPLACES(__openat_2, asking_openat);
REPLACES(__openat64_2, asking_openat);

static int asking_open(const char *path, int flags, mode_t mode) {
    return asking_openat(AT_FDCWD, path, flags, mode);
}
REPLACES(open, asking_open);
REPLACES(open64, asking_open);
REPLACES(__open_2, asking_open);
REPLACES(__open64_2, asking_open);

static int asking_creat(const char *path, mode_t mode) {
    return asking_open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}
REPLACES(creat, asking_creat);
REPLACES(creat64, asking_creat);

static bool may_open_stream(const char *path, const char *mode) {
    size_t letters = strcspn(mode, ",");
    int access = memchr(mode, '+', letters) ? O_RDWR : mode[0] == 'r' ? O_RDONLY : O_WRONLY;
    int start = mode[0] == 'w' ? O_CREAT | O_TRUNC : mode[0] == 'a' ? O_CREAT | O_APPEND : 0;
    return !path || may_open(AT_FDCWD, path, access | start | (memchr(mode, 'x', letters) ? O_EXCL : 0));
}

static FILE *asking_fopen(const char *path, const char *mode) {
    return IF_ALLOWED(may_open_stream(path, mode), REAL(fopen)(path, mode), NULL);
}
REPLACES(fopen, asking_fopen);
REPLACES(fopen64, asking_fopen);

static FILE *asking_freopen(const char *path, const char *mode, FILE *stream) {
    return IF_ALLOWED(may_open_stream(path, mode), REAL(freopen)(path, mode, stream), NULL);
}
REPLACES(freopen, asking_freopen);
REPLACES(freopen64, asking_freopen);

static int asking_truncate(const char *path, off_t length) {
    return IF_ALLOWED(may_open(AT_FDCWD, path, O_WRONLY), SYSCALL(truncate, path, length), -1);
}
REPLACES(truncate, asking_truncate);
REPLACES(truncate64, asking_truncate);

/* Any other file that can be cut short was asked for when it was opened. */
static int asking_ftruncate(int descriptor, off_t length) {
    char path[PATH_MAX];
    int flags = SYSCALL(fcntl, descriptor, F_GETFL);
    bool was_only_to_append = flags >= 0 && flags & O_APPEND && path_of(descriptor, path);
    return IF_ALLOWED(!was_only_to_append || may_open(AT_FDCWD, path, O_WRONLY) || errno != EACCES,
                      SYSCALL(ftruncate, descriptor, length), -1);
}
REPLACES(ftruncate, asking_ftruncate);
REPLACES(ftruncate64, asking_ftruncate);

static int asking_unlinkat(int folder, const char *path, int flags) {
    return IF_ALLOWED(may_delete(folder, path), SYSCALL(unlinkat, folder, path, flags), -1);
}
REPLACES(unlinkat, asking_unlinkat);

static int asking_unlink(const char *path) { return asking_unlinkat(AT_FDCWD, path, 0); }
REPLACES(unlink, asking_unlink);

static int asking_rmdir(const char *path) { return asking_unlinkat(AT_FDCWD, path, AT_REMOVEDIR); }
REPLACES(rmdir, asking_rmdir);

static int asking_remove(const char *path) {
    int result = asking_unlink(path);
    return result && errno == EISDIR ? asking_rmdir(path) : result;
}
REPLACES(remove, asking_remove);

static int asking_renameat2(int folder, const char *path, int new_folder, const char *new_path,
                            unsigned flags) {
    return IF_ALLOWED(may_rename(folder, path, new_folder, new_path, flags),
                      SYSCALL(renameat2, folder, path, new_folder, new_path, flags), -1);
}
REPLACES(renameat2, asking_renameat2);

static int asking_renameat(int folder, const char *path, int new_folder, const char *new_path) {
    return asking_renameat2(folder, path, new_folder, new_path, 0);
}
REPLACES(renameat, asking_renameat);

static int asking_rename(const char *path, const char *new_path) {
    return asking_renameat(AT_FDCWD, path, AT_FDCWD, new_path);
}
REPLACES(rename, asking_rename);

static int asking_linkat(int folder, const char *path, int new_folder, const char *new_path, int flags) {
    /* With a flag, this gives a name to a file that has only a descriptor. */
    return IF_ALLOWED(flags ? may_create(new_folder, new_path)
                            : may_name("link", folder, path, new_folder, new_path),
                      SYSCALL(linkat, folder, path, new_folder, new_path, flags), -1);
}
REPLACES(linkat, asking_linkat);

static int asking_link(const char *path, const char *new_path) {
    return asking_linkat(AT_FDCWD, path, AT_FDCWD, new_path, 0);
}
REPLACES(link, asking_link);

static int asking_symlinkat(const char *target, int folder, const char *path) {
    return IF_ALLOWED(may_create(folder, path), SYSCALL(symlinkat, target, folder, path), -1);
}
REPLACES(symlinkat, asking_symlinkat);

static int asking_symlink(const char *target, const char *path) {
    return asking_symlinkat(target, AT_FDCWD, path);
}
REPLACES(symlink, asking_symlink);

static int asking_mkdirat(int folder, const char *path, mode_t mode) {
    return IF_ALLOWED(may_create(folder, path), SYSCALL(mkdirat, folder, path, mode), -1);
}
REPLACES(mkdirat, asking_mkdirat);

static int asking_mkdir(const char *path, mode_t mode) { return asking_mkdirat(AT_FDCWD, path, mode); }
REPLACES(mkdir, asking_mkdir);

/* The C library picks the name of a temporary file, so the harness learns of it afterwards. */
static void tell_of_temporary(const char *path) {
    struct file file;
    if (run_folder[0] && find_existing(AT_FDCWD, path, 0, &file) && may_hold_users_data(&file))
        ASK("file", "create", file.path, "new");
}

static int telling_mkostemps(char *pattern, int suffix_length, int flags) {
    int descriptor = REAL(mkostemps)(pattern, suffix_length, flags);
    if (descriptor >= 0) tell_of_temporary(pattern);
    return descriptor;
}
REPLACES(mkostemps, telling_mkostemps);
REPLACES(mkostemps64, telling_mkostemps);

static int telling_mkstemps(char *pattern, int suffix_length) {
    return telling_mkostemps(pattern, suffix_length, 0);
}
REPLACES(mkstemps, telling_mkstemps);
REPLACES(mkstemps64, telling_mkstemps);

static int telling_mkostemp(char *pattern, int flags) { return telling_mkostemps(pattern, 0, flags); }
REPLACES(mkostemp, telling_mkostemp);
REPLACES(mkostemp64, telling_mkostemp);

static int telling_mkstemp(char *pattern) { return telling_mkostemps(pattern, 0, 0); }
REPLACES(mkstemp, telling_mkstemp);
REPLACES(mkstemp64, telling_mkstemp);

char *mkdtemp(char *pattern) {
    char *made = REAL(mkdtemp)(pattern);
    if (made) tell_of_temporary(made);
    return made;
}
