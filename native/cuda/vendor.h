/* The parts of CUPTI's and the CUDA driver's interfaces that the collector uses. They are the same
 * in CUDA 12 and 13. A record's later fields are left out: CUPTI steps from one to the next. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { RESULT_NOT_READY = 600, RESULT_OTHER_SUBSCRIBER = 39 };
enum { DOMAIN_DRIVER = 1, DOMAIN_RUNTIME = 2, DOMAIN_RESOURCE = 3, DOMAIN_STATE = 6 };
enum { ON_CONTEXT_CREATED = 1, ON_CONTEXT_DESTROY = 2, ON_MODULE_LOADED = 6, ON_FATAL_ERROR = 1 };
enum { SITE_ENTER = 0, FLUSH_FORCED = 1 };
enum { RECORD_COPY = 1, RECORD_FILL = 2, RECORD_KERNEL = 10, RECORD_PEER_COPY = 22 };
enum { COPY_H2D = 1, COPY_D2H = 2, COPY_H2A = 3, COPY_A2H = 4, COPY_H2H = 9, COPY_PEER = 10 };
enum { SIDE_PAGEABLE = 1 };
enum { MEMORY_HOST = 1, MEMORY_ARRAY = 3, POINTER_MEMORY_TYPE = 2, RESOURCE_LINEAR = 2 };
enum { ATTRIBUTE_INTEGRATED = 18, ATTRIBUTE_COPY_ENGINES = 40, ATTRIBUTE_READS_ANY_MEMORY = 88 };
enum { STREAM_LEGACY = 1, STREAM_PER_THREAD = 2, STREAM_NON_BLOCKING = 1 };

struct api_event {
    uint32_t site;
    const char *function_name;
    const void *parameters;
    const int *result;
    const char *kernel_name;
    void *context;
    uint32_t context_id;
    uint64_t *scratch;
    uint32_t correlation;
};

struct module_event {
    void *context, *stream;
    const struct loaded_module {
        uint32_t id;
        size_t size;
        const char *cubin;
    } * module;
};

struct state_event {
    int result;
    const char *message;
};

struct place {
    uint32_t device, context, stream;
};

struct kernel_record {
    uint32_t kind;
    uint16_t unused, registers;
    uint64_t unused_too, start, end, completed;
    struct place place;
    uint32_t grid[3], block[3];
    uint32_t static_shared, dynamic_shared, local_bytes[2];
    uint32_t correlation;
    int64_t grid_id;
    const char *name;
};

/* Also that of a fill, which has its value in place of the next four bytes. */
struct copy_record {
    uint32_t kind;
    uint8_t direction, source_kind, target_kind, flags;
    uint64_t bytes, start, end;
    struct place place;
    union {
        uint32_t correlation, source_device; /* the second, and the rest, are a peer copy's */
    };
    uint32_t source_context, target_device, target_context, peer_correlation;
};

struct launch_config {
    uint32_t grid[3], block[3], shared_bytes;
    void *stream;
};

struct copy_side {
    uint32_t memory_type;
    uint64_t host, device, array;
};

struct copy_2d {
    struct {
        size_t origin[2];
        struct copy_side side;
        size_t pitch;
    } source, target;
};

/* Also that between peers. */
struct copy_3d {
    struct {
        size_t origin[4];
        struct copy_side side;
        size_t context, pitch, height;
    } source, target;
};

struct texture_resource {
    uint32_t type;
    uint64_t address;
};

typedef void event_handler(void *unused, uint32_t domain, uint32_t id, const void *event);
typedef void buffer_giver(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void buffer_taker(void *context, uint32_t stream, uint8_t *buffer, size_t size,
                          size_t used);

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(GetVersion, uint32_t *)                                                                      \
    X(GetResultString, int, const char **)                                                         \
    X(Subscribe, void **, event_handler *, void *)                                                 \
    X(Unsubscribe, void *)                                                                         \
    X(EnableCallback, uint32_t, void *, uint32_t, uint32_t)                                        \
    X(GetCallbackName, uint32_t, uint32_t, const char **)                                          \
    X(GetDeviceId, void *, uint32_t *)                                                             \
    X(GetStreamIdEx, void *, void *, uint8_t, uint32_t *)                                          \
    X(GetTimestamp, uint64_t *)                                                                    \
    X(ActivityRegisterCallbacks, buffer_giver *, buffer_taker *)                                   \
    X(ActivityEnable, uint32_t)                                                                    \
    X(ActivityDisable, uint32_t)                                                                   \
    X(ActivityFlushAll, uint32_t)                                                                  \
    X(ActivityGetNextRecord, uint8_t *, size_t, void **)                                           \
    X(ActivityGetNumDroppedRecords, void *, uint32_t, size_t *)

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(DriverGetVersion, int *)                                                                     \
    X(DeviceGetCount, int *)                                                                       \
    X(DeviceGetName, char *, int, int)                                                             \
    X(DeviceGetPCIBusId, char *, int, int)                                                         \
    X(DeviceGetAttribute, int *, int, int)                                                         \
    X(CtxSynchronize, void)                                                                        \
    X(PointerGetAttributes, unsigned, int *, void **, uint64_t)                                    \
    X(StreamIsCapturing, void *, int *)
