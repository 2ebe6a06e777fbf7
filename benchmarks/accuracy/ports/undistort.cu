#include "port.h"

__global__ void remap(int w, int h, float gain, const float *map_x, const float *map_y,
                      const uint8_t *frame, float *out) {
    int id = thread_index();
    if (id >= h * w)
        return;
    int y = id / w, x = id % w;
    int p = y * w + x, u = (int)map_x[p], v = (int)map_y[p];
    float a = map_x[p] - u, b = map_y[p] - v;
    const uint8_t *top = frame + 3 * (v * w + u), *bottom = top + 3 * w;
    for (int c = 0; c < 3; c++)
        out[3 * p + c] = gain * ((1 - b) * ((1 - a) * top[c] + a * top[c + 3]) +
                                 b * ((1 - a) * bottom[c] + a * bottom[c + 3]));
}

double run_port() {
    int w = 1920, h = 1080, frames = 14;
    auto map_x = allocate<float>(w * h);
    auto map_y = allocate<float>(w * h);
    auto out = allocate<float>(3 * w * h);
    auto frame = allocate<uint8_t>(3 * w * h);
    for (int i = 0; i < 3 * w * h; i++)
        frame[i] = (int)(256 * uniform());
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            double dx = x - w / 2, dy = y - h / 2, scale = 0.95 / (1 + 2e-7 * (dx * dx + dy * dy));
            map_x[y * w + x] = w / 2 + scale * (dx + 0.02 * dy);
            map_y[y * w + x] = h / 2 + scale * (dy - 0.02 * dx);
        }

    Mirror d_map_x(map_x, w * h);
    Mirror d_map_y(map_y, w * h);
    Mirror d_out(out, 3 * w * h);
    Mirror d_frame(frame, 3 * w * h);
    copy_in(d_map_x, d_map_y, d_frame);
    for (int f = 0; f < frames; f++)
        launch(remap, h * w, w, h, 1 + 0.01f * f, d_map_x, d_map_y, d_frame, d_out);
    copy_out(d_out);

    return checksum(3 * w * h, [&](int i) { return out[i]; });
}
