#include "cuda/actions.h"

#include "cuda/activity.h"
#include "cuda/bindings.h"
#include "cuda/buffers.h"
#include "cuda/builds.h"
#include "cuda/copies.h"
#include "cuda/map.h"
#include "cuda/queues.h"
#include "cuda/streams.h"

#define NUMBER(which) argument_of(function, event->parameters, which)
#define POINTER(type, which) ((type *)NUMBER(which))

static struct map queues_of_events = EMPTY_MAP;

void *stream_of(const struct function *function, const struct api_event *event) {
    void *stream = POINTER(void, ARG_STREAM);
    if (function->action == DO_LAUNCH && NUMBER(ARG_DETAILS))
        stream = POINTER(struct launch_config, ARG_DETAILS)->stream;
    return stream
               ? stream
               : (void *)(uintptr_t)(function->is_per_thread ? STREAM_PER_THREAD : STREAM_LEGACY);
}

/* A subject's meaning depends on the role, and a launch may load a module or allocate. */
static void set_subject(struct call *call, const struct function *function, uint32_t subject) {
    if (call->role == function->role)
        call->subject = subject;
}

static void submit(const struct function *function, const struct api_event *event,
                   struct call *call) {
    struct copy copy = {
        .source = NUMBER(ARG_SOURCE),
        .target = NUMBER(ARG_TARGET),
        .bytes = NUMBER(ARG_SIZE),
        .correlation = call->correlation = event->correlation,
        .is_async = function->is_async,
        .has_dependency = stream_submits(stream_of(function, event)),
    };
    call->flags |= copy.has_dependency ? CALL_HAS_DEPENDENCY : 0;
    if (function->action == DO_COPY_2D) {
        copy.source = copy_side_address(&POINTER(struct copy_2d, ARG_DETAILS)->source.side);
        copy.target = copy_side_address(&POINTER(struct copy_2d, ARG_DETAILS)->target.side);
    } else if (function->action == DO_COPY_3D) {
        copy.source = copy_side_address(&POINTER(struct copy_3d, ARG_DETAILS)->source.side);
        copy.target = copy_side_address(&POINTER(struct copy_3d, ARG_DETAILS)->target.side);
    } else if (function->offsets[ARG_SIZE] >= 0 && !copy.bytes) {
        call->role = ROLE_OTHER;
        return;
    }
    if (function->action == DO_LAUNCH) {
        activity_expect_kernel(event->correlation, event->kernel_name);
        set_subject(call, function, bindings_of(event->kernel_name, POINTER(void *, ARG_VALUES)));
    } else if (function->action >= DO_FILL_8) {
        copy.bytes <<= function->action - DO_FILL_8;
        record_fill(copy);
    } else if (function->action != DO_SUBMIT) {
        enum copy_outcome outcome = record_copy(copy);
        call->flags |= outcome == COPY_WAITED ? CALL_BLOCKS : 0;
        call->role = outcome == COPY_ON_HOST ? ROLE_OTHER : call->role;
    }
}

static uint32_t allocate(const struct function *function, const struct api_event *event,
                         enum memory memory) {
    uint64_t rows = NUMBER(ARG_SIZE), *pitch = POINTER(uint64_t, ARG_PITCH);
    uint64_t *address = POINTER(uint64_t, ARG_RESULT);
    return address ? buffer_add(*address, pitch ? rows * *pitch : rows, memory) : 0;
}

static void note_managed_memory(void) {
    static bool has_noted;
    trace_note_once(&has_noted, "cuda-managed-memory",
                    "The program uses managed memory, whose migrations are not traced. Their time "
                    "is part of the kernels' and the host's, and their bytes are not counted.");
}

static uint32_t load(const struct function *function, const struct api_event *event) {
    struct build build = {POINTER(void, ARG_DETAILS), POINTER(uint32_t, ARG_OPTIONS),
                          POINTER(void *, ARG_VALUES), NUMBER(ARG_NUMBER), event->context_id};
    return function->action == DO_LOAD_FILE ? build_from_file(build) : build_from_image(build);
}

void action_begin(const struct function *function, const struct api_event *event,
                  struct call *call) {
    if (function->action == DO_WAIT_EVENT) {
        call->flags |= CALL_ON_EVENT;
        set_subject(call, function, map_get(&queues_of_events, NUMBER(ARG_EVENT)));
    } else if (function->action == DO_FREE && NUMBER(ARG_TARGET)) {
        set_subject(call, function, buffer_remove(NUMBER(ARG_TARGET)));
        /* It waits for all of the device's work. */
        if (call->role == ROLE_FREE && !function->is_async)
            call->flags |= CALL_BLOCKS;
    }
}

void action_end(const struct function *function, const struct api_event *event, struct call *call) {
    bool has_stream = function->offsets[ARG_STREAM] >= 0 || function->action == DO_LAUNCH;
    if (has_stream && stream_is_captured(stream_of(function, event))) {
        call->role = ROLE_OTHER;
        return;
    }
    switch (function->action) {
    case DO_LAUNCH ... DO_FILL_32:
        submit(function, event, call);
        break;
    case DO_ALLOCATE:
        set_subject(call, function, allocate(function, event, IN_DEVICE));
        break;
    case DO_ALLOCATE_PINNED:
        set_subject(call, function, allocate(function, event, IN_PINNED));
        break;
    case DO_ALLOCATE_MANAGED:
        set_subject(call, function, allocate(function, event, IN_MANAGED));
        note_managed_memory();
        break;
    case DO_PIN:
        buffer_add(NUMBER(ARG_TARGET), NUMBER(ARG_SIZE), IN_PINNED);
        break;
    case DO_SHARE:
        buffer_share(NUMBER(ARG_TARGET));
        break;
    case DO_IMPORT:
        buffer_of_the_rest();
        break;
    case DO_MAKE_TEXTURE:
        if (POINTER(struct texture_resource, ARG_DETAILS)->type >= RESOURCE_LINEAR)
            buffer_share(POINTER(struct texture_resource, ARG_DETAILS)->address);
        break;
    case DO_LOAD_IMAGE:
    case DO_LOAD_FILE:
        if (call->role == ROLE_BUILD)
            call->subject = load(function, event);
        break;
    case DO_MAKE_STREAM:
        stream_created(*POINTER(void *, ARG_RESULT), !(NUMBER(ARG_NUMBER) & STREAM_NON_BLOCKING));
        break;
    case DO_WAIT_STREAM:
        set_subject(call, function, queue_of_stream(event, stream_of(function, event)));
        break;
    case DO_RECORD_EVENT:
        map_set(&queues_of_events, NUMBER(ARG_EVENT),
                queue_of_stream(event, stream_of(function, event)));
        break;
    case DO_ORDER:
        buffer_share(NUMBER(ARG_TARGET));
        stream_waits(stream_of(function, event));
        call->flags |= CALL_HAS_DEPENDENCY;
        break;
    case DO_BEGIN_CAPTURE:
    case DO_END_CAPTURE:
        streams_count_capture(function->action == DO_BEGIN_CAPTURE ? 1 : -1);
        break;
    default:
        break;
    }
}
