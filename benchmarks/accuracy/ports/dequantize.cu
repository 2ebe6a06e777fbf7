#include "port.h"

typedef struct {
    float scale;
    uint8_t nibbles[16];
} Block;

__global__ void expand(int n, const Block *__restrict__ blocks, float *__restrict__ weight) {
    int id = thread_index();
    if (id >= n * 16)
        return;
    int b = id / 16, k = id % 16;
    weight[32 * b + k] += blocks[b].scale * ((blocks[b].nibbles[k] & 15) - 8);
    weight[32 * b + 16 + k] += blocks[b].scale * ((blocks[b].nibbles[k] >> 4) - 8);
}

double run_port() {
    int n = 300000, rounds = 50;
    auto blocks = allocate<Block>(n);
    auto weight = allocate<float>(32 * n);
    for (int b = 0; b < n; b++) {
        blocks[b].scale = uniform();
        for (int k = 0; k < 16; k++)
            blocks[b].nibbles[k] = 256 * uniform();
    }

    Mirror d_blocks(blocks, n);
    Mirror d_weight(weight, 32 * n);
    copy_in(d_blocks, d_weight);
    for (int round = 0; round < rounds; round++)
        launch(expand, n * 16, n, d_blocks, d_weight);
    copy_out(d_weight);

    return checksum(32 * n, [&](int i) { return weight[i]; });
}
