#include "port.h"

__global__ void interpolate(int w, int h, int gain, const uint16_t *raw, uint16_t *rgb) {
    int id = thread_index();
    if (id >= (h - 4) * (w - 4))
        return;
    int y = 2 + id / (w - 4), x = 2 + id % (w - 4);
    const uint16_t *p = raw + y * w + x;
    int across = p[-1] + p[1], down = p[-w] + p[w], r, g, b;
    if ((x ^ y) & 1) {
        g = p[0];
        r = (y & 1 ? down : across) / 2;
        b = (y & 1 ? across : down) / 2;
    } else {
        int horizontal = abs(p[-1] - p[1]) + abs(2 * p[0] - p[-2] - p[2]),
            vertical = abs(p[-w] - p[w]) + abs(2 * p[0] - p[-2 * w] - p[2 * w]);
        int corners = (p[-w - 1] + p[-w + 1] + p[w - 1] + p[w + 1]) / 4;
        g = (horizontal < vertical ? across : down) / 2;
        r = y & 1 ? corners : p[0];
        b = y & 1 ? p[0] : corners;
    }
    uint16_t *out = rgb + 3 * (y * w + x);
    out[0] = r * gain >> 8;
    out[1] = g;
    out[2] = b * 400 >> 8;
}

double run_port() {
    int w = 4000, h = 3000, shots = 6;
    auto raw = allocate<uint16_t>(w * h);
    auto rgb = allocate<uint16_t>(3 * w * h);
    for (int i = 0; i < w * h; i++)
        raw[i] = i % w / 2 + (int)(500 * uniform());

    Mirror d_raw(raw, w * h);
    Mirror d_rgb(rgb, 3 * w * h);
    copy_in(d_raw, d_rgb);
    for (int shot = 0; shot < shots; shot++)
        launch(interpolate, (h - 4) * (w - 4), w, h, 450 + shot, d_raw, d_rgb);
    copy_out(d_rgb);

    return checksum(3 * w * h, [&](int i) { return rgb[i]; });
}
