// The mean and deviation of each channel over a batch, summed in double, then the normalisation.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void find_moments(int batch, int channels, int pixels, const float *x, float *mean,
                         float *gain) {
    for (int c = 0; c < channels; c++) { // kernel: find_moments
        double sum = 0, squares = 0;
        for (int b = 0; b < batch; b++)
            for (int p = 0; p < pixels; p++) {
                double value = x[(b * channels + c) * pixels + p];
                sum += value;
                squares += value * value;
            }
        sum /= batch * pixels;
        mean[c] = sum;
        gain[c] = 1 / sqrt(squares / (batch * pixels) - sum * sum + 1e-5);
    }
}

static void normalise(int batch, int channels, int pixels, const float *mean, const float *gain,
                      float *x) {
    for (int b = 0; b < batch; b++) // kernel: normalise
        for (int c = 0; c < channels; c++)
            for (int p = 0; p < pixels; p++)
                x[(b * channels + c) * pixels + p] =
                    (x[(b * channels + c) * pixels + p] - mean[c]) * gain[c] + 0.5f;
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int batch = argc > 1 ? atoi(argv[1]) : 32, channels = 512, pixels = 196, rounds = 45;
    float *x = malloc(sizeof *x * batch * channels * pixels);
    float *mean = malloc(sizeof *mean * channels);
    float *gain = malloc(sizeof *gain * channels);
    for (int i = 0; i < batch * channels * pixels; i++)
        x[i] = uniform();

    for (int round = 0; round < rounds; round++) {
        find_moments(batch, channels, pixels, x, mean, gain);
        normalise(batch, channels, pixels, mean, gain, x);
    }

    double checksum = 0;
    for (int i = 0; i < batch * channels * pixels; i++) {
        double element = x[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(x);
    free(mean);
    free(gain);
    return 0;
}
