// heavy push|start N: emits N ranges with every attribute.
#include "common.h"

int main(int argc, char **argv) {
    CHECK(argc == 3);
    nvtxDomainHandle_t domain = nvtxDomainCreateA("domain");
    nvtxEventAttributes_t event = named("a name that is longer than the forty-eight bytes allowed");
    event.category = 1;
    event.colorType = NVTX_COLOR_ARGB;
    event.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    for (long left = atol(argv[2]); left > 0; left--) {
        event.payload.ullValue = ~left;
        if (IS("push")) {
            nvtxDomainRangePushEx(domain, &event);
            nvtxDomainRangePop(domain);
        } else {
            nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &event));
        }
    }
}
