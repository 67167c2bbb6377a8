// Ranges that work, sleep and share a core. For each it prints the microseconds that getrusage gives.
#include "common.h"
#include <sched.h>
#include <sys/resource.h>
#include <time.h>

static volatile int stop;

static long used(void) {
    struct rusage usage;
    // This brings the figures up to date.
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &(struct timespec){0});
    getrusage(RUSAGE_THREAD, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
}

static void spin(long microseconds) {
    for (long end = used() + microseconds; used() < end;) {}
}

static void *neighbour(void *unused) {
    while (!stop) {}
    return unused;
}

#define MEASURED(name, work)                                                                       \
    do {                                                                                           \
        nvtxRangePushA(name);                                                                      \
        long before = used();                                                                      \
        work;                                                                                      \
        long after = used();                                                                       \
        nvtxRangePop();                                                                            \
        printf("%s %ld\n", name, after - before);                                                  \
    } while (0)

int main(void) {
    alarm(60);
    MEASURED("work", spin(20000));
    MEASURED("sleep", usleep(30000));
    MEASURED("dense", for (int left = 20; left > 0; left--) (ranges("step", 2000), usleep(500)));

    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    pthread_t thread = spawn(neighbour, NULL);
    MEASURED("shared", (spin(30000), usleep(1000), spin(30000)));
    stop = 1;
    pthread_join(thread, NULL);
}
