// A shared library, which has its own copy of NVTX.
#include "common.h"

void plugin_work(void) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("plugin");
    nvtxEventAttributes_t event = named("work");
    nvtxDomainRangePushEx(domain, &event);
    nvtxDomainRangePop(domain);
}
