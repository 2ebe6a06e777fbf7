#include "port.h"

__global__ void shuffle(int n, int chunk, const uint8_t *data, uint8_t *planes) {
    int id = thread_index();
    if (id >= 8 * n)
        return;
    int b = id / n, i = id % n;
    planes[b * n + i] = data[(chunk * n + i) * 8 + b];
}

__global__ void difference(int n, int chunk, const uint8_t *planes, uint8_t *out) {
    int i = thread_index();
    if (i >= 8 * n)
        return;
    out[chunk * 8 * n + i] = planes[i] - (i ? planes[i - 1] : 0);
}

double run_port() {
    int n = 131072, chunks = 110, bytes = 8 * n * chunks;
    auto data = allocate<uint8_t>(bytes);
    auto planes = allocate<uint8_t>(8 * n);
    auto out = allocate<uint8_t>(bytes);
    uint64_t stamp = 0;
    for (int i = 0; i < n * chunks; i++) {
        stamp += (uint64_t)(5000 * uniform());
        for (int b = 0; b < 8; b++)
            data[8 * i + b] = stamp >> 8 * b;
    }

    Mirror d_data(data, bytes);
    Mirror d_planes(planes, 8 * n);
    Mirror d_out(out, bytes);
    copy_in(d_data);
    for (int chunk = 0; chunk < chunks; chunk++) {
        launch(shuffle, 8 * n, n, chunk, d_data, d_planes);
        launch(difference, 8 * n, n, chunk, d_planes, d_out);
    }
    copy_out(d_out);

    return checksum(bytes / 5, [&](int i) { return out[5 * i]; });
}
