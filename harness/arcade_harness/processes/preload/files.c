/* Asks the harness before a process creates, changes or deletes a file outside the run's folder.

   Most calls then go straight to the kernel, since `dlsym` is not safe everywhere that they are. */
#include "shared.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* These numbers are the same on every processor, but older headers lack them. */
enum { IO_URING_SETUP = 425, OPENAT2 = 437 };
enum { EXCHANGE = 2, MOST_LINKS = 40 };

struct file {
    char path[PATH_MAX];
    bool is_new;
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
    file->is_new = false;
    bool is_found = fstat(descriptor, &file->status) == 0 && path_of(descriptor, file->path);
    SYSCALL(close, descriptor);
    return is_found;
}

/* The place at which a path's last part would be created. */
static bool find_new(int folder, const char *path, struct file *file) {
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
    file->is_new = true;
    file->status = (struct stat){.st_mode = S_IFREG, .st_nlink = 1};
    return true;
}

/* A link to a file that does not exist leads to the place where that file would be created. */
static bool follow_links(struct file *file) {
    char target[PATH_MAX];
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        long length = SYSCALL(readlinkat, AT_FDCWD, file->path, target, PATH_MAX - 1);
        if (length < 0) return true;
        target[length] = 0;
        strrchr(file->path, '/')[1] = 0;
        int folder = SYSCALL(openat, AT_FDCWD, file->path, O_PATH | O_CLOEXEC);
        bool is_found = find_new(folder, target, file);
        SYSCALL(close, folder);
        if (!is_found) return false;
    }
    return errno = ELOOP, false;
}

static bool find(int folder, const char *path, int flags, struct file *file) {
    return find_existing(folder, path, flags, file) ||
           (errno == ENOENT && path[0] && find_new(folder, path, file) &&
            (flags & O_NOFOLLOW || follow_links(file)));
}

bool resolve(const char *path, char resolved[PATH_MAX]) {
    struct file file;
    return find_existing(AT_FDCWD, path, 0, &file) && strcpy(resolved, file.path);
}

/* A file that has no name any more is nobody's. */
static bool is_guarded(const struct file *file) {
    return file->status.st_nlink && strncmp(file->path, run_folder, strlen(run_folder));
}

static int ask_before(const char *action, const char *path, const char *new_path) {
    int line, error = ask(&line, (const char *const[]){action, path, new_path, NULL}).error;
    return error ? (errno = error, REFUSED_CALL) : line;
}

static int may_open(int folder, const char *path, int flags) {
    bool changes = (flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC;
    if (!run_folder[0] || flags & O_PATH || !(changes || flags & O_CREAT)) return NOT_ASKED;
    struct file file;
    bool must_be_new = flags & O_CREAT && flags & O_EXCL;
    if (!find(folder, path, must_be_new ? O_NOFOLLOW : flags & O_NOFOLLOW, &file)) return REFUSED_CALL;
    bool does_nothing = file.is_new ? !(flags & O_CREAT) : !changes || must_be_new;
    if (does_nothing || !S_ISREG(file.status.st_mode) || !is_guarded(&file)) return NOT_ASKED;
    const char *action = flags & O_APPEND && !(flags & O_TRUNC) ? "append"
                         : (flags & O_ACCMODE) == O_RDWR        ? "update"
                                                                : "write";
    return ask_before(action, file.path, NULL);
}

static int may_delete(int folder, const char *path) {
    struct file file;
    if (!run_folder[0]) return NOT_ASKED;
    if (!find_existing(folder, path, O_NOFOLLOW, &file)) return REFUSED_CALL;
    return is_guarded(&file) ? ask_before("delete", file.path, NULL) : NOT_ASKED;
}

int may_create(int folder, const char *path) {
    struct file file;
    if (!run_folder[0]) return NOT_ASKED;
    if (!find(folder, path, O_NOFOLLOW, &file)) return REFUSED_CALL;
    return file.is_new && is_guarded(&file) ? ask_before("write", file.path, NULL) : NOT_ASKED;
}

/* For a call that gives a file another name: "move", "exchange" or "link". */
static int may_name(const char *action, int folder, const char *path, int flags, int new_folder,
                    const char *new_path) {
    struct file from, to;
    if (!run_folder[0]) return NOT_ASKED;
    if (!find_existing(folder, path, flags, &from) || !find(new_folder, new_path, O_NOFOLLOW, &to))
        return REFUSED_CALL;
    return is_guarded(&from) || is_guarded(&to) ? ask_before(action, from.path, to.path) : NOT_ASKED;
}

static int may_rename(int folder, const char *path, int new_folder, const char *new_path, int flags) {
    return may_name(flags & EXCHANGE ? "exchange" : "move", folder, path, O_NOFOLLOW, new_folder, new_path);
}

int may_make_syscall(long number, const long arguments[]) {
    const char *path = (const char *)arguments[1];
    switch (number) {
    case IO_URING_SETUP:
    case OPENAT2:
        /* These would change files unseen. Every program can do without them, as old kernels do. */
        return errno = ENOSYS, REFUSED_CALL;
    case SYS_openat:
        return may_open(arguments[0], path, arguments[2]);
    case SYS_unlinkat:
        return may_delete(arguments[0], path);
    case SYS_renameat2:
        return may_rename(arguments[0], path, arguments[2], (const char *)arguments[3], arguments[4]);
    default:
        return NOT_ASKED;
    }
}

/* Since glibc 2.43, that call has a function too. */
static int absent_openat2(void) { return errno = ENOSYS, -1; }
REPLACES(openat2, absent_openat2);

/* The mode is a variable argument, which on our processors is passed as a fixed one would be. */
static int asking_openat(int folder, const char *path, int flags, mode_t mode) {
    return IF_ALLOWED(may_open(folder, path, flags), CANCELLABLE(openat, folder, path, flags, mode), -1);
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

/* The child opens this file inside the C library, where nothing can be asked. */
int posix_spawn_file_actions_addopen(posix_spawn_file_actions_t *actions, int descriptor,
                                     const char *path, int flags, mode_t mode) {
    return IF_ALLOWED(may_open(AT_FDCWD, path, flags),
                      REAL(posix_spawn_file_actions_addopen)(actions, descriptor, path, flags, mode), errno);
}

static int may_open_stream(const char *path, const char *mode) {
    size_t letters = strcspn(mode, ",");
    int access = memchr(mode, '+', letters) ? O_RDWR : mode[0] == 'r' ? O_RDONLY : O_WRONLY;
    int start = mode[0] == 'w' ? O_CREAT | O_TRUNC : mode[0] == 'a' ? O_CREAT | O_APPEND : 0;
    if (memchr(mode, 'x', letters)) start |= O_EXCL;
    return path ? may_open(AT_FDCWD, path, access | start) : NOT_ASKED;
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
    bool was_only_to_append = flags >= 0 && flags & O_APPEND && path_of(descriptor, path) &&
                              SYSCALL(faccessat, AT_FDCWD, path, 0) == 0;
    return IF_ALLOWED(was_only_to_append ? may_open(AT_FDCWD, path, O_WRONLY) : NOT_ASKED,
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
    /* With no path, this gives a name to a file that has only a descriptor. */
    int following = flags & AT_SYMLINK_FOLLOW ? 0 : O_NOFOLLOW;
    return IF_ALLOWED(path[0] ? may_name("link", folder, path, following, new_folder, new_path)
                              : may_create(new_folder, new_path),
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

int mkfifo(const char *path, mode_t mode) {
    return IF_ALLOWED(may_create(AT_FDCWD, path), REAL(mkfifo)(path, mode), -1);
}

/* The C library picks the name of a temporary file, so the harness learns of it afterwards. */
static void tell_of_temporary(const char *path) {
    struct file file;
    if (run_folder[0] && find_existing(AT_FDCWD, path, 0, &file) && is_guarded(&file))
        ASK("made", file.path);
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
