/* `file_calls CALL`: calls of the C library that a shell or Python cannot make. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void *open_pipe(void *unused) {
    open("pipe", O_RDONLY);
    return unused;
}

int main(int count, char **words) {
    const char *call = words[1];
    char *arguments[] = {"rm", "file", NULL}, *nothing[] = {NULL};
    clearenv();
    if (!strcmp(call, "execl")) execl("/bin/rm", "rm", "file", NULL);
    if (!strcmp(call, "execlp")) execlp("rm", "rm", "file", NULL);
    if (!strcmp(call, "execle")) execle("/bin/rm", "rm", "file", NULL, nothing);
    if (!strcmp(call, "fexecve")) fexecve(open("/bin/rm", O_RDONLY), arguments, nothing);
    if (!strcmp(call, "popen")) pclose(popen("rm file", "r"));
    if (!strcmp(call, "openat2")) {
        /* Older C libraries lack it, and a program for a newer one finds it in the same way. */
        int (*openat2)(int, const char *, void *, size_t) = dlsym(RTLD_DEFAULT, "openat2");
        uint64_t how[3] = {O_WRONLY | O_TRUNC};
        int result = openat2(AT_FDCWD, "file", how, sizeof how);
        puts(result < 0 && errno == ENOSYS ? "not implemented" : "opened");
    }
    if (!strcmp(call, "cancel")) {
        pthread_t thread;
        void *result;
        mkfifo("pipe", 0600);
        pthread_create(&thread, NULL, open_pipe, NULL);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        puts(result == PTHREAD_CANCELED ? "cancelled" : "returned");
    }
    if (!strcmp(call, "lowest")) {
        close(0);
        printf("%d\n", open("new", O_WRONLY | O_CREAT, 0600));
    }
    return 0;
}
