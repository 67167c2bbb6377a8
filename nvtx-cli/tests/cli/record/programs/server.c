// server N [SCRIPT]: a thread serves N numbered requests as tasks, within ranges that outlast them all.
// Then it runs the script, or without one is killed.
#include "common.h"
#include <sys/syscall.h>

static nvtxDomainHandle_t links;

static void link_mark(const char *name, uint64_t value) {
    nvtxEventAttributes_t event = named(name);
    event.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    event.payload.ullValue = value;
    event.category = 1;
    nvtxDomainMarkEx(links, &event);
}

static const uint64_t JOB = 1ull << 32 | 1;
static nvtxRangeId_t startup, session;

static void *serve(void *count) {
    nvtxNameOsThreadA(syscall(SYS_gettid), "a worker with a long name");
    link_mark("enter", JOB);
    nvtxRangePushA("task");
    nvtxRangeEnd(startup);
    nvtxEventAttributes_t event = named("request");
    event.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    for (; event.payload.ullValue < (uint64_t)count; event.payload.ullValue++) {
        nvtxRangePushEx(&event);
        ranges("parse", 1);
        nvtxRangePop();
        if (event.payload.ullValue % 5000 == 0) usleep(5000);
    }
    nvtxRangeEnd(session);
    nvtxRangePop();
    link_mark("exit", JOB);
    return NULL;
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    links = nvtxDomainCreateA("nvtx.links");
    nvtxRangePushA("main");
    link_mark("call", 1);
    startup = nvtxRangeStartA("startup"), session = nvtxRangeStartA("session");
    link_mark("submit", JOB);
    pthread_join(spawn(serve, (void *)atol(argv[1])), NULL);
    if (argc == 2) raise(SIGKILL);
    CHECK(system(argv[2]) == 0);
    nvtxRangePop();
}
