#include "port.h"

__device__ uint64_t rotate(uint64_t x, int by) {
    return x << by | x >> (64 - by);
}

__device__ void mix(uint64_t v[4]) {
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 14) ^ v[0];
    v[3] = rotate(v[3], 23) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 19) ^ v[2];
    v[3] = rotate(v[3], 41) ^ v[0];
}

__global__ void stretch(int keys, int rounds, const uint64_t *key, uint64_t *digest) {
    int k = thread_index();
    if (k >= keys)
        return;
    uint64_t v[4] = {key[k], 0x243f6a8885a308d3u, ~key[k], 0x13198a2e03707344u}, folded = 0;
    for (int round = 0; round < rounds; round++) {
        v[3] ^= round;
        for (int pass = 0; pass < 4; pass++)
            mix(v);
        folded ^= v[0] + v[2];
    }
    digest[k] = folded;
}

double run_port() {
    int keys = 640, rounds = 98000;
    auto key = allocate<uint64_t>(keys);
    auto digest = allocate<uint64_t>(keys);
    for (int k = 0; k < keys; k++)
        key[k] = (uint64_t)(4294967296.0 * uniform());

    Mirror d_key(key, keys);
    Mirror d_digest(digest, keys);
    copy_in(d_key);
    launch(stretch, keys, keys, rounds, d_key, d_digest);
    copy_out(d_digest);

    return checksum(keys, [&](int i) { return digest[i] >> 44; });
}
