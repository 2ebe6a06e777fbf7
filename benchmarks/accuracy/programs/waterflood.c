// Water displaces oil in a reservoir: mobilities, pressure sweeps and upwind transport.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static double water_mobility(double s) {
    return s * s;
}

static double oil_mobility(double s) {
    return 0.2 * (1 - s) * (1 - s);
}

static double harmonic(double a, double b) {
    return 2 * a * b / (a + b);
}

static double inflow(int c, int other, const double *mobility, const double *fraction,
                     const double *p) {
    double flow = harmonic(mobility[c], mobility[other]) * (p[other] - p[c]);
    return flow > 0 ? flow * (fraction[other] - fraction[c]) : 0;
}

static void mobilities(int cells, const double *rock, const double *s, double *mobility,
                       double *fraction) {
    for (int c = 0; c < cells; c++) { // kernel: mobilities
        double water = water_mobility(s[c]), both = water + oil_mobility(s[c]);
        mobility[c] = rock[c] * both;
        fraction[c] = water / both;
    }
}

static void relax(int n, const double *mobility, const double *p, double *next) {
    for (int y = 1; y < n - 1; y++) // kernel: relax
        for (int x = 1; x < n - 1; x++) {
            int c = y * n + x;
            double w = harmonic(mobility[c], mobility[c - 1]),
                   e = harmonic(mobility[c], mobility[c + 1]);
            double s = harmonic(mobility[c], mobility[c - n]),
                   t = harmonic(mobility[c], mobility[c + n]);
            next[c] = (w * p[c - 1] + e * p[c + 1] + s * p[c - n] + t * p[c + n]) / (w + e + s + t);
        }
}

static void transport(int n, const double *mobility, const double *fraction, const double *p,
                      double *s) {
    for (int y = 1; y < n - 1; y++) // kernel: transport
        for (int x = 1; x < n - 1; x++) {
            int c = y * n + x;
            s[c] +=
                0.1 *
                (inflow(c, c - 1, mobility, fraction, p) + inflow(c, c + 1, mobility, fraction, p) +
                 inflow(c, c - n, mobility, fraction, p) + inflow(c, c + n, mobility, fraction, p));
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int n = 400, cells = n * n, steps = 30;
    double *rock = calloc(cells, sizeof *rock);
    double *s = calloc(cells, sizeof *s);
    double *mobility = calloc(cells, sizeof *mobility);
    double *fraction = calloc(cells, sizeof *fraction);
    double *p = calloc(cells, sizeof *p);
    double *next = calloc(cells, sizeof *next);
    for (int c = 0; c < cells; c++) {
        rock[c] = 0.2 + uniform();
        s[c] = c % n % 50 < 3 ? 0.9 : 0.1;
        p[c] = next[c] = n - c % n;
    }

    for (int step = 0; step < steps; step++) {
        mobilities(cells, rock, s, mobility, fraction);
        for (int sweep = 0; sweep < 5; sweep++) {
            relax(n, mobility, p, next);
            relax(n, mobility, next, p);
        }
        transport(n, mobility, fraction, p, s);
    }

    double checksum = 0;
    for (int i = 0; i < cells; i++) {
        double element = s[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(rock);
    free(s);
    free(mobility);
    free(fraction);
    free(p);
    free(next);
    return 0;
}
