// Reorders the layers of a texture from rows into Z-order, and builds a mip level.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t spread(uint32_t v) {
    v = (v | v << 8) & 0x00ff00ff;
    v = (v | v << 4) & 0x0f0f0f0f;
    v = (v | v << 2) & 0x33333333;
    return (v | v << 1) & 0x55555555;
}

static void swizzle(int side, uint32_t mask, const uint32_t *rows, uint32_t *tiled) {
    for (int y = 0; y < side; y++) // kernel: swizzle
        for (int x = 0; x < side; x++)
            tiled[spread(x) | spread(y) << 1] = rows[y * side + x] ^ mask;
}

static void shrink(int texels, const uint32_t *tiled, uint32_t *mip) {
    for (int i = 0; i < texels; i++) { // kernel: shrink
        uint32_t even = 0, odd = 0;
        for (int k = 0; k < 4; k++) {
            even += tiled[4 * i + k] & 0x00ff00ff;
            odd += tiled[4 * i + k] >> 8 & 0x00ff00ff;
        }
        mip[i] = (even >> 2 & 0x00ff00ff) | (odd >> 2 & 0x00ff00ff) << 8;
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int side = 2048, texels = side * side / 4, layers = 39;
    uint32_t *rows = calloc(side * side, sizeof *rows);
    uint32_t *tiled = calloc(side * side, sizeof *tiled);
    uint32_t *mip = calloc(texels, sizeof *mip);
    for (int i = 0; i < side * side; i++)
        rows[i] = (uint32_t)(4294967296.0 * uniform());

    for (int layer = 0; layer < layers; layer++) {
        swizzle(side, layer * 0x01010101u, rows, tiled);
        shrink(texels, tiled, mip);
    }

    double checksum = 0;
    for (int i = 0; i < texels; i++) {
        double element = mip[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(rows);
    free(tiled);
    free(mip);
    return 0;
}
