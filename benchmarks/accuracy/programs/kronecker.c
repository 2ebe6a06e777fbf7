// Builds an operator as a sum of Kronecker products of small matrices.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void add_product(int m, int n, int term, const double *restrict a, const double *restrict b,
                        double *restrict h) {
    for (int i = 0; i < m; i++) // kernel: add_product
        for (int k = 0; k < n; k++)
            for (int j = 0; j < m; j++)
                for (int l = 0; l < n; l++)
                    h[(i * n + k) * m * n + j * n + l] +=
                        a[(term * m + i) * m + j] * b[(term * n + k) * n + l];
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int m = 48, n = 40, terms = 80;
    double *a = calloc(terms * m * m, sizeof *a);
    double *b = calloc(terms * n * n, sizeof *b);
    double *h = calloc(m * n * m * n, sizeof *h);
    for (int i = 0; i < terms * m * m; i++)
        a[i] = uniform() - 0.5;
    for (int i = 0; i < terms * n * n; i++)
        b[i] = uniform() - 0.5;

    for (int term = 0; term < terms; term++)
        add_product(m, n, term, a, b, h);

    double checksum = 0;
    for (int i = 0; i < m * n * m * n; i++) {
        double element = h[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(a);
    free(b);
    free(h);
    return 0;
}
