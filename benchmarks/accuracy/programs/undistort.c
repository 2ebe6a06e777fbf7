// Corrects the lens distortion of video frames, by a map and bilinear samples.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void remap(int w, int h, float gain, const float *map_x, const float *map_y,
                  const uint8_t *frame, float *out) {
    for (int y = 0; y < h; y++) // kernel: remap
        for (int x = 0; x < w; x++) {
            int p = y * w + x, u = (int)map_x[p], v = (int)map_y[p];
            float a = map_x[p] - u, b = map_y[p] - v;
            const uint8_t *top = frame + 3 * (v * w + u), *bottom = top + 3 * w;
            for (int c = 0; c < 3; c++)
                out[3 * p + c] = gain * ((1 - b) * ((1 - a) * top[c] + a * top[c + 3]) +
                                         b * ((1 - a) * bottom[c] + a * bottom[c + 3]));
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int w = 1920, h = 1080, frames = 14;
    float *map_x = calloc(w * h, sizeof *map_x);
    float *map_y = calloc(w * h, sizeof *map_y);
    float *out = calloc(3 * w * h, sizeof *out);
    uint8_t *frame = calloc(3 * w * h, sizeof *frame);
    for (int i = 0; i < 3 * w * h; i++)
        frame[i] = (int)(256 * uniform());
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            double dx = x - w / 2, dy = y - h / 2, scale = 0.95 / (1 + 2e-7 * (dx * dx + dy * dy));
            map_x[y * w + x] = w / 2 + scale * (dx + 0.02 * dy);
            map_y[y * w + x] = h / 2 + scale * (dy - 0.02 * dx);
        }

    for (int f = 0; f < frames; f++)
        remap(w, h, 1 + 0.01f * f, map_x, map_y, frame, out);

    double checksum = 0;
    for (int i = 0; i < 3 * w * h; i++) {
        double element = out[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(map_x);
    free(map_y);
    free(out);
    free(frame);
    return 0;
}
