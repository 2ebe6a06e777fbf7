/* A libcupti.so.13 over the mock driver. As the real one does, it takes one subscriber, stamps with
 * the wall clock, and keeps a buffer until all its work has ended. MOCK_CUPTI names a fault. */
#include "mock.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_IDS = 1024 };

static const char *const names[][MOST_IDS] = {
#include "names.h" /* made from NVIDIA's enumerations */
};

static struct buffer {
    uint8_t *data;
    size_t size, used;
    uint64_t end_ns;
    struct buffer *next;
} * oldest, *newest;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_CallbackFunc subscriber;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static char callbacks[CUPTI_CB_DOMAIN_SIZE][MOST_IDS], kinds[CUPTI_ACTIVITY_KIND_COUNT];
static const char *fault = "";
static size_t dropped;

static size_t size_of(const CUpti_Activity *record) {
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        return sizeof(CUpti_ActivityMemcpyPtoP4);
    return record->kind == CUPTI_ACTIVITY_KIND_MEMCPY   ? sizeof(CUpti_ActivityMemcpy6)
           : record->kind == CUPTI_ACTIVITY_KIND_MEMSET ? sizeof(CUpti_ActivityMemset4)
                                                        : sizeof(CUpti_ActivityKernel10);
}

/* Every kind has its start and end here. */
static uint64_t *stamps_of(void *record) {
    return &((CUpti_ActivityMemcpy6 *)record)->start;
}

static void deliver(int is_forced) {
    uint64_t now = clock_now(CLOCK_MONOTONIC);
    uint64_t shift = clock_now(CLOCK_REALTIME) - now;
    while (oldest && (is_forced || oldest->end_ns <= now)) {
        struct buffer *buffer = oldest;
        for (CUpti_Activity *r = NULL; !cuptiActivityGetNextRecord(buffer->data, buffer->used, &r);)
            for (uint64_t i = 0, has_ended = stamps_of(r)[1] <= now; i < 2; i++)
                stamps_of(r)[i] = has_ended ? stamps_of(r)[i] + shift : 0;
        complete(NULL, 0, buffer->data, buffer->size, buffer->used);
        if (!(oldest = buffer->next))
            newest = NULL;
        free(buffer);
    }
}

static void record(const void *data, size_t size) {
    static int count;
    if (!kinds[((const CUpti_Activity *)data)->kind] || !strcmp(fault, "is-silent"))
        return;
    pthread_mutex_lock(&lock);
    if (!newest || newest->used + size > newest->size) {
        struct buffer *buffer = calloc(1, sizeof *buffer);
        request(&buffer->data, &buffer->size, &(size_t){0});
        newest = *(newest ? &newest->next : &oldest) = buffer;
    }
    if (!strcmp(fault, "drops") && count++ % 2) {
        dropped++;
    } else {
        uint64_t end_ns = stamps_of(memcpy(newest->data + newest->used, data, size))[1];
        newest->end_ns = end_ns > newest->end_ns ? end_ns : newest->end_ns;
        newest->used += size;
    }
    pthread_mutex_unlock(&lock);
}

static void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
        mock_note_module(((const CUpti_ResourceData *)data)->resourceDescriptor);
    if (subscriber && callbacks[domain][id])
        subscriber(NULL, domain, id, data);
}

int mock_is_tracing(void) {
    return kinds[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
}

__attribute__((constructor)) static void attach(void) {
    mock_tool = (struct mock_tool){notify, record, mock_watch};
    fault = getenv("MOCK_CUPTI") ?: "";
}

CUptiResult cuptiGetVersion(uint32_t *version) {
    return *version = strcmp(fault, "is-old") ? CUPTI_API_VERSION : 17, 0;
}
CUptiResult cuptiGetResultString(CUptiResult result, const char **text) {
    return *text = "a mock's error", 0;
}
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                           void *data) {
    if (subscriber)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    return subscriber = callback, *handle = (void *)&subscriber, 0;
}
CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
    return memset(callbacks, 0, sizeof callbacks), subscriber = NULL, 0;
}
CUptiResult cuptiEnableCallback(uint32_t on, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    return callbacks[domain][id] = on, 0;
}
CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name) {
    return id < MOST_IDS && (*name = names[domain][id]) ? 0 : CUPTI_ERROR_INVALID_PARAMETER;
}
CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *id) {
    return *id = context->device, 0;
}
CUptiResult cuptiGetStreamIdEx(CUcontext context, CUstream stream, uint8_t own, uint32_t *id) {
    return *id = mock_stream_id(stream), 0;
}
CUptiResult cuptiGetTimestamp(uint64_t *stamp) {
    return *stamp = clock_now(CLOCK_REALTIME), 0;
}
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc give,
                                           CUpti_BuffersCallbackCompleteFunc take) {
    return request = give, complete = take, 0;
}
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    return strcmp(fault, "refuses") ? kinds[kind] = 1, 0 : CUPTI_ERROR_NOT_SUPPORTED;
}
CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    return kinds[kind] = 0;
}
CUptiResult cuptiActivityFlushAll(uint32_t flags) {
    while (!strcmp(fault, "hangs"))
        pause();
    pthread_mutex_lock(&lock);
    deliver(flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return pthread_mutex_unlock(&lock);
}
CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **at) {
    *at = (CUpti_Activity *)(*at ? (uint8_t *)*at + size_of(*at) : buffer);
    return (uint8_t *)*at < buffer + used ? 0 : CUPTI_ERROR_MAX_LIMIT_REACHED;
}
CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count) {
    return *count = dropped, dropped = 0;
}
