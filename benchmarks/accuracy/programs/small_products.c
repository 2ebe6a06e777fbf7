// A batch of products of small matrices, whose size is known only at run time.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void multiply(int batch, int m, const double *a, const double *b, double *c) {
    for (int e = 0; e < batch; e++) // kernel: multiply
        for (int i = 0; i < m; i++)
            for (int j = 0; j < m; j++) {
                double total = 0;
                for (int k = 0; k < m; k++)
                    total += a[(e * m + i) * m + k] * b[(e * m + k) * m + j];
                c[(e * m + i) * m + j] = 0.5 * c[(e * m + i) * m + j] + total;
            }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int m = argc > 1 ? atoi(argv[1]) : 7, batch = 30000, rounds = 30;
    double *a = malloc(sizeof *a * batch * m * m);
    double *b = malloc(sizeof *b * batch * m * m);
    double *c = calloc(batch * m * m, sizeof *c);
    for (int i = 0; i < batch * m * m; i++)
        a[i] = uniform();
    for (int i = 0; i < batch * m * m; i++)
        b[i] = uniform();

    for (int round = 0; round < rounds; round++)
        multiply(batch, m, a, b, c);

    double checksum = 0;
    for (int i = 0; i < batch * m * m; i++) {
        double element = c[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(a);
    free(b);
    free(c);
    return 0;
}
