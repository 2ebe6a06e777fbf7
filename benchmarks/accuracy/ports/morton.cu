#include "port.h"

__device__ uint32_t spread(uint32_t v) {
    v = (v | v << 8) & 0x00ff00ff;
    v = (v | v << 4) & 0x0f0f0f0f;
    v = (v | v << 2) & 0x33333333;
    return (v | v << 1) & 0x55555555;
}

__global__ void swizzle(int side, uint32_t mask, const uint32_t *rows, uint32_t *tiled) {
    int id = thread_index();
    if (id >= side * side)
        return;
    int y = id / side, x = id % side;
    tiled[spread(x) | spread(y) << 1] = rows[y * side + x] ^ mask;
}

__global__ void shrink(int texels, const uint32_t *tiled, uint32_t *mip) {
    int i = thread_index();
    if (i >= texels)
        return;
    uint32_t even = 0, odd = 0;
    for (int k = 0; k < 4; k++) {
        even += tiled[4 * i + k] & 0x00ff00ff;
        odd += tiled[4 * i + k] >> 8 & 0x00ff00ff;
    }
    mip[i] = (even >> 2 & 0x00ff00ff) | (odd >> 2 & 0x00ff00ff) << 8;
}

double run_port() {
    int side = 2048, texels = side * side / 4, layers = 39;
    auto rows = allocate<uint32_t>(side * side);
    auto tiled = allocate<uint32_t>(side * side);
    auto mip = allocate<uint32_t>(texels);
    for (int i = 0; i < side * side; i++)
        rows[i] = (uint32_t)(4294967296.0 * uniform());

    Mirror d_rows(rows, side * side);
    Mirror d_tiled(tiled, side * side);
    Mirror d_mip(mip, texels);
    copy_in(d_rows);
    for (int layer = 0; layer < layers; layer++) {
        launch(swizzle, side * side, side, layer * 0x01010101u, d_rows, d_tiled);
        launch(shrink, texels, texels, d_tiled, d_mip);
    }
    copy_out(d_mip);

    return checksum(texels, [&](int i) { return mip[i]; });
}
