// Stands in for CUDA, so that a port's logic can be checked without a GPU.
#pragma once
#include <cstdlib>
#include <cstring>

#define EMULATED
#define __global__
#define __device__

enum cudaError_t { cudaSuccess, cudaErrorInvalidConfiguration };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };

inline cudaError_t last_error;

inline const char *cudaGetErrorString(cudaError_t) {
    return "a launch had no threads";
}
inline cudaError_t cudaGetLastError() {
    return last_error;
}
inline cudaError_t cudaDeviceSynchronize() {
    return cudaSuccess;
}

// The filling spoils the checksum of a port that forgets a copy.
inline cudaError_t cudaMalloc(void **memory, size_t bytes) {
    *memory = memset(malloc(bytes), 0xff, bytes);
    return cudaSuccess;
}

inline cudaError_t cudaFree(void *memory) {
    free(memory);
    return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind) {
    memcpy(to, from, bytes);
    return cudaSuccess;
}

inline int current_thread;
inline int thread_index() {
    return current_thread;
}

// Threads run last to first, which shows up an iteration that needs an earlier one.
template <class... P, class... A> void launch(void (*kernel)(P...), int threads, A... arguments) {
    if (threads < 1)
        last_error = cudaErrorInvalidConfiguration;
    for (current_thread = threads | 255; current_thread >= 0; current_thread--)
        kernel(static_cast<P>(arguments)...);
}

inline void __syncthreads() {}

inline int __popcll(unsigned long long bits) {
    return __builtin_popcountll(bits);
}

template <class T> void atomicAdd(T *total, T value) {
    *total += value;
}
template <class T> void sum_over_group(T *result, T value) {
    *result += value;
}
inline void max_over_group(double *result, double value) {
    if (value > *result)
        *result = value;
}
