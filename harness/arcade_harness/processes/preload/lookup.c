/* Finds the C library's own functions, and keeps a program from finding its clock past ours. */
#include "shared.h"

#include <pthread.h>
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

/* A function returns this in two registers. */
struct lookup {
    void *library;
    __typeof__(dlsym) *function;
};

/* Java 8 and 11 open the C library by its name and ask it for the clock, and so does ctypes. */
__attribute__((used, visibility("hidden"))) struct lookup plan_lookup(void *library, const char *name) {
    bool is_clock = !strcmp(name, "clock_gettime") || !strcmp(name, "gettimeofday");
    return (struct lookup){is_clock && library != RTLD_NEXT ? RTLD_DEFAULT : library, real_dlsym()};
}

/* The real `dlsym` learns who asks from its return address, so ours must jump to it and not call
   it. C cannot promise that. The first instruction marks a place that a pointer may lead to. */
__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl dlsym\n"
        ".type dlsym, %function\n"
        "dlsym:\n"
#ifdef __x86_64__
        "    endbr64\n"
        "    push %rsi\n"
        "    call plan_lookup\n"
        "    pop %rsi\n"
        "    mov %rax, %rdi\n"
        "    jmp *%rdx\n"
#else
        "    hint 34\n"
        "    stp x1, x30, [sp, -16]!\n"
        "    bl plan_lookup\n"
        "    mov x16, x1\n"
        "    ldp x1, x30, [sp], 16\n"
        "    br x16\n"
#endif
        ".size dlsym, . - dlsym\n"
        ".popsection\n");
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

/* Before glibc 2.34, some functions that we replace are in librt and libpthread. If only a module
   loaded those, we could not find them. A linker keeps a library only if we name a function of it. */
static void require_libraries(void) {
    __asm__ volatile("" : : "r"(timer_getoverrun), "r"(pthread_getconcurrency));
}

/* A signal handler may be the first to call one of them, and `dlsym` is not safe there. */
__attribute__((constructor)) static void find_all_early(void) {
    int error = errno;
    require_libraries();
    for (struct real_function *each = __start_real_functions; each < __stop_real_functions; each++)
        if (!find_real(each)) dlerror();
    errno = error;
}
