// The first argument names a scene. Each runs alike on the mock and on a GPU.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cuda.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr size_t BYTES = 1 << 20;
static char host[BYTES];
static char **words;

// In modules of their own, which not every build has.
[[gnu::weak]] void use_variables(float *data);
[[gnu::weak]] void use_managed_flag();

__global__ void spin(long long ns) {
    long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < ns);
}
__global__ void add(const float *a, const float *b, float *sum, int n) {
    *sum = *a + (b ? *b : 0) + sinf(n);
}
namespace maths {
template <class T, int N> __global__ void scale(T *out, const T *in, T by) {
    *out = *in * by * N;
}
} // namespace maths
struct Pair {
    float *first, *second;
};
__global__ void by_structure(Pair pair) {
    *pair.first = *pair.second;
}
__global__ void by_table(float **table) {
    *table[0] = 1;
}
__global__ void by_number(unsigned long long address) {
    *(float *)address = 1;
}
extern "C" __global__ void unmangled(float *out) {
    *out = 1;
}
__constant__ float *in_constant;

static float *on_device(size_t bytes = BYTES) {
    float *memory;
    cudaMalloc(&memory, bytes);
    return memory;
}

static cudaStream_t new_stream(unsigned flags) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

static void spin_and_wait(int launches, long long ns = 1000) {
    for (int i = 0; i < launches; i++)
        spin<<<1, 1>>>(ns);
    cudaDeviceSynchronize();
}

static void cuda_kernels() {
    cudaEvent_t end;
    cudaEventCreate(&end);
    float *a = on_device();
    add<<<dim3(6, 5), 128, 2048>>>(a, a, a, 1); // the launch of add
    maths::scale<float, 3><<<1, 32>>>(a, a, 2); // the launch of scale
    add<<<1, 4096>>>(a, a, a, 1);
    printf("refused %d\n", cudaGetLastError() != cudaSuccess);
    spin<<<1, 1>>>(0);
    for (int i = 0; i < 10; i++)
        spin<<<1, 1>>>(10000000); // the launch of spin
    cudaEventRecord(end);
    cudaEventSynchronize(end);
}

// Takes the blocks, their threads and their shared bytes, and prints how many fit in a unit.
static void geometry() {
    int blocks = atoi(words[2]), threads = atoi(words[3]), shared = atoi(words[4]), fit = 0;
    cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, shared);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fit, spin, threads, shared);
    printf("%d\n", fit);
    for (int i = 0; i < 10; i++)
        spin<<<blocks, threads, shared>>>(20000000); // the launch of any geometry
    cudaDeviceSynchronize();
}

static void copies() {
    char *a = (char *)on_device(), *b = (char *)on_device(), *pinned;
    cudaHostAlloc(&pinned, BYTES, 0);
    cudaMemcpy(a + 512, host, 1000, cudaMemcpyHostToDevice);
    cudaMemcpy(b, host, 1000, cudaMemcpyDefault);
    cudaMemcpyAsync(a, pinned, 2000, cudaMemcpyHostToDevice);
    cudaMemcpyAsync(pinned, a, 3000, cudaMemcpyDeviceToHost);
    cudaMemcpyAsync(host, a + 64, 4000, cudaMemcpyDeviceToHost);
    cudaMemcpy(b, a, 5000, cudaMemcpyDeviceToDevice);
    cudaMemset(b + 256, 0, 6000);
    cudaMemcpy2D(a, 1024, host, 700, 700, 10, cudaMemcpyHostToDevice);
    cudaMemcpyAsync(host, pinned, 7500, cudaMemcpyDefault);
    cudaMemcpyAsync(a, host, 0, cudaMemcpyHostToDevice);
    cuMemcpyAsync((CUdeviceptr)a, (CUdeviceptr)host, 0, nullptr);
    cudaMemcpy(a, nullptr, 8000, cudaMemcpyHostToDevice);
    cudaFree(b);
}

static void bindings() {
    float *a = on_device(), *b = on_device(), *c = on_device(), *listed = on_device();
    float *table = on_device(), *constant = on_device(), *managed;
    cudaMallocManaged(&managed, BYTES);
    cudaMemcpy(table, &listed, sizeof listed, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(in_constant, &constant, sizeof constant);
    add<<<1, 1>>>(a, b + 1000, c, 1);
    add<<<1, 1>>>(a, nullptr, a, 1);
    maths::scale<float, 3><<<1, 1>>>(b, managed, 2);
    by_number<<<1, 1>>>((unsigned long long)c);
    spin<<<1, 1>>>(1000);
    add<<<1, 1>>>(a + BYTES / sizeof *a - 1, b, c, 1);
    by_structure<<<1, 1>>>({a, b});
    by_table<<<1, 1>>>((float **)table);
    unmangled<<<1, 1>>>(a);
    use_variables(a);
    cudaDeviceSynchronize();
}

static void streams() {
    cudaStream_t blocking = new_stream(0), free = new_stream(cudaStreamNonBlocking);
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaStream_t order[] = {blocking, blocking, 0, 0, free, blocking, blocking};
    for (cudaStream_t stream : order)
        spin<<<1, 1, 0, stream>>>(1000000);
    cudaEventRecord(event, blocking);
    cudaStreamWaitEvent(free, event);
    for (int i = 0; i < 2; i++)
        spin<<<1, 1, 0, free>>>(1000000);
    cudaStreamQuery(free);
    cudaEventSynchronize(event);
    cudaStreamSynchronize(0);
    cudaDeviceSynchronize();
}

static void graph() {
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 3; i++)
        spin<<<1, 1, 0, stream>>>(100000);
    usleep(120000); // records are taken meanwhile
    printf("captured %d\n", cudaStreamEndCapture(stream, &graph));
    cudaGraphInstantiate(&ready, graph, 0);
    for (int i = 0; i < 5; i++)
        cudaGraphLaunch(ready, stream);
    cudaStreamSynchronize(stream);
}

static void driver() {
    const char *first = ".version 7.0\n.target sm_70\n.address_size 64\n.entry first() { ret; }";
    const char *other = ".version 7.0\n.target sm_70\n.address_size 64\n.entry other() { ret; }";
    CUcontext context;
    CUdeviceptr memory;
    cuInit(0), cuDevicePrimaryCtxRetain(&context, 0), cuCtxSetCurrent(context);
    cuMemAlloc(&memory, BYTES), cuMemsetD32(memory, 0, 100);
    for (int i = 0; i < 3; i++) {
        CUmodule module;
        CUfunction function;
        cuModuleLoadData(&module, strdup(i == 1 ? other : first));
        cuModuleGetFunction(&function, module, i == 1 ? "other" : "first");
        cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, nullptr);
        cuCtxSynchronize(), cuModuleUnload(module);
    }
}

static void devices() {
    int count = 0;
    cudaGetDeviceCount(&count);
    for (int device = 0; device < count; device++)
        cudaSetDevice(device), spin_and_wait(device + 1);
    printf("%d\n", count);
}

static void workers() {
    for (int spawns = 0; spawns < 2; spawns++)
        if (!fork()) {
            if (spawns)
                execl(words[0], words[0], "ending", "return", "20", nullptr);
            spin_and_wait(300), _exit(0);
        }
    spin_and_wait(1);
    if (!fork())
        exit(0);
    while (wait(nullptr) > 0)
        ;
}

static void ending() {
    spin_and_wait(atoi(words[3]));
    if (!strcmp(words[2], "_exit"))
        _exit(3);
    if (!strcmp(words[2], "handler"))
        signal(SIGTERM, _exit), raise(SIGTERM);
    if (!strcmp(words[2], "abort") || !strcmp(words[2], "kill"))
        sleep(1), raise(words[2][0] == 'a' ? SIGABRT : SIGKILL);
}

// Launches 1, 20 and 300 kernels, and after each batch waits for a line of input.
static void batches() {
    for (int launches : (int[]){1, 20, 300})
        spin_and_wait(launches), puts("launched"), fflush(stdout), getchar();
}

// Launches 3 kernels, starts the profiler in the second argument, and launches 4.
static void profiled() {
    spin_and_wait(3);
    ((int (*)())dlsym(dlopen(words[2], RTLD_NOW), "InitializeInjection"))();
    spin_and_wait(4);
}

static void resends() {
    float *in = on_device(), *out = on_device();
    for (int i = 0; i < 600; i++) {
        cudaMemcpy(in, host, BYTES, cudaMemcpyHostToDevice); // the same bytes again
        if (!strcmp(words[2], "reads"))
            add<<<1, 1>>>(in, in, out, 1);
        else
            use_variables(i ? out : in);
    }
    cudaMemcpy(host, out, 4, cudaMemcpyDeviceToHost);
}

static void waits() {
    float *data = on_device();
    for (int i = 0; i < 2000; i++) {
        if (!strcmp(words[2], "needlessly"))
            by_structure<<<1, 1>>>({data, data});
        else
            use_managed_flag();
        cudaDeviceSynchronize();
    }
}

static double seconds() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

// Copies to the device for a second, and prints the bytes a second.
static void stream_in() {
    float *target = on_device(64 * BYTES), *pinned;
    cudaHostAlloc(&pinned, 64 * BYTES, 0);
    size_t bytes = 0;
    for (double end = seconds() + 1; seconds() < end; bytes += 64 * BYTES)
        pinned[0] = bytes, cudaMemcpy(target, pinned, 64 * BYTES, cudaMemcpyHostToDevice);
    printf("%zu\n", bytes);
}

int main(int, char **argv) {
    words = argv;
#define SCENE(name) if (!strcmp(argv[1], #name)) name()
    SCENE(cuda_kernels); SCENE(copies); SCENE(bindings); SCENE(streams); SCENE(graph);
    SCENE(driver); SCENE(devices); SCENE(workers); SCENE(ending); SCENE(batches);
    SCENE(profiled); SCENE(resends); SCENE(waits); SCENE(stream_in); SCENE(geometry);
}
