// Copies the 3 x 3 patches of a padded image into the rows of a matrix.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void unfold(int channels, int size, const float *image, float *matrix) {
    for (int y = 0; y < size; y++) // kernel: unfold
        for (int x = 0; x < size; x++)
            for (int c = 0; c < channels; c++)
                for (int ky = 0; ky < 3; ky++)
                    for (int kx = 0; kx < 3; kx++) {
                        int row = y + ky - 1, column = x + kx - 1;
                        int inside = row >= 0 && row < size && column >= 0 && column < size;
                        matrix[((y * size + x) * channels + c) * 9 + ky * 3 + kx] =
                            inside ? image[(c * size + row) * size + column] : 0;
                    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int size = argc > 1 ? atoi(argv[1]) : 112, channels = 48, images = 8, rounds = 40,
        pixels = channels * size * size;
    float *image = malloc(sizeof *image * images * pixels);
    float *matrix = malloc(sizeof *matrix * 9 * pixels);
    for (int i = 0; i < images * pixels; i++)
        image[i] = uniform();

    for (int round = 0; round < rounds; round++)
        unfold(channels, size, image + round % images * pixels, matrix);

    double checksum = 0;
    for (int i = 0; i < 9 * pixels; i++) {
        double element = matrix[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(image);
    free(matrix);
    return 0;
}
