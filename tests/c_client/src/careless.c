/* What a careless or an older caller may send. */
#include <nvtx3/nvToolsExt.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static nvtxEventAttributes_t named(const char *text) {
    nvtxEventAttributes_t event = {.version = NVTX_VERSION, .size = sizeof event};
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = text;
    return event;
}

void careless(void) {
    nvtxRangePushA("outer");
    nvtxRangePushA(NULL), nvtxRangePop();
    nvtxRangePushW(NULL), nvtxRangePop();
    nvtxRangePushEx(NULL), nvtxRangePop();
    nvtxRangeEnd(nvtxRangeStartEx(NULL));
    nvtxNameCategoryA(1, NULL);
    nvtxNameOsThreadW(0, NULL);
    nvtxDomainRegisterStringA(nvtxDomainCreateA(NULL), NULL);
    nvtxDomainResourceDestroy(nvtxDomainResourceCreate(NULL, NULL));
    nvtxDomainDestroy(NULL);

    /* The struct ends where readable memory does, just after a payload's type. */
    long page = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + page, page, PROT_NONE);
    nvtxEventAttributes_t event = named("unreachable");
    event.size = offsetof(nvtxEventAttributes_t, payload);
    event.category = 7;
    event.payloadType = NVTX_PAYLOAD_TYPE_INT64;
    nvtxMarkEx(memcpy(pages + page - event.size, &event, event.size));
    munmap(pages, 2 * page);

    event = named("unknown types");
    event.payloadType = 0xDFBD0009;
    event.colorType = 99;
    nvtxMarkEx(&event);
    event.messageType = 99;
    nvtxMarkEx(&event);
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    nvtxDomainMarkEx((nvtxDomainHandle_t)-1, &event);

    nvtxMarkA("bad \xFF text");
    nvtxMarkW((const wchar_t[]){L'w', 0xD800, 0x7FFFFFFF, 0});
    static char huge[1 << 20];
    memset(huge, 'x', sizeof huge - 1);
    nvtxRangePushA(huge), nvtxRangePop();
    nvtxRangePop();
}
