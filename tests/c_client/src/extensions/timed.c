/* Counters, and events that are handed in afterwards. */
#include "common.h"

#include <nvtx3/nvToolsExtCounters.h>
#include <nvtx3/nvToolsExtSemanticsCounters.h>
#include <nvtx3/nvToolsExtSemanticsTime.h>

static nvtxSemanticsCounter_t unit(const char *name, uint64_t denominator) {
    nvtxSemanticsHeader_t header = {sizeof(nvtxSemanticsCounter_t), NVTX_SEMANTIC_ID_COUNTERS_V1,
                                    NVTX_COUNTER_SEMANTIC_VERSION};
    return (nvtxSemanticsCounter_t){header, 0, name, 1, denominator};
}

static nvtxSemanticsTime_t on_clock(uint64_t clock) {
    return (nvtxSemanticsTime_t){
        {sizeof(nvtxSemanticsTime_t), NVTX_SEMANTIC_ID_TIME_V1, NVTX_TIME_SEMANTIC_VERSION}, clock};
}

static uint64_t counter(const char *name, uint64_t schema, const nvtxSemanticsHeader_t *semantics) {
    nvtxCounterAttr_t attributes = {sizeof attributes, schema, name, .semantics = semantics};
    return nvtxCounterRegister(domain, &attributes);
}

static int64_t monotonic(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void counters(void) {
    domain = nvtxDomainCreateA("counters");
    nvtxSemanticsCounter_t jobs = unit("jobs", 1), watts = unit("W", 1000);
    uint64_t queued = counter("queued", TYPE(INT64), &jobs.header);
    nvtxCounterSampleInt64(domain, queued, -3);
    nvtxCounterSampleNoValue(domain, queued, NVTX_COUNTER_SAMPLE_UNAVAILABLE);
    nvtxCounterSampleNoValue(domain, queued, NVTX_COUNTER_SAMPLE_ZERO);
    nvtxCounterSampleFloat64(domain, counter("load", TYPE(DOUBLE), NULL), 0.75);

    struct { uint32_t milliwatts; float celsius; } board = {1500, 40.5f};
    uint64_t group = SCHEMA((.flags = NVTX_PAYLOAD_SCHEMA_FLAG_COUNTER_GROUP),
                            {FLAG(COUNTER), TYPE(UINT32), "power", .semantics = &watts.header},
                            {FLAG(COUNTER), TYPE(FLOAT), "heat"});
    nvtxCounterSample(domain, counter("board", group, NULL), &board, sizeof board);

    /* The later sample is given first. */
    nvtxSemanticsTime_t clock = on_clock(NVTX_TIMESTAMP_TYPE_TOOL_PROVIDED);
    uint64_t batched = counter("batched", TYPE(UINT16), &clock.header);
    int64_t times[2] = {nvtxTimestampGet()};
    pause_ms(2);
    times[1] = nvtxTimestampGet();
    pause_ms(2);
    uint16_t values[] = {1, 2, 3};
    nvtxCounterSample(domain, batched, &values[2], sizeof *values);
    nvtxCounterBatchSubmit(domain, &(nvtxCounterBatch_t){batched, values, 2 * sizeof *values, 0, times, sizeof times});
}

void deferred(void) {
    domain = nvtxDomainCreateA("deferred");
    nvtxEventAttributes_t around = named("around");
    nvtxDomainRangePushEx(domain, &around);
    pause_ms(2);
    int64_t tool = nvtxTimestampGet(), system = monotonic();
    pause_ms(12);
    nvtxDomainRangePop(domain);

    struct { int64_t time; char name[8]; } mark = {tool, "instant"};
    uint64_t schema = SCHEMA((.flags = NVTX_PAYLOAD_SCHEMA_FLAG_MARK), {FLAG(TIMESTAMP) | FLAG(MARK), TYPE(INT64)},
                             {FLAG(EVENT_MESSAGE), TYPE(CSTRING), NULL, NULL, 8});
    nvtxEventSubmit(domain, &(nvtxPayloadData_t){schema, sizeof mark, &mark}, 1);

    const char names[] = "skipped\0copy\0kernel";
    struct { int64_t begin, end; const char *name; uint64_t bytes; } ranges[] = {
        {system + 5000000, system + 9000000, names + 13, 0}, {system, system + 3000000, names + 8, 4096}};
    nvtxSemanticsTime_t clock = on_clock(NVTX_TIMESTAMP_TYPE_CPU_CLOCK_GETTIME_MONOTONIC);
    schema = SCHEMA((.flags = NVTX_PAYLOAD_SCHEMA_FLAG_RANGE_STARTEND, .payloadStaticSize = sizeof *ranges),
                    {FLAG(TIMESTAMP) | FLAG(RANGE_BEGIN), TYPE(INT64), .semantics = &clock.header},
                    {FLAG(TIMESTAMP) | FLAG(RANGE_END), TYPE(INT64), .semantics = &clock.header},
                    {FLAG(EVENT_MESSAGE), TYPE(CSTRING)}, {0, TYPE(UINT64), "bytes"});
    nvtxEventBatchSubmit(domain, &(nvtxEventBatch_t){schema, sizeof ranges, ranges, .flags = NVTX_BATCH_FLAG_UNSORTED,
                                                     .flexData = names, .flexDataSize = sizeof names - 8,
                                                     .flexDataOffset = 8});
}
