// Two buffers take turns, and the first step is too long to trace.
#include <stdio.h>
#include <stdlib.h>
enum { N = 1000 };

int main(int count, char **words) {
    int width = atoi(words[1]), steps = count;
    float *now = calloc(N * N, sizeof *now), *next = malloc(N * N * sizeof *next);
    now[count] = 1;
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < N; i++) // blur
            for (int j = 0; j < N; j++) {
                float sum = 0;
                for (int k = 0; k < width; k++) sum += now[i * N + ((j ^ k) & 511)];
                next[i * N + j] = sum;
            }
        float *old = now;
        now = next;
        next = old;
    }
    printf("%g\n", now[5]);
    return 0;
}
