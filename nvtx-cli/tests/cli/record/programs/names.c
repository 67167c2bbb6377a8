// Names that NVTX is not told of, or is told of carelessly.
#include "common.h"
#include <sys/prctl.h>
#include <sys/syscall.h>

static pthread_barrier_t barrier;

static void *named_first(void *unused) {
    pthread_setname_np(pthread_self(), "io-0");
    ranges("named first", 1);
    return unused;
}

static void *named_last(void *unused) {
    ranges("named last", 1);
    pthread_setname_np(pthread_self(), "io-1");
    return unused;
}

static void *named_twice(void *unused) {
    nvtxNameOsThreadA(syscall(SYS_gettid), "for NVTX");
    ranges("named twice", 1);
    pthread_setname_np(pthread_self(), "for the system");
    return unused;
}

static void *never_joined(void *unused) {
    ranges("never joined", 1);
    pthread_barrier_wait(&barrier);
    for (;;) pause();
    return unused;
}

int main(void) {
    pthread_join(spawn(named_first, NULL), NULL);
    pthread_join(spawn(named_last, NULL), NULL);
    pthread_join(spawn(named_twice, NULL), NULL);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread = spawn(never_joined, NULL);
    pthread_barrier_wait(&barrier);
    pthread_setname_np(thread, "io-2");

    pid_t child = fork();
    if (child == 0) prctl(PR_SET_NAME, "worker"), ranges("forked", 1), _exit(0);
    reap(child);

    nvtxEventAttributes_t event = named("no size");
    event.size = 0;
    nvtxRangePushEx(&event);
    // It crosses the other, so on one stack they would swap their ends.
    nvtxDomainHandle_t nameless = nvtxDomainCreateA("");
    event = named("no domain");
    nvtxDomainRangePushEx(nameless, &event);
    nvtxRangePop();
    usleep(100);
    nvtxDomainRangePop(nameless);
}
