/* What the clients of the extensions share. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#include <nvtx3/nvToolsExtPayload.h>

#define TYPE(name) NVTX_PAYLOAD_ENTRY_TYPE_##name
#define FLAG(name) NVTX_PAYLOAD_ENTRY_FLAG_##name
#define KIND(name) NVTX_PAYLOAD_SCHEMA_TYPE_##name
#define HAS(name) NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_##name
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Registers a schema: the members of its attributes in brackets, then its entries. */
#define SCHEMA(members, ...)                                                                       \
    define_schema((nvtxPayloadSchemaAttr_t){UNBRACKET members},                                    \
                  (nvtxPayloadSchemaEntry_t[]){__VA_ARGS__},                                       \
                  COUNT(((nvtxPayloadSchemaEntry_t[]){__VA_ARGS__})))
#define UNBRACKET(...) __VA_ARGS__

/* Tests run in parallel. */
static _Thread_local nvtxDomainHandle_t domain;

static inline uint64_t define_schema(nvtxPayloadSchemaAttr_t schema,
                                     const nvtxPayloadSchemaEntry_t *entries, size_t count) {
    schema.fieldMask = HAS(TYPE) | HAS(ENTRIES) | HAS(NUM_ENTRIES) | HAS(FLAGS) | HAS(ALIGNMENT) |
                       (schema.name ? HAS(NAME) : 0) | (schema.schemaId ? HAS(SCHEMA_ID) : 0) |
                       (schema.payloadStaticSize ? HAS(STATIC_SIZE) : 0);
    schema.type = schema.type ? schema.type : KIND(STATIC);
    schema.entries = entries;
    schema.numEntries = count;
    return nvtxPayloadSchemaRegister(domain, &schema);
}

static inline nvtxEventAttributes_t named(const char *name) {
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = name};
}

static inline void mark_with_all(const char *name, nvtxPayloadData_t *payloads, int count) {
    nvtxEventAttributes_t event = named(name);
    event.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    event.reserved0 = count;
    event.payload.ullValue = (uintptr_t)payloads;
    nvtxDomainMarkEx(domain, &event);
}

static inline void mark_with(const char *name, uint64_t schema, const void *bytes, size_t size) {
    mark_with_all(name, &(nvtxPayloadData_t){schema, size, bytes}, 1);
}

static inline void pause_ms(long milliseconds) {
    nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
}
