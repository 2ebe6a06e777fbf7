// Spherical Bessel functions of mixed orders: by series, or by recurrence in the stable direction.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static double by_series(int order, double x) {
    double term = 1;
    for (int k = 1; k <= order; k++)
        term *= x / (2 * k + 1);
    double total = term;
    for (int k = 1; fabs(term) > 1e-15 * fabs(total); k++) {
        term *= -0.5 * x * x / (k * (2 * (order + k) + 1));
        total += term;
    }
    return total;
}

static double upward(int order, double x) {
    double below = cos(x) / x, value = sin(x) / x;
    for (int k = 0; k < order; k++) {
        double above = (2 * k + 1) / x * value - below;
        below = value;
        value = above;
    }
    return value;
}

static void evaluate(int n, const int *order, const double *x, double *value) {
    for (int i = 0; i < n; i++) // kernel: evaluate
        value[i] = x[i] > order[i] ? upward(order[i], x[i]) : by_series(order[i], x[i]);
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 4000000;
    int *order = malloc(sizeof *order * n);
    double *x = malloc(sizeof *x * n);
    double *value = malloc(sizeof *value * n);
    for (int i = 0; i < n; i++)
        order[i] = 30 * uniform();
    for (int i = 0; i < n; i++)
        x[i] = 0.5 + 40 * uniform();

    evaluate(n, order, x, value);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = value[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(order);
    free(x);
    free(value);
    return 0;
}
