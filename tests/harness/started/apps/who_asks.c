/* Prints the file of the function that comes next after this program. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
    Dl_info found;
    return !dladdr(dlsym(RTLD_NEXT, "nanosleep"), &found) || puts(found.dli_fname) < 0;
}
