/* Finds the C library's own functions, and keeps a program from finding its clock past ours. */
#include "shared.h"

#include <string.h>

#ifdef __GLIBC__
#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#else
#define FIRST_VERSION "GLIBC_2.17"
#endif

static __typeof__(dlsym) *real_dlsym(void) {
    static __typeof__(dlsym) *found;
    if (!found) found = dlvsym(RTLD_NEXT, "dlsym", FIRST_VERSION);
    return found;
}

/* Java 8 and 11 open the C library by its name and ask it for the clock, and so does ctypes. */
static void *dlsym_with_our_clock(void *library, const char *name) {
    bool is_clock = !strcmp(name, "clock_gettime") || !strcmp(name, "gettimeofday");
    /* The call has to come last. It then becomes a jump, and `dlsym` sees who really asks. */
    return real_dlsym()(is_clock && library != RTLD_NEXT ? RTLD_DEFAULT : library, name);
}
REPLACES(dlsym, dlsym_with_our_clock);
#else
static __typeof__(dlsym) *real_dlsym(void) { return dlsym; }
#endif

void *find_real(struct real_function *function) {
#if defined(__GLIBC__) && defined(__x86_64__)
    if (function->version)
        return function->address = dlvsym(RTLD_NEXT, function->name, function->version);
#endif
    return function->address = real_dlsym()(RTLD_NEXT, function->name);
}

/* The linker puts these names around all that `REAL` has declared. */
extern struct real_function __start_real_functions[] __attribute__((visibility("hidden")));
extern struct real_function __stop_real_functions[] __attribute__((visibility("hidden")));

/* A signal handler may be the first to call one of them, and `dlsym` is not safe there. */
__attribute__((constructor)) static void find_all_early(void) {
    int error = errno;
    for (struct real_function *each = __start_real_functions; each < __stop_real_functions; each++)
        if (!find_real(each)) dlerror();
    errno = error;
}
