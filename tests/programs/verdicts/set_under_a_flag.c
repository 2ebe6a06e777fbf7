/* A variable that is set under a steady flag or a repeated test, and loops that look alike. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 40000, STEPS = 100 };
#define KERNEL __attribute__((noinline))

int is_large;

KERNEL void note(double *out, double value) { *out = value; }

KERNEL void classify(double value) { is_large = value > 8; }

KERNEL void optional_energy(const double *a, double *out, int n, int wants) {
    double energy = 0;
    for (int i = 0; i < n; i++) { /* verdict=parallel */
        if (a[i] > 2) {
            if (wants)
                energy = sin(a[i]);
            note(out + i, energy + a[i]);
        }
    }
}

KERNEL void asked_twice(const double *a, double *out, int n, int wants) {
    double energy = 0;
    for (int i = 0; i < n; i++) { /* verdict=parallel */
        if (wants)
            energy = sin(a[i]);
        out[i] = cos(a[i]);
        if (wants)
            out[i] += energy;
    }
}

KERNEL void used_first(const double *a, double *out, int n, int wants) {
    double energy = 0;
    for (int i = 0; i < n; i++) { /* verdict=carried cause=register */
        note(out + i, energy);
        if (wants)
            energy = sin(a[i]);
    }
}

KERNEL void set_only_sometimes(const double *a, double *out, int n, int wants) {
    double energy = 0;
    for (int i = 0; i < n; i++) { /* verdict=carried cause=register */
        if (wants && a[i] > 2)
            energy = sin(a[i]);
        note(out + i, energy);
    }
}

KERNEL void two_flags(const double *a, double *out, int n, int before, int after) {
    double energy = 0;
    for (int i = 0; i < n; i++) { /* verdict=carried cause=register */
        if (before)
            energy = sin(a[i]);
        note(out + i, energy);
        if (after)
            energy = cos(a[i]);
    }
}

KERNEL void opposite_tests(const double *a, double *out, int n, int wants) {
    double energy = 0;
    for (int i = 0; i < n; i++) { /* verdict=carried cause=register */
        if (wants)
            energy = sin(a[i]);
        note(out + i, energy);
        if (!wants)
            energy = cos(a[i]);
    }
}

KERNEL void flag_from_a_callee(const double *a, double *out, int n) {
    double energy = 0;
    for (int i = 0; i < n; i++) { /* verdict=carried cause=register */
        classify(a[i]);
        if (is_large)
            energy = sin(a[i]);
        note(out + i, energy);
    }
}

KERNEL void tested_twice(const double *a, const double *limits, double *out, int n) {
    double power = 0;
    for (int i = 0; i < n; i++) { /* verdict=parallel */
        if (a[i] < limits[i % 4])
            power = a[i] * a[i] * a[i];
        out[i] += a[i] * 3;
        if (a[i] < limits[i % 4])
            out[i] -= power;
    }
}

KERNEL void tested_otherwise(const double *a, const double *limits, double *out, int n) {
    double power = 0;
    for (int i = 0; i < n; i++) { /* verdict=carried cause=register */
        if (a[i] < limits[i % 4])
            power = a[i] * a[i] * a[i];
        out[i] += a[i] * 3;
        if (!(a[i] < limits[i % 4]))
            out[i] -= power;
    }
}

KERNEL void changed_between(const double *a, double *limits, double *out, int n) {
    double power = 0;
    for (int i = 0; i < n; i++) { /* verdict=carried cause=register */
        if (a[i] < limits[i])
            power = a[i] * a[i] * a[i];
        note(limits + i, 20 - a[i]);
        if (a[i] < limits[i])
            out[i] -= power;
    }
}

int main(int argc, char **argv) {
    int n = N + argc;
    double *a = malloc(n * sizeof *a), *out = calloc(n, sizeof *out), sum = 0;
    double *limits = calloc(n, sizeof *limits);
    for (int i = 0; i < n; i++)
        a[i] = i % 17;
    for (int step = 0; step < STEPS; step++) {
        optional_energy(a, out, n, step % 2);
        asked_twice(a, out, n, argc);
        used_first(a, out, n, argc);
        set_only_sometimes(a, out, n, argc);
        two_flags(a, out, n, argc - 1, argc);
        opposite_tests(a, out, n, argc - 1);
        flag_from_a_callee(a, out, n);
        tested_twice(a, a + 7, out, n);
        tested_otherwise(a, a + 7, out, n);
        changed_between(a, limits, out, n);
        sum += out[step];
    }
    printf("%g\n", sum);
}
