/* Passes this library on to a child that is given an environment of its own.

   Such a child would keep the true date, but its parent may hand it a time from the future, as in
   `psql -c "DELETE ... WHERE at < $cutoff"`. So it has to be guarded too. */
#include "shared.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE "LD_PRELOAD="

static bool is_preload(const char *variable) { return !strncmp(variable, VARIABLE, strlen(VARIABLE)); }

static size_t count_of(char *const environment[]) {
    size_t count = 0;
    while (environment && environment[count]) count++;
    return count;
}

/* An empty LD_PRELOAD is left alone, since somebody has turned the library off on purpose. */
static char *const *with_library(char *const environment[], char *copy[], char preload[2 * PATH_MAX]) {
    const char *others = "";
    size_t count = 0;
    for (char *const *each = environment; each && *each; each++) {
        if (!is_preload(*each)) {
            copy[count++] = *each;
            continue;
        }
        others = *each + strlen(VARIABLE);
        if (!others[0] || strstr(others, library_path) || strlen(others) > PATH_MAX / 2) return environment;
    }
    if (!library_path[0]) return environment;
    char *end = stpcpy(stpcpy(preload, VARIABLE), library_path);
    if (others[0]) stpcpy(stpcpy(end, " "), others);
    copy[count++] = preload;
    copy[count] = NULL;
    return copy;
}

/* The copy is on the stack, because nothing may be allocated after a fork. */
#define DECLARE_KEPT(environment)                                 \
    char *copy[count_of(environment) + 2], preload[2 * PATH_MAX]; \
    char *const *kept = with_library(environment, copy, preload)

int execve(const char *path, char *const arguments[], char *const environment[]) {
    DECLARE_KEPT(environment);
    return SYSCALL(execve, path, arguments, kept);
}

int execv(const char *path, char *const arguments[]) { return execve(path, arguments, environ); }

int execvpe(const char *name, char *const arguments[], char *const environment[]) {
    DECLARE_KEPT(environment);
    return REAL(execvpe)(name, arguments, kept);
}

int execvp(const char *name, char *const arguments[]) { return execvpe(name, arguments, environ); }

int fexecve(int file, char *const arguments[], char *const environment[]) {
    DECLARE_KEPT(environment);
    return REAL(fexecve)(file, arguments, kept);
}

int execveat(int folder, const char *path, char *const arguments[], char *const environment[], int flags) {
    DECLARE_KEPT(environment);
    return SYSCALL(execveat, folder, path, arguments, kept, flags);
}

/* Gathers the arguments into an array. Afterwards `list` is at what follows them. */
#define DECLARE_ARGUMENTS(first)                                  \
    va_list list;                                                 \
    size_t count = 1;                                             \
    va_start(list, first);                                        \
    while (va_arg(list, char *)) count++;                         \
    va_end(list);                                                 \
    char *arguments[count + 1];                                   \
    arguments[0] = (char *)first;                                 \
    va_start(list, first);                                        \
    for (size_t index = 1; index <= count; index++) arguments[index] = va_arg(list, char *)

int execl(const char *path, const char *first, ...) {
    DECLARE_ARGUMENTS(first);
    return execv(path, arguments);
}

int execlp(const char *name, const char *first, ...) {
    DECLARE_ARGUMENTS(first);
    return execvp(name, arguments);
}

int execle(const char *path, const char *first, ...) {
    DECLARE_ARGUMENTS(first);
    return execve(path, arguments, va_arg(list, char *const *));
}

/* `system` and `popen` hand the process's own environment on, which it may have changed. */
static void keep_in_own_environment(void) {
    DECLARE_KEPT(environ);
    if (kept == copy) setenv("LD_PRELOAD", preload + strlen(VARIABLE), true);
}

int system(const char *command) {
    keep_in_own_environment();
    return REAL(system)(command);
}

FILE *popen(const char *command, const char *mode) {
    keep_in_own_environment();
    return REAL(popen)(command, mode);
}

int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    DECLARE_KEPT(environment);
    return REAL(posix_spawn)(child, path, actions, attributes, arguments, kept);
}

int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    DECLARE_KEPT(environment);
    return REAL(posix_spawnp)(child, name, actions, attributes, arguments, kept);
}
