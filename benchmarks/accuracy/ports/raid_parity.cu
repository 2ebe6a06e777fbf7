#include "port.h"

__device__ uint64_t times_two(uint64_t v) {
    uint64_t high = v & 0x8080808080808080u;
    return (v << 1 & 0xfefefefefefefefeu) ^ (high >> 7) * 0x1d;
}

__global__ void syndromes(int disks, int words, const uint64_t *data, uint64_t *p, uint64_t *q) {
    int w = thread_index();
    if (w >= words)
        return;
    uint64_t plain = 0, weighted = 0;
    for (int d = disks - 1; d >= 0; d--) {
        uint64_t v = data[d * words + w];
        plain ^= v;
        weighted = times_two(weighted) ^ v;
    }
    p[w] = plain;
    q[w] = weighted;
}

__global__ void overwrite(int words, int disk, const uint64_t *q, uint64_t *data) {
    int w = thread_index();
    if (w >= words)
        return;
    data[disk * words + w] += q[w];
}

double run_port() {
    int disks = 10, words = 1000000, writes = 32;
    auto data = allocate<uint64_t>(disks * words);
    auto p = allocate<uint64_t>(words);
    auto q = allocate<uint64_t>(words);
    for (int i = 0; i < disks * words; i++)
        data[i] = (uint64_t)(4294967296.0 * uniform()) * 0x9e3779b97f4a7c15u;

    Mirror d_data(data, disks * words);
    Mirror d_p(p, words);
    Mirror d_q(q, words);
    copy_in(d_data);
    for (int k = 0; k < writes; k++) {
        int disk = k % disks;
        launch(syndromes, words, disks, words, d_data, d_p, d_q);
        launch(overwrite, words, words, disk, d_q, d_data);
    }
    copy_out(d_p, d_q);

    return checksum(words, [&](int i) { return (p[i] ^ q[i]) >> 44; });
}
