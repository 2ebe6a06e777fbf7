// Resamples audio from 44.1 to 48 kHz with a bank of windowed sinc filters.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { UP = 160, DOWN = 147, TAPS = 64 };

static void resample(int channels, int length, int stride, const float *bank, const float *in,
                     float *out) {
    for (int c = 0; c < channels; c++) // kernel: resample
        for (int i = 0; i < length; i++) {
            const float *filter = bank + i * DOWN % UP * TAPS,
                        *window = in + c * stride + i * DOWN / UP;
            float total = 0;
            for (int t = 0; t < TAPS; t++)
                total += filter[t] * window[t];
            out[c * length + i] = total;
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int channels = 8, length = 960000, stride = length / UP * DOWN + TAPS;
    float *bank = calloc(UP * TAPS, sizeof *bank);
    float *in = calloc(channels * stride, sizeof *in);
    float *out = calloc(channels * length, sizeof *out);
    for (int phase = 0; phase < UP; phase++)
        for (int t = 0; t < TAPS; t++) {
            double x = 3.14159265358979 * (t - TAPS / 2 + 1 - (phase + 0.5) / UP);
            bank[phase * TAPS + t] = sin(x) / x * (0.5 + 0.5 * cos(2 * x / TAPS));
        }
    for (int i = 0; i < channels * stride; i++)
        in[i] = uniform() - 0.5;

    resample(channels, length, stride, bank, in, out);

    double checksum = 0;
    for (int i = 0; i < channels * length; i++) {
        double element = out[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(bank);
    free(in);
    free(out);
    return 0;
}
