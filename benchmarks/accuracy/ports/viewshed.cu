#include "port.h"

__device__ int visible(int n, const int *height, int x, int y, int mast_x, int mast_y) {
    int dx = mast_x - x, dy = mast_y - y, steps = abs(dx) > abs(dy) ? abs(dx) : abs(dy);
    int eye = height[y * n + x] + 20, rise = height[mast_y * n + mast_x] + 900 - eye;
    for (int s = 1; s < steps; s++) {
        int ground = height[(y + dy * s / steps) * n + x + dx * s / steps];
        if ((ground - eye) * steps > rise * s)
            return 0;
    }
    return 1;
}

__global__ void cover(int n, int mast_x, int mast_y, const int *height, int *seen) {
    int id = thread_index();
    if (id >= n * n)
        return;
    int y = id / n, x = id % n;
    seen[y * n + x] += visible(n, height, x, y, mast_x, mast_y);
}

double run_port() {
    int n = 600, masts = 2;
    auto height = allocate<int>(n * n);
    auto seen = allocate<int>(n * n);
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            height[y * n + x] = (int)(800 + 400 * sin(0.013 * x) * cos(0.017 * y) +
                                      70 * sin(0.05 * x + 0.04 * y) + 8 * uniform());

    Mirror d_height(height, n * n);
    Mirror d_seen(seen, n * n);
    copy_in(d_height, d_seen);
    for (int mast = 0; mast < masts; mast++) {
        int mast_x = (int)(n * uniform());
        int mast_y = (int)(n * uniform());
        launch(cover, n * n, n, mast_x, mast_y, d_height, d_seen);
    }
    copy_out(d_seen);

    return checksum(n * n, [&](int i) { return seen[i]; });
}
