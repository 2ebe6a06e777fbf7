// Kernels whose work is known. The first argument names a scene, and the second a file to which
// every run adds a line that sums up its results.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <unistd.h>

constexpr int THREADS = 256, SMALL = 1 << 20, LARGE = 1 << 26;

__global__ void saxpy(float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = a * x[i] + y[i]; // the line of saxpy
}
__global__ void strided_saxpy(float a, const float *x, float *y) {
    int i = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
    y[i] = a * x[i] + y[i]; // the strided line
}
__device__ double step(double sum, double x) {
    return fma(sum, x, 0.5);
}
__global__ void horner(int rounds, double x, double *out) {
    double sum = x;
    for (int round = 0; round < rounds; round++)
        sum = step(sum, x);
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
// The mock goes by these names.
template <int> __global__ void spin(long long ns, float *y) {
    long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < ns);
    atomicAdd(y, 1);
}
__global__ void on_tensor_cores(float *y) {
    float a = 0, b = 0, c = 0, d = 0;
    for (int i = 0; i < 100000; i++)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, "
                     "{%4}, {%0,%1,%2,%3};"
                     : "+f"(a), "+f"(b), "+f"(c), "+f"(d)
                     : "r"(0));
    atomicAdd(y, a + b + c + d);
}
enum { IN_GRAPH, BESIDE_CAPTURE, PINNED, MANAGED, IN_OTHER_THREAD };

static float *x, *y;

static cudaStream_t new_stream() {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

// Two sizes of saxpy, and one of horner with two amounts of work. Each launch repeats.
static void known() {
    double *out;
    cudaMalloc(&out, SMALL * sizeof *out);
    for (int i = 0; i < 6; i++) {
        saxpy<<<LARGE / THREADS, THREADS>>>(2, x, y);
        saxpy<<<LARGE / 2 / THREADS, THREADS>>>(2, x, y);
        horner<<<SMALL / THREADS, THREADS>>>(i % 3 ? 1000 : 8000, 0.5, out);
    }
}

static void once() {
    saxpy<<<LARGE / THREADS, THREADS>>>(2, x, y);
}

static void strided() {
    for (int i = 0; i < 400; i++)
        strided_saxpy<<<LARGE / 8 / THREADS, THREADS>>>(2, x, y);
}

static void awkward() {
    float *pinned, *managed;
    cudaHostAlloc(&pinned, 4096, 0), cudaMallocManaged(&managed, 4096);
    cudaStream_t first = new_stream(), second = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    spin<PINNED><<<1, 1>>>(100000, pinned);
    std::atomic<bool> is_done{false};
    std::thread other([&] {
        for (int i = 0; i < 10 || !is_done; i++)
            spin<IN_OTHER_THREAD><<<1, 1>>>(1000000, x), usleep(1000);
    });
    for (int i = 0; i < 2; i++) {
        spin<MANAGED><<<1, 1>>>(100000, managed);
        on_tensor_cores<<<1024, THREADS>>>(y);
    }
    is_done = true, other.join();
    cudaDeviceSynchronize();
    cudaStreamBeginCapture(first, cudaStreamCaptureModeRelaxed);
    spin<IN_GRAPH><<<1, 1, 0, first>>>(100000, y);
    spin<BESIDE_CAPTURE><<<1, 1, 0, second>>>(100000, y);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&ready, graph, 0);
    cudaDeviceSynchronize();
    cudaGraphLaunch(ready, first);
}

// The program of the goal for cost: 10 kernels, in 10,000 launches.
template <int N> __global__ void one_of_ten(float *y) {
    y[blockIdx.x * blockDim.x + threadIdx.x] += N;
}
template <int... N> static void launch_each() {
    (one_of_ten<N><<<8 * SMALL / THREADS, THREADS>>>(y), ...);
}
static void many() {
    for (int i = 0; i < 1000; i++)
        launch_each<1, 2, 3, 4, 5, 6, 7, 8, 9, 10>();
}

int main(int, char **argv) {
    cudaMalloc(&x, LARGE * sizeof *x), cudaMalloc(&y, LARGE * sizeof *y);
    cudaMemset(x, 0x3f, LARGE * sizeof *x), cudaMemset(y, 0, LARGE * sizeof *y);
    cudaDeviceSynchronize();
#define SCENE(name) if (!strcmp(argv[1], #name)) name()
    SCENE(known); SCENE(once); SCENE(strided); SCENE(awkward); SCENE(many);
    float first = 0;
    int status = cudaDeviceSynchronize() || cudaMemcpy(&first, y, 4, cudaMemcpyDeviceToHost);
    if (FILE *log = argv[2] ? fopen(argv[2], "a") : nullptr)
        fprintf(log, "%a\n", first);
    return printf("done\n"), status;
}
