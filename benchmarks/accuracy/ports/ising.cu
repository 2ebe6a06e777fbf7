#include "port.h"

__device__ uint32_t scramble(uint32_t x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

__global__ void flip(int rows, int columns, int sweep, const uint32_t *threshold,
                     const int8_t *other, int8_t *spin) {
    int id = thread_index();
    if (id >= rows * columns)
        return;
    int y = id / columns, x = id % columns;
    int up = y == 0 ? rows - 1 : y - 1, down = y == rows - 1 ? 0 : y + 1;
    int side = (y + sweep) % 2 ? (x + 1) % columns : (x + columns - 1) % columns;
    int around = other[up * columns + x] + other[down * columns + x] + other[y * columns + x] +
                 other[y * columns + side];
    int site = y * columns + x;
    if (scramble(site + 0x9e3779b9u * sweep) <= threshold[(around * spin[site] + 4) / 2])
        spin[site] = -spin[site];
}

double run_port() {
    int rows = 1536, columns = rows / 2, sweeps = 14;
    auto black = allocate<int8_t>(rows * columns);
    auto white = allocate<int8_t>(rows * columns);
    auto threshold = allocate<uint32_t>(5);
    for (int i = 0; i < rows * columns; i++)
        black[i] = uniform() < 0.6 ? 1 : -1;
    for (int i = 0; i < rows * columns; i++)
        white[i] = uniform() < 0.6 ? 1 : -1;
    for (int i = 0; i < 5; i++)
        threshold[i] = i <= 2 ? UINT32_MAX : UINT32_MAX * exp(-1.7 * (i - 2));

    Mirror d_black(black, rows * columns);
    Mirror d_white(white, rows * columns);
    Mirror d_threshold(threshold, 5);
    copy_in(d_threshold, d_black, d_white);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        launch(flip, rows * columns, rows, columns, 2 * sweep, d_threshold, d_white, d_black);
        launch(flip, rows * columns, rows, columns, 2 * sweep + 1, d_threshold, d_black, d_white);
    }
    copy_out(d_black);

    return checksum(rows * columns, [&](int i) { return black[i] + 1; });
}
