// Turns a camera's Bayer mosaic into colour: each of the four sites has its own formula.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void interpolate(int w, int h, int gain, const uint16_t *raw, uint16_t *rgb) {
    for (int y = 2; y < h - 2; y++) // kernel: interpolate
        for (int x = 2; x < w - 2; x++) {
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
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int w = 4000, h = 3000, shots = 6;
    uint16_t *raw = calloc(w * h, sizeof *raw);
    uint16_t *rgb = calloc(3 * w * h, sizeof *rgb);
    for (int i = 0; i < w * h; i++)
        raw[i] = i % w / 2 + (int)(500 * uniform());

    for (int shot = 0; shot < shots; shot++)
        interpolate(w, h, 450 + shot, raw, rgb);

    double checksum = 0;
    for (int i = 0; i < 3 * w * h; i++) {
        double element = rgb[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(raw);
    free(rgb);
    return 0;
}
