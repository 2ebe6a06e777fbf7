/* OpenCL programs with one fault each. Arguments: SCENARIO plain|fixed [SCALE].
 * Both modes print the same checksum. The seconds that the scenario took go to standard error. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { GROUP = 64, SMALL = 4 * GROUP, LARGE = 16 << 20, STEPS = 12 };

static const char *source =
    "kernel void stir(global const uint *in, global uint *out, uint stride, uint rounds) {\n"
    "    size_t i = get_global_id(0) * stride;\n"
    "    uint x = in[i] + out[get_global_id(0)];\n"
    "    for (uint r = 0; r < rounds; r++) x = (x ^ x >> 13) * 1664525u + r;\n"
    "    out[get_global_id(0)] = x;\n"
    "}\n";

static cl_device_id device;
static cl_context context;
static cl_command_queue queue, second_queue;
static cl_kernel kernel;
static cl_uint *data, *other_data, checksum;
static cl_mem seed, result;
static bool fixed;
static int steps;
static cl_uint rounds_per_ms; /* of one group */
static cl_int status;

static void check(cl_int code) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", code);
        exit(1);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static cl_mem buffer(cl_mem_flags flags, size_t bytes, void *host) {
    cl_mem made = clCreateBuffer(context, flags, bytes, host, &status); /* allocates */
    check(status);
    return made;
}

static cl_mem zeros(size_t bytes) {
    cl_mem made = buffer(CL_MEM_READ_WRITE, bytes, NULL);
    check(clEnqueueFillBuffer(queue, made, &(cl_uint){0}, 4, 0, bytes, 0, NULL, NULL));
    check(clFinish(queue));
    return made;
}

static cl_kernel build(void) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL)); /* builds */
    cl_kernel made = clCreateKernel(program, "stir", &status);
    check(status);
    clReleaseProgram(program);
    return made;
}

static void bind(cl_mem in, cl_mem out, cl_uint stride, cl_uint rounds) {
    check(clSetKernelArg(kernel, 0, sizeof in, &in));
    check(clSetKernelArg(kernel, 1, sizeof out, &out));
    check(clSetKernelArg(kernel, 2, sizeof stride, &stride));
    check(clSetKernelArg(kernel, 3, sizeof rounds, &rounds));
}

static void launch(cl_command_queue on, size_t groups) {
    size_t items = groups * GROUP, group = GROUP;
    check(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, &group, 0, 0, 0)); /* launches */
}

/* One group, which reads all over a large buffer. */
static void sample(cl_mem in) {
    bind(in, result, LARGE / SMALL, 1);
    launch(queue, 1);
}

static void upload(cl_mem to, const void *from) {
    check(clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, LARGE, from, 0, NULL, NULL)); /* uploads */
}

static void *map(cl_mem mapped, cl_map_flags flags, size_t bytes) {
    void *at = clEnqueueMapBuffer(queue, mapped, CL_TRUE, flags, 0, bytes, 0, NULL, NULL, &status);
    check(status);
    return at;
}

static void *pinned(size_t bytes) {
    return map(buffer(CL_MEM_ALLOC_HOST_PTR, bytes, NULL), CL_MAP_READ | CL_MAP_WRITE, bytes);
}

static void absorb(const cl_uint *values) {
    for (int i = 0; i < GROUP; i++)
        checksum = checksum * 31 + values[i];
}

static void collect(cl_mem from) {
    cl_uint values[GROUP];
    check(clEnqueueReadBuffer(queue, from, CL_TRUE, 0, SMALL, values, 0, NULL, NULL));
    absorb(values);
}

static __attribute__((noinline)) cl_uint slow_sum(cl_uint count) {
    volatile double sum = 0;
    for (cl_uint i = 1; i <= count; i++)
        sum += i;
    return (cl_ulong)sum;
}

static void healthy(void) {
    bind(seed, result, 1, 10 * rounds_per_ms);
    for (int step = 0; step < steps; step++)
        launch(queue, 1);
}

static void redundant_transfer(void) {
    cl_mem table = buffer(CL_MEM_READ_ONLY, LARGE, NULL);
    for (int step = 0; step < 4 * steps; step++) {
        if (!fixed || !step)
            upload(table, data);
        sample(table);
    }
}

/* The same upload again and again is needed, since the kernel changes the buffer. */
static void restoring_transfer(void) {
    cl_mem state = buffer(CL_MEM_READ_WRITE, LARGE, NULL);
    for (int step = 0; step < 4 * steps; step++) {
        upload(state, data);
        bind(seed, state, 1, step);
        launch(queue, 1);
        collect(state);
    }
}

static void unused_transfer(void) {
    cl_mem input = buffer(CL_MEM_READ_ONLY, LARGE, NULL);
    for (int step = 0; step < 2 * steps; step++) {
        data[0] = step;
        if (!fixed)
            upload(input, other_data);
        upload(input, data);
        sample(input);
    }
}

static void zero_copy(void) {
    cl_mem input = fixed ? buffer(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, LARGE, data)
                         : buffer(CL_MEM_READ_ONLY, LARGE, NULL);
    for (int step = 0; step < 4 * steps; step++) {
        cl_uint *values = fixed ? map(input, CL_MAP_WRITE, LARGE) : data;
        values[0] = step;
        if (fixed)
            check(clEnqueueUnmapMemObject(queue, input, values, 0, NULL, NULL));
        else
            upload(input, values);
        sample(input);
    }
}

static void pageable_transfer(void) {
    cl_mem input = buffer(CL_MEM_READ_ONLY, LARGE, NULL);
    cl_uint *values = fixed ? memcpy(pinned(LARGE), data, LARGE) : data;
    for (int step = 0; step < 4 * steps; step++) {
        values[0] = step;
        upload(input, values);
        sample(input);
    }
}

/* The fix takes ten pieces a launch, as the advice assumes. */
static void tiny_kernels(void) {
    size_t pieces = 80 * steps, batch = fixed ? 10 : 1, group = GROUP, items = batch * GROUP;
    cl_mem out = zeros(pieces * SMALL), in = zeros(pieces * SMALL);
    bind(in, out, 1, 2);
    for (size_t at = 0; at < pieces * GROUP; at += items) {
        check(clEnqueueNDRangeKernel(queue, kernel, 1, &at, &items, &group, 0, 0, 0)); /* a piece */
        check(clFinish(queue));
    }
    bind(out, result, pieces, 1);
    launch(queue, 1);
}

static void blocking_sync(void) {
    bind(seed, result, 1, 10 * rounds_per_ms);
    for (int step = 0; step < steps; step++) {
        launch(queue, 1);
        if (fixed)
            check(clFlush(queue));
        else
            check(clFinish(queue)); /* drains */
        checksum += slow_sum(2000000);
    }
}

/* Here the wait is how the host learns that its data has come. */
static void needed_sync(void) {
    cl_uint values[GROUP];
    bind(seed, result, 1, 10 * rounds_per_ms);
    for (int step = 0; step < steps; step++) {
        launch(queue, 1);
        check(clEnqueueReadBuffer(queue, result, CL_FALSE, 0, SMALL, values, 0, NULL, NULL));
        check(clFinish(queue));
        absorb(values);
        checksum += slow_sum(2000000);
    }
}

static void two_queues(cl_mem second_input) {
    cl_mem second_result = zeros(SMALL);
    for (int step = 0; step < steps; step++)
        for (int side = 0; side < 2; side++) {
            cl_command_queue on = side ? second_queue : queue;
            bind(side ? second_input : seed, side ? second_result : result, 1, 10 * rounds_per_ms);
            launch(on, 1);
            check(fixed ? clFlush(on) : clFinish(on));
        }
    check(clFinish(second_queue));
    collect(second_result);
}

static void queues_in_turn(void) { two_queues(seed); }

static void dependent_queues(void) { two_queues(result); }

static void copies_in_turn(void) {
    cl_mem inputs[2] = {zeros(LARGE), zeros(LARGE)};
    cl_uint *pieces[2] = {memcpy(pinned(LARGE), data, LARGE), memset(pinned(LARGE), 1, LARGE)};
    cl_event sent, used[2] = {NULL, NULL};
    for (int step = 0; step < 16 * steps; step++) {
        int side = step % 2;
        check(clEnqueueWriteBuffer(fixed ? second_queue : queue, inputs[side], CL_FALSE, 0, LARGE,
                                   pieces[step / 2 % 2], !!used[side],
                                   used[side] ? &used[side] : NULL, &sent));
        check(clEnqueueBarrierWithWaitList(queue, 1, &sent, NULL));
        bind(inputs[side], result, LARGE / SMALL, rounds_per_ms / 2);
        launch(queue, 1);
        check(clEnqueueMarkerWithWaitList(queue, 0, NULL, &used[side]));
        check(clFlush(second_queue));
        check(clFlush(queue));
    }
}

static void repeated_build(void) {
    for (int step = 0; step < steps / 3; step++) {
        if (!fixed) {
            clReleaseKernel(kernel);
            kernel = build();
        }
        bind(seed, result, 1, 1);
        launch(queue, 1);
        collect(result);
    }
}

static void repeated_allocation(void) {
    cl_mem scratch = NULL;
    for (int step = 0; step < steps; step++) {
        scratch = scratch ? scratch : buffer(CL_MEM_READ_WRITE, 3 * LARGE, NULL);
        check(clEnqueueFillBuffer(queue, scratch, &(cl_uint16){{step}}, 64, 0, 3 * LARGE, 0, NULL,
                                  NULL));
        sample(scratch);
        collect(result);
        if (!fixed) {
            clReleaseMemObject(scratch);
            scratch = NULL;
        }
    }
}

static void slow_host(void) {
    for (int step = 0; step < steps; step++) {
        cl_ulong count = 10000000 + step;
        bind(seed, result, 1, fixed ? (cl_uint)(count * (count + 1) / 2) % 7 : slow_sum(count) % 7);
        launch(queue, 1);
    }
}

static void late_host(void) {
    bind(seed, result, 1, 10 * rounds_per_ms);
    for (int step = 0; step < steps; step++) {
        launch(queue, 1);
        check(clFlush(queue));
        cl_uint sum = fixed ? slow_sum(2000000) : 0;
        collect(result);
        checksum += fixed ? sum : slow_sum(2000000);
    }
}

#define SCENARIO(name) {#name, name}
static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {
    SCENARIO(healthy),        SCENARIO(redundant_transfer),  SCENARIO(restoring_transfer),
    SCENARIO(unused_transfer), SCENARIO(zero_copy),          SCENARIO(pageable_transfer),
    SCENARIO(tiny_kernels),   SCENARIO(blocking_sync),       SCENARIO(needed_sync),
    SCENARIO(queues_in_turn), SCENARIO(dependent_queues),    SCENARIO(copies_in_turn),
    SCENARIO(repeated_build), SCENARIO(repeated_allocation), SCENARIO(slow_host),
    SCENARIO(late_host),
};

/* A GPU if there is one. */
static void open_device(void) {
    cl_platform_id platforms[8];
    cl_uint count;
    check(clGetPlatformIDs(8, platforms, &count));
    for (cl_uint i = 0; i < count && i < 8 && !device; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    rounds_per_ms = device ? 100000 : 5000;
    if (!device)
        check(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    second_queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    fixed = !strcmp(argv[2], "fixed");
    steps = STEPS * (argc > 3 ? atoi(argv[3]) : 1);
    data = aligned_alloc(4096, LARGE);
    other_data = memset(malloc(LARGE), 1, LARGE);
    for (cl_uint i = 0; i < LARGE / 4; i++)
        data[i] = i;
    /* A CPU device's thread that wakes on our core would run the kernel before the launch returns,
     * and leave nothing to wait for. Batch threads do not take the core when they wake. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    open_device();
    kernel = build();
    seed = buffer(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, SMALL, data);
    result = zeros(SMALL);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (!strcmp(argv[1], scenarios[i].name)) {
            double start = now();
            scenarios[i].run();
            collect(result);
            fprintf(stderr, "took %.6f s\n", now() - start);
            printf("%u\n", checksum);
            return 0;
        }
    return 2;
}
