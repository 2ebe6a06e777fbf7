// Converts RGBA frames to NV12: a plane of luma, and one pair of chroma for four pixels.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void to_nv12(int w, int h, int black, const uint8_t *restrict rgba, uint8_t *restrict nv12) {
    for (int y = 0; y < h / 2; y++) // kernel: to_nv12
        for (int x = 0; x < w / 2; x++) {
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
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int w = 2560, h = 1440, frames = 40;
    uint8_t *rgba = calloc(4 * w * h, sizeof *rgba);
    uint8_t *nv12 = calloc(w * h * 3 / 2, sizeof *nv12);
    for (int i = 0; i < 4 * w * h; i++)
        rgba[i] = (int)(256 * uniform());

    for (int frame = 0; frame < frames; frame++)
        to_nv12(w, h, frame % 17, rgba, nv12);

    double checksum = 0;
    for (int i = 0; i < w * h * 3 / 2; i++) {
        double element = nv12[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(rgba);
    free(nv12);
    return 0;
}
