// A fully connected layer on 8-bit weights and inputs, with a scale for each output.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void apply_layer(int batch, int inputs, int outputs, const uint8_t *x, const int8_t *weight,
                        const float *scale, uint8_t *y) {
    for (int b = 0; b < batch; b++) // kernel: apply_layer
        for (int o = 0; o < outputs; o++) {
            int32_t total = 0;
            for (int k = 0; k < inputs; k++)
                total += (x[b * inputs + k] - 128) * weight[o * inputs + k];
            int level = 128 + (int)(total * scale[o]);
            y[b * outputs + o] = level < 0 ? 0 : level > 255 ? 255 : level;
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int batch = argc > 1 ? atoi(argv[1]) : 720, inputs = 1200, outputs = 2000;
    uint8_t *x = malloc(sizeof *x * batch * inputs);
    uint8_t *y = malloc(sizeof *y * batch * outputs);
    int8_t *weight = malloc(sizeof *weight * outputs * inputs);
    float *scale = malloc(sizeof *scale * outputs);
    for (int i = 0; i < batch * inputs; i++)
        x[i] = 256 * uniform();
    for (int i = 0; i < outputs * inputs; i++)
        weight[i] = 254 * uniform() - 127;
    for (int i = 0; i < outputs; i++)
        scale[i] = 4e-4 * uniform();

    apply_layer(batch, inputs, outputs, x, weight, scale, y);

    double checksum = 0;
    for (int i = 0; i < batch * outputs; i++) {
        double element = y[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(x);
    free(y);
    free(weight);
    free(scale);
    return 0;
}
