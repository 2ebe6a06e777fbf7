// Steps the heating controllers of a few thousand rooms through the minutes of some weeks.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int rooms = 8000, minutes = 15000;
    float *target = calloc(rooms, sizeof *target);
    float *leak = calloc(rooms, sizeof *leak);
    float *integral = calloc(rooms, sizeof *integral);
    float *warmth = calloc(rooms, sizeof *warmth);
    float *energy = calloc(rooms, sizeof *energy);
    for (int r = 0; r < rooms; r++) {
        target[r] = 18 + 5 * uniform();
        leak[r] = 0.002 + 0.006 * uniform();
        warmth[r] = 15;
    }

    for (int minute = 0; minute < minutes; minute++) {
        float outside = 4 + 7 * sin(minute * 0.004363);
        for (int r = 0; r < rooms; r++) { // kernel: control
            float error = target[r] - warmth[r], power = 0.8f * error + integral[r];
            power = power < 0 ? 0 : power > 3 ? 3 : power;
            integral[r] = 0.999f * integral[r] + 0.01f * error;
            warmth[r] += 0.05f * power - leak[r] * (warmth[r] - outside);
            energy[r] += power / 60;
        }
    }

    double checksum = 0;
    for (int i = 0; i < rooms; i++) {
        double element = energy[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(target);
    free(leak);
    free(integral);
    free(warmth);
    free(energy);
    return 0;
}
