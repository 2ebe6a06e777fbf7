#include "cuda/copies.h"

#include "cuda/buffers.h"
#include "cuda/library.h"

/* The driver takes this much pageable memory at once, and does not wait for the stream. */
enum { STAGED_BYTES = 64 << 10 };
/* Copies are searched for pointers up to these sizes. The second is all of constant memory. */
enum { TABLE_BYTES = 4096, VARIABLE_BYTES = 64 << 10 };

struct side {
    uint32_t buffer; /* 0 for the host */
    uint64_t offset;
    bool is_pageable, is_followed;
};

uint64_t copy_side_address(const struct copy_side *side) {
    if (side->memory_type == MEMORY_ARRAY)
        return 0;
    return side->memory_type == MEMORY_HOST ? side->host : side->device;
}

/* The address decides, because the direction that a program states may be "default". */
static struct side side_at(uint64_t address) {
    struct allocation found = buffer_at(address);
    if (found.id && found.memory == IN_PINNED)
        return (struct side){0};
    if (found.id)
        return (struct side){found.id, address - found.start, .is_followed = true};
    unsigned type = 0;
    if (address &&
        !driver.PointerGetAttributes(1, &(int){POINTER_MEMORY_TYPE}, &(void *){&type}, address) &&
        type <= MEMORY_HOST)
        return (struct side){.is_pageable = !type};
    return (struct side){.buffer = buffer_of_the_rest()};
}

static bool has_waited(struct copy copy, struct side source, struct side target) {
    if (!copy.is_async)
        return !source.buffer || !target.buffer;
    return target.is_pageable || (source.is_pageable && copy.bytes > STAGED_BYTES);
}

static void append(struct transfer transfer) {
    transfer.api = API_CUDA;
    if (trace_is_recording())
        *(struct transfer *)trace_append(TABLE_TRANSFERS, NULL) = transfer;
}

enum copy_outcome record_copy(struct copy copy) {
    struct side source = side_at(copy.source), target = side_at(copy.target);
    if (!source.buffer && !target.buffer)
        return COPY_ON_HOST;
    bool waited = has_waited(copy, source, target);
    struct side device = target.buffer ? target : source;
    struct transfer transfer = {
        .offset = device.offset,
        .bytes = device.is_followed ? copy.bytes : 0,
        .host_address = !source.buffer   ? copy.source
                        : !target.buffer ? copy.target
                                         : 0,
        .correlation = copy.correlation,
        .source = source.buffer,
        .target = target.buffer,
    };
    const void *host = (const void *)transfer.host_address;
    if (!source.buffer && copy.bytes <= (target.is_followed ? TABLE_BYTES : VARIABLE_BYTES))
        buffers_share_pointed_to(host, copy.bytes);
    /* Until an asynchronous copy runs, other work may still change its bytes. */
    if (waited || (source.is_pageable && !copy.has_dependency))
        transfer.content = trace_content(host, transfer.bytes, device.buffer, device.offset);
    append(transfer);
    return waited ? COPY_WAITED : COPY_QUEUED;
}

void record_fill(struct copy fill) {
    struct allocation found = buffer_at(fill.target);
    append((struct transfer){
        .offset = found.id ? fill.target - found.start : 0,
        .bytes = found.id ? fill.bytes : 0,
        .correlation = fill.correlation,
        .target = found.id ? found.id : buffer_of_the_rest(),
    });
}
