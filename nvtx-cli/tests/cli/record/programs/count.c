// count ENDING N: emits N ranges inside another, checks that they keep errno, and ends as told.
#include "common.h"
#include <sys/resource.h>

int main(int argc, char **argv) {
    CHECK(argc == 3);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    nvtxRangePushA("open");
    for (long left = atol(argv[2]); left > 0; left--) {
        errno = EDOM;
        ranges("step", 1);
        CHECK(errno == EDOM);
    }
    puts("finished");
    fflush(stdout);
    if (IS("abort")) abort();
    if (IS("_exit")) _exit(3);
    if (IS("kill")) raise(SIGKILL);
    if (IS("segv")) raise(SIGSEGV);
    nvtxRangePop();
}
