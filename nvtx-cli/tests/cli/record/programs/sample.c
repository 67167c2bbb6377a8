// One of each kind of call.
#include "common.h"
#include <sys/syscall.h>

static nvtxRangeId_t transfer;

static void *work(void *unused) {
    nvtxNameOsThreadA(syscall(SYS_gettid), "wörker");
    nvtxRangePushW(L"wïde");
    nvtxRangePop();
    nvtxRangeEnd(transfer);
    return unused;
}

int main(void) {
    nvtxDomainHandle_t io = nvtxDomainCreateA("io");
    nvtxDomainNameCategoryA(io, 3, "disk");
    nvtxEventAttributes_t event = named(NULL);
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(io, "read");
    event.category = 3;
    event.colorType = NVTX_COLOR_ARGB;
    event.color = 0xFF112233;
    event.payloadType = NVTX_PAYLOAD_TYPE_INT64;
    event.payload.llValue = -4096;

    nvtxDomainRangePushEx(io, &event);
    transfer = nvtxRangeStartA("transfer");
    pthread_join(spawn(work, NULL), NULL);
    nvtxRangePushA("sleep");
    usleep(20000);
    nvtxRangePop();
    nvtxMarkA("done");
    nvtxDomainRangePop(io);

    nvtxResourceAttributes_t resource = {0};
    resource.version = NVTX_VERSION;
    resource.size = NVTX_RESOURCE_ATTRIB_STRUCT_SIZE;
    resource.identifierType = NVTX_RESOURCE_TYPE_GENERIC_HANDLE;
    resource.identifier.ullValue = 7;
    resource.messageType = NVTX_MESSAGE_TYPE_ASCII;
    resource.message.ascii = "queue";
    nvtxDomainResourceDestroy(nvtxDomainResourceCreate(io, &resource));
    nvtxDomainDestroy(io);
}
