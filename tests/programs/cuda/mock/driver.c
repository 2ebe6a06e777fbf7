/* A libcuda.so.1 with two GPUs, which keep time and compute nothing. A kernel with `spin` in its
 * name lasts as many nanoseconds as its first argument says. `saxpy` and `horner` last as
 * long as on an H100 at its peaks. Copies move 10 GB/s, and no bytes.
 * The host faults if it touches device memory. Only launches may come from several threads. */
#include "mock.h"
#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LATENCY_NS = 3000, SHORT_NS = 2000, BYTES_PER_NS = 10, MOST = 64 };

struct CUstream_st {
    uint32_t id;
    int is_blocking;
    uint64_t free_ns;
    CUgraph capture;
};
struct CUevent_st {
    uint64_t at_ns;
};
struct CUfunc_st {
    char *name;
};
struct CUgraph_st {
    int count;
    struct node {
        CUfunction function;
        uint64_t ns, rounds;
    } nodes[MOST];
};

struct mock_tool mock_tool;
static struct CUctx_st contexts[2] = {{1, 0}, {2, 1}}, *current;
static struct CUstream_st streams[MOST] = {{7, 1}, {8, 1}}; /* first, each context's default */
static struct region {
    uint64_t start, bytes;
    CUmemorytype type;
} regions[MOST];
static int stream_count = 2, device_count = 2, first_device;
static uint32_t calls;
static __thread uint32_t correlation, depth;

static uint64_t now(void) {
    return clock_now(CLOCK_MONOTONIC);
}

static void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_CallbackData *data) {
    data->context = current;
    data->contextUid = current ? current->id : 0;
    if (mock_tool.notify)
        mock_tool.notify(domain, id, data);
}

void mock_enter(CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_CallbackData *data) {
    if (!depth++)
        correlation = __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
    data->correlationId = correlation;
    notify(domain, id, data);
}

void mock_exit(CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_CallbackData *data) {
    data->callbackSite = CUPTI_API_EXIT;
    notify(domain, id, data);
    depth--;
}

static CUstream real(CUstream stream) {
    return stream && stream != CU_STREAM_LEGACY ? stream : &streams[current->device];
}

uint32_t mock_stream_id(CUstream stream) {
    return real(stream)->id;
}

static int wait_until(uint64_t end_ns) {
    while (now() < end_ns)
        ;
    return 0;
}

static int drain(void) {
    for (int i = 0; i < stream_count; i++)
        wait_until(streams[i].free_ns);
    return 0;
}

int mock_is_idle(void) {
    for (int i = 0; i < stream_count; i++)
        if (streams[i].free_ns > now())
            return 0;
    return 1;
}

/* Returns the start. */
static uint64_t occupy(CUstream stream, uint64_t ns) {
    uint64_t start = now() + LATENCY_NS;
    for (CUstream other = streams; other < streams + stream_count; other++) {
        int is_ordered =
            stream == real(0) ? other->is_blocking : other == real(0) && stream->is_blocking;
        if ((other == stream || is_ordered) && other->free_ns > start)
            start = other->free_ns;
    }
    stream->free_ns = start + ns;
    return start;
}

#define SUBMIT(record, stream, ns)                                                                 \
    record.start = occupy(real(stream), ns), record.end = record.start + (ns);                     \
    record.deviceId = current->device, record.contextId = current->id;                             \
    record.streamId = real(stream)->id, record.correlationId = correlation;                        \
    if (mock_tool.take)                                                                            \
    mock_tool.take(&record, sizeof record)

/* As NVIDIA's can, the records after an unloading have the name of a kernel from before it. */
static const char *last_name, *stale_name;

static int run(struct node node, CUstream stream, unsigned x, unsigned y, unsigned width,
               unsigned shared, int is_in_graph) {
    last_name = node.function->name;
    CUpti_ActivityKernel10 kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                     .name = stale_name ?: last_name,
                                     .gridX = x,
                                     .gridY = y,
                                     .gridZ = 1,
                                     .blockX = width,
                                     .blockY = 1,
                                     .blockZ = 1,
                                     .dynamicSharedMemory = shared,
                                     .registersPerThread = 16};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    SUBMIT(kernel, stream, node.ns);
    if (mock_tool.watch)
        mock_tool.watch(&(struct mock_kernel){node.function->name, (uint64_t)x * y * width,
                                              node.rounds, node.ns, correlation, is_in_graph});
    return pthread_mutex_unlock(&lock);
}

static int launch(const cuLaunchKernel_params *p) {
    if (p->blockDimX > 1024)
        return CUDA_ERROR_INVALID_VALUE;
    struct node node = {p->f,
                        strstr(p->f->name, "spin") ? *(uint64_t *)p->kernelParams[0] : SHORT_NS};
    uint64_t threads = (uint64_t)p->gridDimX * p->blockDimX;
    if (strstr(p->f->name, "saxpy"))
        node.ns += (strstr(p->f->name, "strided") ? 96 : 12) * threads / 3000;
    if (strstr(p->f->name, "horner"))
        node.ns += 2 * (node.rounds = *(int *)p->kernelParams[0]) * threads / 33000;
    CUgraph graph = real(p->hStream)->capture;
    if (graph)
        return graph->nodes[graph->count++] = node, 0;
    return run(node, p->hStream, p->gridDimX, p->gridDimY, p->blockDimX, p->sharedMemBytes, 0);
}

static int replay(CUgraph graph, CUstream stream) {
    for (int i = 0; i < graph->count; i++)
        run(graph->nodes[i], stream, 1, 1, 1, 0, 1);
    return 0;
}

static struct region *region_at(uint64_t address) {
    for (struct region *region = regions; region < regions + MOST; region++)
        if (address - region->start < region->bytes)
            return region;
    return NULL;
}

static CUmemorytype type_at(uint64_t address) {
    return region_at(address) ? region_at(address)->type : 0;
}

static int allocate(void *out, size_t bytes, CUmemorytype type, int access) {
    void *memory = mmap(NULL, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    struct region *region = regions;
    while (region->bytes)
        region++;
    *region = (struct region){(uint64_t)memory, bytes, type};
    return *(void **)out = memory, wait_until(now() + 100000);
}

static int release(uint64_t address) {
    struct region *region = region_at(address);
    if (region)
        munmap((void *)address, region->bytes), region->bytes = 0;
    return drain();
}

static int copy(uint64_t to, uint64_t from, size_t bytes, CUstream stream, int is_async) {
    static const uint8_t kinds[] = {CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
                                    CUPTI_ACTIVITY_MEMORY_KIND_PINNED,
                                    CUPTI_ACTIVITY_MEMORY_KIND_DEVICE};
    int is_out = type_at(to) != CU_MEMORYTYPE_DEVICE, is_in = type_at(from) != CU_MEMORYTYPE_DEVICE;
    if (!to || !from)
        return CUDA_ERROR_INVALID_VALUE;
    if (!bytes || (is_in && is_out))
        return 0;
    CUpti_ActivityMemcpy6 record = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                    .bytes = bytes,
                                    .srcKind = kinds[type_at(from)],
                                    .dstKind = kinds[type_at(to)],
                                    .copyKind = is_in    ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD
                                                : is_out ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOH
                                                         : CUPTI_ACTIVITY_MEMCPY_KIND_DTOD};
    SUBMIT(record, stream, SHORT_NS + bytes / BYTES_PER_NS);
    int blocks = is_async ? !type_at(to) || (!type_at(from) && bytes > 65536) : is_in || is_out;
    return wait_until(blocks ? record.end : 0);
}

/* With MOCK_NO_PEER_ACCESS it goes through the host, in two halves. */
static int copy_peer(CUcontext to, CUcontext from, size_t bytes) {
    CUcontext own = current;
    for (int step = 0; getenv("MOCK_NO_PEER_ACCESS") && step < 4; step++) {
        CUpti_ActivityMemcpy6 half = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                      .bytes = bytes / 2,
                                      .copyKind = step % 2 ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD
                                                           : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH};
        current = step % 2 ? to : from;
        SUBMIT(half, 0, SHORT_NS + half.bytes / BYTES_PER_NS);
    }
    current = own;
    if (getenv("MOCK_NO_PEER_ACCESS"))
        return 0;
    CUpti_ActivityMemcpyPtoP4 record = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
                                        .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                        .bytes = bytes,
                                        .srcDeviceId = from->device,
                                        .srcContextId = from->id,
                                        .dstDeviceId = to->device,
                                        .dstContextId = to->id};
    SUBMIT(record, 0, SHORT_NS + bytes / BYTES_PER_NS);
    return 0;
}

static int fill(size_t bytes) {
    CUpti_ActivityMemset4 record = {.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes};
    SUBMIT(record, 0, SHORT_NS);
    return 0;
}

/* The image is PTX, or a fat binary that holds one plain cubin. */
static int load(const uint32_t *image) {
    const Elf64_Ehdr *elf = *image == 0xba55ed50 ? memmem(image, image[2], ELFMAG, SELFMAG) : NULL;
    CUpti_ModuleResourceData module = {
        .pCubin = (const char *)elf,
        .cubinSize = elf ? (const char *)image + 16 + image[2] - (const char *)elf : 0};
    if (mock_tool.notify)
        mock_tool.notify(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                         &(CUpti_ResourceData){current, .resourceDescriptor = &module});
    return wait_until(now() + 1000000);
}

static int order(CUstream stream, CUevent event) {
    if (stream->free_ns < event->at_ns)
        stream->free_ns = event->at_ns;
    return 0;
}

CUresult cuInit(unsigned flags) {
    static int has_started;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES"), *tool = getenv("CUDA_INJECTION64_PATH");
    if (has_started++)
        return 0;
    if (visible) {
        first_device = !strcmp(visible, "GPU-b1b1b1b1-b1b1-b1b1-b1b1-b1b1b1b1b1b1");
        device_count = first_device || !strcmp(visible, "GPU-b0b0b0b0-b0b0-b0b0-b0b0-b0b0b0b0b0b0");
    }
    if (tool)
        ((int (*)(void))dlsym(dlopen(tool, RTLD_NOW), "InitializeInjection"))();
    return device_count ? 0 : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
    return *version = atoi(getenv("MOCK_DRIVER_VERSION") ?: "13000"), 0;
}
CUresult cuDeviceGetCount(int *count) {
    return *count = device_count, 0;
}
CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    if (getenv("MOCK_GPU_NAME"))
        return snprintf(name, size, "%s", getenv("MOCK_GPU_NAME")), 0;
    return snprintf(name, size, "Mock GPU %c", 'A' + first_device + device), 0;
}
CUresult cuDeviceGetPCIBusId(char *address, int size, CUdevice device) {
    return snprintf(address, size, "0000:%X:00.0", 0x3a + first_device + device), 0;
}
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
    return memset(uuid, 0xb0 + first_device + device, sizeof *uuid), 0;
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    return *value = attribute == CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT ? 2 : 0, 0;
}
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *which, void **values,
                                CUdeviceptr address) {
    return *(unsigned *)*values = type_at(address), *which != CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
}
CUresult cuCtxSetCurrent(CUcontext context) {
    return current = context, 0;
}
/* For the runtime's variables, which no call allocates. */
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
    return allocate(address, 4096, CU_MEMORYTYPE_DEVICE, PROT_NONE);
}

#define CALL_OF(name, symbol, work, ...)                                                           \
    {                                                                                              \
        name##_params parameters = {__VA_ARGS__};                                                  \
        TRACED(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, &parameters, symbol,    \
               work);                                                                              \
    }
#define CALL(name, work, ...) CALL_OF(name, NO_KERNEL, work, __VA_ARGS__)
#define HOST(pointer) (uint64_t)(pointer)

CUresult cuDevicePrimaryCtxRetain(CUcontext *out, CUdevice device)
    CALL(cuDevicePrimaryCtxRetain, (*out = &contexts[device], 0), out, device)
CUresult cuCtxSynchronize(void) {
    for (int i = 0; i < stream_count; i++)
        if (streams[i].capture)
            abort(); /* a real capture would fail */
    TRACED(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, NULL, NO_KERNEL,
           drain());
}
CUresult cuModuleLoadData(CUmodule *out, const void *image)
    CALL(cuModuleLoadData, (*out = malloc(1), load(image)), out, image)
CUresult cuModuleUnload(CUmodule module) CALL(cuModuleUnload, (stale_name = last_name, 0), module)
CUresult cuModuleGetFunction(CUfunction *out, CUmodule module, const char *name)
    CALL(cuModuleGetFunction, (*out = malloc(sizeof **out), (*out)->name = strdup(name), 0), out,
         module, name)
CUresult cuLaunchKernel(CUfunction f, unsigned x, unsigned y, unsigned z, unsigned width,
                        unsigned height, unsigned deep, unsigned shared, CUstream stream,
                        void **values, void **extra)
    CALL_OF(cuLaunchKernel, f->name, launch(&parameters), f, x, y, z, width, height, deep, shared,
            stream, values, extra)
CUresult cuMemAlloc(CUdeviceptr *out, size_t bytes)
    CALL(cuMemAlloc_v2, allocate(out, bytes, CU_MEMORYTYPE_DEVICE, PROT_NONE), out, bytes)
CUresult cuMemAllocManaged(CUdeviceptr *out, size_t bytes, unsigned flags)
    CALL(cuMemAllocManaged, allocate(out, bytes, CU_MEMORYTYPE_DEVICE, PROT_WRITE), out, bytes,
         flags)
CUresult cuMemHostAlloc(void **out, size_t bytes, unsigned flags)
    CALL(cuMemHostAlloc, allocate(out, bytes, CU_MEMORYTYPE_HOST, PROT_WRITE), out, bytes, flags)
CUresult cuMemFree(CUdeviceptr address) CALL(cuMemFree_v2, release(address), address)
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes)
    CALL(cuMemcpyHtoD_v2, copy(to, HOST(from), bytes, 0, 0), to, from, bytes)
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes)
    CALL(cuMemcpyDtoH_v2, copy(HOST(to), from, bytes, 0, 0), to, from, bytes)
CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes)
    CALL(cuMemcpy, copy(to, from, bytes, 0, 0), to, from, bytes)
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
    CALL(cuMemcpyAsync, copy(to, from, bytes, stream, 1), to, from, bytes, stream)
CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t bytes)
    CALL(cuMemcpyPeer, copy_peer(to_context, from_context, bytes), to, to_context, from,
         from_context, bytes)
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *p)
    CALL(cuMemcpy2DUnaligned_v2,
         copy(p->dstDevice, HOST(p->srcHost), p->WidthInBytes * p->Height, 0, 0), p)
CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count)
    CALL(cuMemsetD8_v2, fill(count), to, value, count)
CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count)
    CALL(cuMemsetD32_v2, fill(4 * count), to, value, count)
CUresult cuStreamCreate(CUstream *out, unsigned flags)
    CALL(cuStreamCreate,
         (*out = &streams[stream_count], **out = (struct CUstream_st){10 + stream_count++, !flags},
          0),
         out, flags)
CUresult cuStreamSynchronize(CUstream stream)
    CALL(cuStreamSynchronize, wait_until(real(stream)->free_ns), stream)
CUresult cuStreamQuery(CUstream stream)
    CALL(cuStreamQuery, now() < real(stream)->free_ns ? CUDA_ERROR_NOT_READY : 0, stream)
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
    CALL(cuStreamWaitEvent, order(real(stream), event), stream, event, flags)
CUresult cuEventCreate(CUevent *out, unsigned flags)
    CALL(cuEventCreate, !(*out = calloc(1, sizeof **out)), out, flags)
CUresult cuEventRecord(CUevent event, CUstream stream)
    CALL(cuEventRecord, !(event->at_ns = occupy(real(stream), 0)), event, stream)
CUresult cuEventSynchronize(CUevent event) CALL(cuEventSynchronize, wait_until(event->at_ns), event)
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end)
    CALL(cuEventElapsedTime_v2, (*ms = (end->at_ns - start->at_ns) / 1e6, 0), ms, start, end)
CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
    CALL(cuStreamBeginCapture_v2, !(stream->capture = calloc(1, sizeof *stream->capture)), stream,
         mode)
CUresult cuStreamEndCapture(CUstream stream, CUgraph *out)
    CALL(cuStreamEndCapture, (*out = stream->capture, stream->capture = NULL, 0), stream, out)
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *out)
    CALL(cuStreamIsCapturing, (*out = !!real(stream)->capture, 0), stream, out)
CUresult cuGraphInstantiate(CUgraphExec *out, CUgraph graph, unsigned long long flags)
    CALL(cuGraphInstantiateWithFlags, (*out = (CUgraphExec)graph, 0), out, graph, flags)
CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream)
    CALL(cuGraphLaunch, replay((CUgraph)graph, stream), graph, stream)
