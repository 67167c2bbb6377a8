// Fields, counters and a deferred range, and three ranges that never close. With an argument it
// ends in `_exit`, which gives Nsight no chance to take the last events.
#include <nvtx3/nvToolsExtCounters.h>
#include <nvtx3/nvToolsExtSemanticsTime.h>
#include <unistd.h>

#define COUNT(array) (sizeof array / sizeof *array)

static uint64_t schema(nvtxDomainHandle_t domain, const char *name, uint64_t flags, size_t size,
                       const nvtxPayloadSchemaEntry_t *entries, size_t count) {
    nvtxPayloadSchemaAttr_t attributes = {
        .fieldMask = 0x7E, .name = name, .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC, .flags = flags,
        .entries = entries, .numEntries = count, .payloadStaticSize = size};
    return nvtxPayloadSchemaRegister(domain, &attributes);
}

static nvtxEventAttributes_t named(const char *name) {
    return (nvtxEventAttributes_t){.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = name};
}

static void fields(nvtxDomainHandle_t domain) {
    nvtxPayloadEnum_t modes[] = {{"Fast", 1}, {"Slow", 2}};
    uint64_t mode = nvtxPayloadEnumRegister(domain, &(nvtxPayloadEnumAttr_t){
        .fieldMask = 0x1E, .name = "Mode", .entries = modes, .numEntries = 2, .sizeOfEnum = 4});
    struct { uint64_t size; int32_t offset, mode; double ratio; nvtxStringHandle_t file; } read = {
        UINT64_MAX, -3, 2, 0.5, nvtxDomainRegisterStringA(domain, "a.bin")};
    nvtxPayloadSchemaEntry_t entries[] = {
        {0, NVTX_PAYLOAD_ENTRY_TYPE_UINT64, "size"},
        {0, NVTX_PAYLOAD_ENTRY_TYPE_INT32, "offset"},
        {0, mode, "mode"},
        {0, NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, "ratio"},
        {0, NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE, "file"}};
    nvtxPayloadData_t data[] = {
        {schema(domain, "read", 0, sizeof read, entries, COUNT(entries)), sizeof read, &read}};

    nvtxEventAttributes_t early = named("early"), late = named("late");
    NVTX_PAYLOAD_EVTATTR_SET_MULTIPLE(early, data);
    nvtxDomainRangePushEx(domain, &early);
    nvtxDomainRangePop(domain);
    nvtxDomainRangePushEx(domain, &late);
    nvtxRangePopPayload(domain, data, 1);
}

static void counters(nvtxDomainHandle_t domain) {
    nvtxCounterAttr_t counter = {sizeof counter, NVTX_PAYLOAD_ENTRY_TYPE_INT64, "queued"};
    uint64_t queued = nvtxCounterRegister(domain, &counter);
    nvtxCounterSampleInt64(domain, queued, -7);
    nvtxCounterSampleInt64(domain, queued, 9);

    struct { uint64_t used; double load; } heap = {4096, 0.25};
    nvtxPayloadSchemaEntry_t entries[] = {{0, NVTX_PAYLOAD_ENTRY_TYPE_UINT64, "used"},
                                          {0, NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, "load"}};
    counter.name = "heap";
    counter.schemaId =
        schema(domain, "heap", NVTX_PAYLOAD_SCHEMA_FLAG_COUNTER_GROUP, sizeof heap, entries, 2);
    nvtxCounterSample(domain, nvtxCounterRegister(domain, &counter), &heap, sizeof heap);
}

static void deferred(nvtxDomainHandle_t domain) {
    nvtxSemanticsTime_t clock = {{sizeof clock, NVTX_SEMANTIC_ID_TIME_V1, NVTX_TIME_SEMANTIC_VERSION},
                                 NVTX_TIMESTAMP_TYPE_TOOL_PROVIDED};
    uint64_t time = NVTX_PAYLOAD_ENTRY_FLAG_TIMESTAMP, type = NVTX_PAYLOAD_ENTRY_TYPE_INT64;
    nvtxPayloadSchemaEntry_t entries[] = {
        {time | NVTX_PAYLOAD_ENTRY_FLAG_RANGE_BEGIN, type, "begin", .semantics = &clock.header},
        {time | NVTX_PAYLOAD_ENTRY_FLAG_RANGE_END, type, "end", .semantics = &clock.header},
        {NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "name", 0, 16}};
    struct { int64_t begin, end; char name[16]; } event = {nvtxTimestampGet(), 0, "deferred"};
    usleep(100);
    event.end = nvtxTimestampGet();
    uint64_t id = schema(domain, "copy", NVTX_PAYLOAD_SCHEMA_FLAG_RANGE_PUSHPOP, sizeof event, entries, 3);
    nvtxEventSubmit(domain, &(nvtxPayloadData_t){id, sizeof event, &event}, 1);
}

int main(int count, char **arguments) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("app");
    fields(domain);
    counters(domain);
    deferred(domain);

    nvtxRangeStartA("never ended");
    nvtxRangePushA("outer");
    nvtxRangePushA("inner");
    nvtxRangePushA("closed");
    nvtxRangePop();
    nvtxMarkA("last");
    // Nsight must have had time for some of them, or it takes the process for one without NVTX.
    if (count > 1) usleep(300000), _exit(0);
}
