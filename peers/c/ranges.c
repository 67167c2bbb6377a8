/* The benchmark's function, annotated with NVIDIA's C headers. */
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtPayload.h>

static nvtxDomainHandle_t domain;
static nvtxEventAttributes_t attributes, with_fields;
static uint64_t schema;

void c_prepare(void) {
    domain = nvtxDomainCreateA("c");
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    attributes.message.registered = nvtxDomainRegisterStringA(domain, "c_registered");

    nvtxPayloadSchemaEntry_t entries[] = {
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT64, .name = "offset"},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT64, .name = "size", .offset = 8},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT64, .name = "depth", .offset = 16},
    };
    /* The mask's names differ between versions of the headers: type, entries, count and size. */
    nvtxPayloadSchemaAttr_t layout = {.fieldMask = 0x74, .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
                                      .entries = entries, .numEntries = 3, .payloadStaticSize = 24};
    schema = nvtxPayloadSchemaRegister(domain, &layout);
    with_fields = attributes;
    with_fields.message.registered = nvtxDomainRegisterStringA(domain, "c_with_fields");
    with_fields.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    with_fields.reserved0 = 1;
}

uint64_t c_with_fields(uint64_t x) {
    uint64_t fields[] = {x, x + 1, x + 2};
    nvtxPayloadData_t data = {schema, sizeof fields, fields};
    nvtxEventAttributes_t event = with_fields;
    event.payload.ullValue = (uintptr_t)&data;
    nvtxDomainRangePushEx(domain, &event);
    uint64_t result = 3 * x + 1;
    nvtxDomainRangePop(domain);
    return result;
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
