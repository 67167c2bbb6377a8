/* Structured payloads. It is compiled once for each compatibility id, as the function `CLIENT`. */
#include <sys/mman.h>
#include <unistd.h>

#include "common.h"

static uint64_t define_enum(nvtxPayloadEnum_t *variants, size_t count, size_t size) {
    nvtxPayloadEnumAttr_t attributes = {.fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_ENTRIES |
                                                     NVTX_PAYLOAD_ENUM_ATTR_FIELD_NUM_ENTRIES |
                                                     NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE,
                                        /* The mask says that this must not be read. */
                                        .name = (const char *)8,
                                        .entries = variants,
                                        .numEntries = count,
                                        .sizeOfEnum = size};
    return nvtxPayloadEnumRegister(domain, &attributes);
}

/* No offset is given, so the compiler's are the right answer. */
static void structs(void) {
    struct point { int16_t x; double y; };
    struct { char tag; struct point corners[2]; long double weight; char label[6]; } shape = {
        7, {{-1, 0.5}, {2, 1.5}}, -2.25L, "box"};
    uint64_t point = SCHEMA((.name = "point"), {0, TYPE(INT16), "x"}, {0, TYPE(DOUBLE), "y"});
    mark_with("nested",
              SCHEMA((.name = "shape"), {0, TYPE(CHAR), "tag"},
                     {FLAG(ARRAY_FIXED_SIZE), point, "corners", NULL, 2},
                     {0, TYPE(LONGDOUBLE), "weight"}, {0, TYPE(CSTRING), "label", NULL, 6}),
              &shape, sizeof shape);

#pragma pack(push, 2)
    struct { uint8_t a; uint64_t b; float c; } packed = {1, UINT64_MAX, 0.1f};
#pragma pack(pop)
    mark_with("packed",
              SCHEMA((.packAlign = 2), {0, TYPE(UINT8), "a"}, {0, TYPE(UINT64), "b"},
                     {0, TYPE(FLOAT), "c"}),
              &packed, sizeof packed);

    struct { uint8_t count; uint32_t sizes[3]; char path[4]; uint16_t mode; } varying = {
        3, {10, 20, 30}, "a/b", 644};
    mark_with("varying",
              SCHEMA((.type = KIND(DYNAMIC)), {0, TYPE(UINT8), "count"},
                     {FLAG(ARRAY_LENGTH_INDEX), TYPE(UINT32), "sizes", NULL, 0},
                     {FLAG(ARRAY_ZERO_TERMINATED), TYPE(CSTRING_UTF8), "path"},
                     {0, TYPE(UINT16), "mode"}),
              &varying, sizeof varying);
}

static void enums_and_unions(void) {
    nvtxPayloadEnum_t operations[] = {{"sum", 0}, {"none", -1}};
    nvtxPayloadEnum_t rights[] = {{"read", 1, 1}, {"write", 2, 1}};
    struct { int operation; uint8_t rights, which; union { int whole; double real; } value; } all = {
        -1, 3, 1, {.real = 0.25}};
    uint64_t either = SCHEMA((.type = KIND(UNION)), {0, TYPE(INT), "whole"}, {0, TYPE(DOUBLE), "real"});
    mark_with("enums",
              SCHEMA((.name = "choices"), {0, define_enum(operations, 2, sizeof(int)), "operation"},
                     {0, define_enum(rights, 2, 1), "rights"}, {FLAG(HIDE), TYPE(UINT8), "which"},
                     {0, either, "value", NULL, 2}),
              &all, sizeof all);
}

static void strings(void) {
    char beside[] = "beside", elsewhere[] = "elsewhere";
    int numbers[] = {4, 5, 6};
    struct { nvtxStringHandle_t registered; const char *beside; } plain = {
        nvtxDomainRegisterStringA(domain, "registered"), beside};
    uint64_t schema = SCHEMA((.name = "strings"), {0, TYPE(NVTX_REGISTERED_STRING_HANDLE), "first"},
                             {0, TYPE(CSTRING), "second"});
    nvtxPayloadData_t payloads[] = {{schema, sizeof plain, &plain},
                                    {NVTX_TYPE_PAYLOAD_SCHEMA_REFERENCED, sizeof beside, beside},
                                    {TYPE(CSTRING), SIZE_MAX, "unmeasured"}};
    mark_with_all("strings", payloads, 3);

    struct { const char *text, *null; uint16_t count; int *numbers; } deep = {elsewhere, NULL, 2, numbers};
    mark_with("copied",
              SCHEMA((.flags = NVTX_PAYLOAD_SCHEMA_FLAG_DEEP_COPY), {FLAG(DEEP_COPY), TYPE(CSTRING), "text"},
                     {FLAG(DEEP_COPY), TYPE(CSTRING), "null"}, {0, TYPE(UINT16), "count"},
                     {FLAG(DEEP_COPY) | FLAG(POINTER) | FLAG(ARRAY_LENGTH_INDEX), TYPE(INT), "numbers", NULL, 2}),
              &deep, sizeof deep);
    memset(elsewhere, 'x', sizeof elsewhere - 1);
}

/* These calls have no attributes, so entries stand for them. */
static void calls_of_the_extension(void) {
    struct { char name[8]; uint32_t category, color; int64_t step; } event = {"", 3, 0xFF102030, 1};
    nvtxPayloadData_t payload = {
        SCHEMA((.name = "event"), {FLAG(EVENT_MESSAGE), TYPE(CSTRING), "name", NULL, 8},
               {0, TYPE(CATEGORY)}, {0, TYPE(COLOR_ARGB)}, {0, TYPE(INT64), "step"}),
        sizeof event, &event};
    int status = 404;
    nvtxPayloadData_t late = {SCHEMA((.name = "late"), {0, TYPE(INT), "status"}), sizeof status, &status};

    strcpy(event.name, "pushed");
    nvtxRangePushPayload(domain, &payload, 1);
    strcpy(event.name, "started");
    nvtxRangeId_t id = nvtxRangeStartPayload(domain, &payload, 1);
    strcpy(event.name, "marked");
    nvtxMarkPayload(domain, &payload, 1);
    nvtxRangeEndPayload(domain, id, &late, 1);
    strcpy(event.name, "renamed");
    event.step = 2;
    nvtxRangePopPayload(domain, &payload, 1);
}

/* NCCL chooses its schemas' ids, pushes through the core, and pops through the extension. */
static void as_nccl_does(void) {
    struct { uint64_t communicator; int ranks; } init = {0xABC, 8};
    uint64_t id = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START + NVTX_EXT_PAYLOAD_COMPATID;
    nvtxEventAttributes_t event = named("ncclCommInitRank");
    nvtxDomainRangePushEx(domain, &event);
    SCHEMA((.schemaId = id, .payloadStaticSize = sizeof init), {0, TYPE(UINT64), "NCCL communicator ID"},
           {0, TYPE(INT), "No. of ranks", NULL, 0, 8});
    nvtxRangePopPayload(domain, &(nvtxPayloadData_t){id, sizeof init, &init}, 1);
    event = named("after");
    nvtxDomainRangePushEx(domain, &event);
    nvtxDomainRangePop(domain);
}

static void undecodable(void) {
    uint64_t value = 1;
    nvtxEventAttributes_t event = named("kept");
    nvtxPayloadRangePush(domain, &event, SCHEMA((.name = "future"), {0, 99, "x"}), &value, 8);
    nvtxDomainRangePop(domain);

    /* Without DEEP_COPY, a pointer may be anything. */
    mark_with("wild", SCHEMA((.name = "wild"), {0, TYPE(CSTRING), "text"}), &value, 8);
}

/* Each ends where memory does, so a byte more would be a crash. */
static void at_a_guard_page(void) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *end = memory + page;
    mprotect(end, page, PROT_NONE);
    memcpy(end - 3, "abc", 3);
    mark_with("odd size", TYPE(CSTRING), end - 3, 3);
    mark_with("short",
              SCHEMA((.name = "long", .payloadStaticSize = 64), {0, TYPE(UINT8), "a"}, {0, TYPE(UINT64), "b"}),
              end - 3, 3);
    mark_with("endless",
              SCHEMA((.name = "endless", .type = KIND(DYNAMIC)), {FLAG(ARRAY_ZERO_TERMINATED), TYPE(CSTRING), "text"}),
              end - 3, 3);
    mark_with("empty", TYPE(UINT64), end, 0);
    end[-1] = 0;
    mark_with("unmeasured", TYPE(CSTRING), end - 3, SIZE_MAX);
    munmap(memory, 2 * page);
}

void CLIENT(void) {
    domain = nvtxDomainCreateA("payloads");
    if (!nvtxDomainIsEnabled(domain)) return;
    structs();
    enums_and_unions();
    strings();
    calls_of_the_extension();
    as_nccl_does();
    undecodable();
    at_a_guard_page();
}
