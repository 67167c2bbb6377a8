/* The benchmark's function, annotated with NVIDIA's C headers. */
#include <nvtx3/nvToolsExt.h>

static nvtxDomainHandle_t domain;
static nvtxEventAttributes_t attributes;

void c_prepare(void) {
    domain = nvtxDomainCreateA("c");
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    attributes.message.registered = nvtxDomainRegisterStringA(domain, "c_registered");
}

uint64_t c_registered(uint64_t x) {
    nvtxDomainRangePushEx(domain, &attributes);
    uint64_t result = 3 * x + 1;
    nvtxDomainRangePop(domain);
    return result;
}

uint64_t c_by_name(uint64_t x) {
    nvtxRangePushA("c_by_name");
    uint64_t result = 3 * x + 1;
    nvtxRangePop();
    return result;
}
