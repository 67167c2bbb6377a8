// Children that end in every way with a range open, and a thread that records all through the exit.
#include "common.h"
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static atomic_long steps;

static void *busy(void *unused) {
    nvtxRangePushA("busy");
    for (;; steps++) nvtxMarkA("step"), usleep(10);
    return unused;
}

// It runs after the recorder's own handler.
static void await_steps(void) {
    for (long wanted = steps + 10; steps < wanted;) usleep(100);
    printf("%ld", steps);
}

static void child(const char *name) {
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_NAME, name);
        nvtxRangePushA(name);
        if (!strcmp(name, "exit 0")) exit(0);
        if (!strcmp(name, "exit 3")) exit(3);
        if (!strcmp(name, "_exit 4")) _exit(4);
        raise(SIGKILL);
    }
    // Until it is reaped, any version of Linux can tell how it ended.
    CHECK(waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT) == 0);
}

int main(void) {
    alarm(60);
    child("exit 0"), child("exit 3"), child("_exit 4"), child("killed");
    atexit(await_steps);
    spawn(busy, NULL);
    while (steps == 0) usleep(100);
}
