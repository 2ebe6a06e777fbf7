#include "port.h"

__device__ uint32_t rotated(uint32_t x, int bits) {
    return x << bits | x >> (32 - bits);
}

__device__ void quarter_round(uint32_t *x, int a, int b, int c, int d) {
    x[a] += x[b];
    x[d] = rotated(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = rotated(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = rotated(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = rotated(x[b] ^ x[c], 7);
}

__global__ void encipher(int blocks, int nonce, const uint32_t *key, uint32_t *data) {
    int b = thread_index();
    if (b >= blocks)
        return;
    uint32_t start[16], x[16];
    for (int w = 0; w < 16; w++)
        x[w] = start[w] = w == 12 ? (uint32_t)b : w == 13 ? (uint32_t)nonce : key[w];
    for (int round = 0; round < 10; round++) {
        for (int q = 0; q < 4; q++)
            quarter_round(x, q, 4 + q, 8 + q, 12 + q);
        for (int q = 0; q < 4; q++)
            quarter_round(x, q, 4 + (q + 1) % 4, 8 + (q + 2) % 4, 12 + (q + 3) % 4);
    }
    for (int w = 0; w < 16; w++)
        data[16 * b + w] ^= x[w] + start[w];
}

double run_port() {
    int blocks = 300000, layers = 5;
    auto key = allocate<uint32_t>(16);
    auto data = allocate<uint32_t>(16 * blocks);
    for (int i = 0; i < 16; i++)
        key[i] = 4294967296.0 * uniform();
    for (int i = 0; i < 16 * blocks; i++)
        data[i] = 4294967296.0 * uniform();

    Mirror d_key(key, 16);
    Mirror d_data(data, 16 * blocks);
    copy_in(d_key, d_data);
    for (int nonce = 0; nonce < layers; nonce++)
        launch(encipher, blocks, blocks, nonce, d_key, d_data);
    copy_out(d_data);

    return checksum(16 * blocks, [&](int i) { return data[i]; });
}
