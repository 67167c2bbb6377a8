// stalled N: emits N marks while the writer is stopped, defines names, and uses those once it is back.
#include "common.h"

int main(int argc, char **argv) {
    CHECK(argc == 2);
    alarm(60);
    nvtxMarkA("step");
    CHECK(kill(getppid(), SIGSTOP) == 0);
    for (long left = atol(argv[1]) - 1; left > 0; left--) nvtxMarkA("step");
    nvtxEventAttributes_t event = named(NULL);
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(NULL, "late");
    event.category = 1;
    nvtxNameCategoryA(1, "category");
    CHECK(kill(getppid(), SIGCONT) == 0);
    // Reading waits for the writer.
    CHECK(system("until $NVTX report run.nvtx 2>&1 | grep -q 'lost event'; do :; done") == 0);
    nvtxRangePushEx(&event);
    nvtxRangePop();
}
