// Each edge pixel votes for the lines through it, one for each angle.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define ANGLES 180
#define OFFSETS 3000

static void vote(int width, int height, const uint8_t *edge, const int *cosine, const int *sine,
                 int *votes) {
    for (int y = 0; y < height; y++) // kernel: vote
        for (int x = 0; x < width; x++) {
            if (edge[y * width + x] > 220)
                for (int a = 0; a < ANGLES; a++) {
                    int offset = (x * cosine[a] + y * sine[a]) / 4096 + OFFSETS / 2;
                    votes[a * OFFSETS + offset] += 1;
                }
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int width = argc > 1 ? atoi(argv[1]) : 1280, height = 720, frames = 8;
    uint8_t *edge = malloc(sizeof *edge * frames * width * height);
    int *cosine = malloc(sizeof *cosine * ANGLES);
    int *sine = malloc(sizeof *sine * ANGLES);
    int *votes = calloc(ANGLES * OFFSETS, sizeof *votes);
    for (int i = 0; i < frames * width * height; i++)
        edge[i] = 256 * uniform();
    for (int i = 0; i < ANGLES; i++)
        cosine[i] = 4095.5 * cos(0.01745 * i);
    for (int i = 0; i < ANGLES; i++)
        sine[i] = 4095.5 * sin(0.01745 * i);

    for (int frame = 0; frame < frames; frame++)
        vote(width, height, edge + frame * width * height, cosine, sine, votes);

    double checksum = 0;
    for (int i = 0; i < ANGLES * OFFSETS; i++) {
        double element = votes[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(edge);
    free(cosine);
    free(sine);
    free(votes);
    return 0;
}
