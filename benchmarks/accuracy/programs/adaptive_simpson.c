// Integrates many peaked functions adaptively, each with its own stack of intervals.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEPTH = 24 };

static double profile(double x, double centre, double width) {
    return exp(-x) * width / ((x - centre) * (x - centre) + width * width);
}

static double integrate(double centre, double width) {
    double right[DEPTH], a = 0, fa = profile(0, centre, width), total = 0;
    int top = 0;
    right[0] = 4;
    while (top >= 0) {
        double b = right[top], h = b - a, fb = profile(b, centre, width),
               fm = profile(a + h / 2, centre, width);
        double coarse = h / 6 * (fa + 4 * fm + fb);
        double fine = h / 12 *
                      (fa + 4 * profile(a + h / 4, centre, width) + 2 * fm +
                       4 * profile(b - h / 4, centre, width) + fb);
        if (fabs(fine - coarse) > 1e-6 && top < DEPTH - 1) {
            right[++top] = a + h / 2;
        } else {
            total += fine;
            a = b;
            fa = fb;
            top--;
        }
    }
    return total;
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int n = 190000;
    double *centre = calloc(n, sizeof *centre);
    double *width = calloc(n, sizeof *width);
    double *area = calloc(n, sizeof *area);
    for (int i = 0; i < n; i++) {
        centre[i] = 6 * uniform() - 1;
        width[i] = exp(-8 * uniform());
    }

    for (int i = 0; i < n; i++) // kernel: integrals
        area[i] = integrate(centre[i], width[i]);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = area[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(centre);
    free(width);
    free(area);
    return 0;
}
