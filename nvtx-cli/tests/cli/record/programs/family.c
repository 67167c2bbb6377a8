// Processes that fork and exec.
#include "common.h"
#include <stdatomic.h>

static atomic_int stop;

static void *record_until_stopped(void *count) {
    char name[32];
    while (!stop) {
        // Registering takes the recorder's lock.
        snprintf(name, sizeof name, "string %ld", ++*(long *)count);
        nvtxDomainRegisterStringA(NULL, name);
        ranges("busy", 1);
        if (*(long *)count % 64 == 0) usleep(100);
    }
    return NULL;
}

static void handler(void) {
    ranges("handler", 1);
    nvtxDomainRegisterStringA(NULL, "handler");
}

static void fork_child(void) {
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        nvtxDomainCreateA("child");
        ranges("child", 10);
        _exit(0);
    }
    ranges("parent", 1);
    reap(child);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    alarm(60);
    if (IS("executed")) {
        ranges("executed", 3);
    } else if (IS("tree")) {
        nvtxDomainHandle_t domain = nvtxDomainCreateA("inherited");
        nvtxEventAttributes_t event = named("forked");
        ranges("before", 1);
        pid_t forked = fork();
        if (forked == 0) {
            nvtxDomainRangePushEx(domain, &event);
            nvtxDomainRangePop(domain);
            _exit(0);
        }
        pid_t executed = fork();
        if (executed == 0) {
            CHECK(chdir("/") == 0);
            execl("/proc/self/exe", "family", "executed", NULL);
        }
        ranges("after", 1);
        reap(forked);
        reap(executed);
        printf("%d %d %d", getpid(), forked, executed);
    } else if (IS("busy")) {
        long count = 0;
        ranges("before", 1);
        pthread_t thread = spawn(record_until_stopped, &count);
        for (int left = 200; left > 0; left--) fork_child();
        stop = 1;
        pthread_join(thread, NULL);
        printf("%ld", count);
    } else if (IS("handlers")) {
        // One set runs inside the recorder's own handlers, and one around them.
        pthread_atfork(handler, handler, handler);
        ranges("before", 1);
        pthread_atfork(handler, handler, handler);
        fork_child();
    }
}
