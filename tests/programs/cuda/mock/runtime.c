/* A static CUDA runtime for nvcc's output, over the mock driver. It starts the driver at its first
 * call, and loads a module at the first launch from it. */
#include "mock.h"
#include <stdlib.h>

struct image {
    const void *fat_binary;
    CUmodule module;
};

static struct symbol {
    const void *host;
    const char *name;
    struct image *image;
    CUfunction function;
} symbols[64];
static int symbol_count, last_error;
static __thread struct {
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
} pushed;

void **__cudaRegisterFatBinary(const void **wrapper) {
    struct image *image = calloc(1, sizeof *image);
    return image->fat_binary = wrapper[1], (void **)image;
}
void __cudaRegisterFatBinaryEnd(void **image) {}
void __cudaUnregisterFatBinary(void **image) {}
void __cudaInitModule(void **image) {}
void __cudaRegisterManagedVar(void **image) {}
void __cudaRegisterVar(void **image) {}
void __cudaRegisterFunction(void **image, const void *host, char *unused, const char *name) {
    symbols[symbol_count++] = (struct symbol){host, name, (struct image *)image};
}
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    return pushed = (__typeof__(pushed)){grid, block, shared, stream}, 0;
}
int __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, cudaStream_t *stream) {
    return *grid = pushed.grid, *block = pushed.block, *shared = pushed.shared,
           *stream = pushed.stream, 0;
}
int __cudaGetKernel(struct symbol **kernel, const void *host) {
    for (*kernel = symbols; (*kernel)->host != host; ++*kernel)
        ;
    return 0;
}

static int has_started;

cudaError_t cudaSetDevice(int device) {
    CUcontext context;
    has_started = 1;
    return cuInit(0) || cuDevicePrimaryCtxRetain(&context, device) || cuCtxSetCurrent(context);
}
cudaError_t cudaGetDeviceCount(int *count) {
    return cuInit(0) || cuDeviceGetCount(count);
}
cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value) {
    return 0;
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t shared,
                                                                   unsigned flags) {
    return cudaErrorNotSupported;
}

#define CALL_OF(name, symbol, work)                                                                \
    {                                                                                              \
        if (!has_started && cudaSetDevice(0))                                                      \
            return cudaErrorNoDevice;                                                              \
        TRACED(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name, NULL, symbol,         \
               last_error = (work));                                                               \
    }
#define CALL(name, work) CALL_OF(name, NO_KERNEL, work)
#define DEVICE(pointer) (CUdeviceptr)(pointer)

static CUfunction loaded(struct symbol *kernel) {
    if (!kernel->image->module)
        cuModuleLoadData(&kernel->image->module, kernel->image->fat_binary);
    if (!kernel->function)
        cuModuleGetFunction(&kernel->function, kernel->image->module, kernel->name);
    return kernel->function;
}

static int copy_to_variable(const void *from, size_t bytes) {
    CUdeviceptr to;
    return cuModuleGetGlobal(&to, NULL, NULL, "") || cuMemcpyHtoD(to, from, bytes);
}

int __cudaLaunchKernel(struct symbol *kernel, dim3 grid, dim3 block, void **values, size_t shared,
                       cudaStream_t stream)
    CALL_OF(__cudaLaunchKernel_v13000, kernel->name,
            cuLaunchKernel(loaded(kernel), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                           shared, stream, values, NULL))
cudaError_t cudaGetLastError(void) CALL(cudaGetLastError_v3020, last_error)
cudaError_t cudaDeviceSynchronize(void) CALL(cudaDeviceSynchronize_v3020, cuCtxSynchronize())
cudaError_t cudaMalloc(void **out, size_t bytes)
    CALL(cudaMalloc_v3020, cuMemAlloc((CUdeviceptr *)out, bytes))
cudaError_t cudaMallocManaged(void **out, size_t bytes, unsigned flags)
    CALL(cudaMallocManaged_v6000, cuMemAllocManaged((CUdeviceptr *)out, bytes, flags))
cudaError_t cudaHostAlloc(void **out, size_t bytes, unsigned flags)
    CALL(cudaHostAlloc_v3020, cuMemHostAlloc(out, bytes, flags))
cudaError_t cudaFree(void *address) CALL(cudaFree_v3020, cuMemFree(DEVICE(address)))
cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
    CALL(cudaMemcpy_v3020, kind == cudaMemcpyHostToDevice ? cuMemcpyHtoD(DEVICE(to), from, bytes)
                           : kind == cudaMemcpyDeviceToHost
                               ? cuMemcpyDtoH(to, DEVICE(from), bytes)
                               : cuMemcpy(DEVICE(to), DEVICE(from), bytes))
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
    CALL(cudaMemcpyAsync_v3020, bytes ? cuMemcpyAsync(DEVICE(to), DEVICE(from), bytes, stream) : 0)
cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
    CALL(cudaMemcpy2D_v3020,
         cuMemcpy2DUnaligned(&(CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_HOST,
                                              .srcHost = from,
                                              .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                              .dstDevice = DEVICE(to),
                                              .WidthInBytes = width,
                                              .Height = height}))
cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind)
    CALL(cudaMemcpyToSymbol_v3020, copy_to_variable(from, bytes))
cudaError_t cudaMemset(void *to, int value, size_t bytes)
    CALL(cudaMemset_v3020, cuMemsetD8(DEVICE(to), value, bytes))
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *out, unsigned flags)
    CALL(cudaStreamCreateWithFlags_v5000, cuStreamCreate(out, flags))
cudaError_t cudaStreamSynchronize(cudaStream_t stream)
    CALL(cudaStreamSynchronize_v3020, cuStreamSynchronize(stream))
cudaError_t cudaStreamQuery(cudaStream_t stream) CALL(cudaStreamQuery_v3020, cuStreamQuery(stream))
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
    CALL(cudaStreamWaitEvent_v3020, cuStreamWaitEvent(stream, event, flags))
cudaError_t cudaEventCreate(cudaEvent_t *out) CALL(cudaEventCreate_v3020, cuEventCreate(out, 0))
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
    CALL(cudaEventRecord_v3020, cuEventRecord(event, stream))
cudaError_t cudaEventSynchronize(cudaEvent_t event)
    CALL(cudaEventSynchronize_v3020, cuEventSynchronize(event))
cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
    CALL(cudaEventElapsedTime_v3020, cuEventElapsedTime(ms, start, end))
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
    CALL(cudaStreamBeginCapture_v10000, cuStreamBeginCapture(stream, (CUstreamCaptureMode)mode))
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *out)
    CALL(cudaStreamEndCapture_v10000, cuStreamEndCapture(stream, out))
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *out, cudaGraph_t graph, unsigned long long flags)
    CALL(cudaGraphInstantiate_v12000, cuGraphInstantiate(out, graph, flags))
cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream)
    CALL(cudaGraphLaunch_v10000, cuGraphLaunch(graph, stream))
