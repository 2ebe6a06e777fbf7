#include "port.h"

enum { GREYS = 64 };

__global__ void clear(int *pairs) {
    int i = thread_index();
    if (i >= GREYS * GREYS)
        return;
    pairs[i] = 0;
}

__global__ void count_pairs(int n, int dx, int dy, const uint8_t *image, int *pairs) {
    int id = thread_index();
    if (id >= (n - dy) * (n - dx))
        return;
    int y = id / (n - dx), x = id % (n - dx);
    atomicAdd(&pairs[image[y * n + x] / 4 * GREYS + image[(y + dy) * n + x + dx] / 4], 1);
}

__global__ void contrast_of(double *result, const int *pairs) {
    int id = thread_index();
    double total = 0;
    if (id < GREYS * GREYS) {
        int a = id / GREYS, b = id % GREYS;
        total += (double)pairs[a * GREYS + b] * (a - b) * (a - b);
    }
    sum_over_group(result, total);
}

double run_port() {
    int n = 1536, offsets = 170;
    auto image = allocate<uint8_t>(n * n);
    auto pairs = allocate<int>(GREYS * GREYS);
    auto contrast = allocate<double>(offsets);
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            image[y * n + x] = (int)(105 + 100 * sin(0.02 * x) * cos(0.03 * y) + 45 * uniform());

    Mirror d_image(image, n * n);
    Mirror d_pairs(pairs, GREYS * GREYS);
    copy_in(d_image);
    for (int k = 0; k < offsets; k++) {
        launch(clear, GREYS * GREYS, d_pairs);
        launch(count_pairs, (n - (k / 10)) * (n - (1 + k % 10)), n, 1 + k % 10, k / 10, d_image,
               d_pairs);
        contrast[k] = reduce(contrast_of, GREYS * GREYS, d_pairs);
    }

    return checksum(offsets, [&](int i) { return contrast[i]; });
}
