#include "port.h"

__global__ void to_nv12(int w, int h, int black, const uint8_t *__restrict__ rgba,
                        uint8_t *__restrict__ nv12) {
    int id = thread_index();
    if (id >= (h / 2) * (w / 2))
        return;
    int y = id / (w / 2), x = id % (w / 2);
    int r = 0, g = 0, b = 0;
    for (int k = 0; k < 4; k++) {
        int p = (2 * y + k / 2) * w + 2 * x + k % 2;
        const uint8_t *pixel = rgba + 4 * p;
        nv12[p] = black + ((66 * pixel[0] + 129 * pixel[1] + 25 * pixel[2] + 128) >> 8);
        r += pixel[0];
        g += pixel[1];
        b += pixel[2];
    }
    nv12[(h + y) * w + 2 * x] = 128 + ((112 * b - 38 * r - 74 * g + 512) >> 10);
    nv12[(h + y) * w + 2 * x + 1] = 128 + ((112 * r - 94 * g - 18 * b + 512) >> 10);
}

double run_port() {
    int w = 2560, h = 1440, frames = 40;
    auto rgba = allocate<uint8_t>(4 * w * h);
    auto nv12 = allocate<uint8_t>(w * h * 3 / 2);
    for (int i = 0; i < 4 * w * h; i++)
        rgba[i] = (int)(256 * uniform());

    Mirror d_rgba(rgba, 4 * w * h);
    Mirror d_nv12(nv12, w * h * 3 / 2);
    copy_in(d_rgba);
    for (int frame = 0; frame < frames; frame++)
        launch(to_nv12, (h / 2) * (w / 2), w, h, frame % 17, d_rgba, d_nv12);
    copy_out(d_nv12);

    return checksum(w * h * 3 / 2, [&](int i) { return nv12[i]; });
}
