// Payloads and names that are longer than a chunk. It speaks the payload extension's ABI itself, since
// these headers are older than that.
#include "common.h"

typedef struct { uint64_t schema; size_t size; const void *bytes; } Payload;
enum { POP = 4, STRING = 75, RAW = 1023 };

static char text[300001];

int main(void) {
    nvtxInitialize(NULL);
    intptr_t slots[63] = {0};
    struct { size_t id, count; intptr_t *slots; } segment = {0, 63, slots};
    struct { uint16_t version, size, module, compat; size_t count; void *segments, *unused[2]; } module =
        {3, sizeof module, 2, 0x0103, 1, &segment};
    void *tool = dlopen(getenv("NVTX_INJECTION64_PATH"), RTLD_NOW);
    CHECK(((int (*)(void *))dlsym(tool, "InitializeInjectionNvtxExtension"))(&module));
    int (*pop)(void *, const Payload *, size_t) = (void *)slots[POP];

    for (size_t index = 0; index < sizeof text - 1; index++) text[index] = 'a' + index % 23;
    nvtxEventAttributes_t event = named(NULL);
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(NULL, text);
    nvtxMarkEx(&event);

    // The short one comes after the long one, so it is found only if all of that is in place.
    nvtxRangePushA("long");
    pop(NULL, (Payload[]){{1022, sizeof text, text}, {STRING, SIZE_MAX, "last"}}, 2);
    nvtxRangePushA("no size");
    pop(NULL, &(Payload){RAW, SIZE_MAX, text}, 1);
}
