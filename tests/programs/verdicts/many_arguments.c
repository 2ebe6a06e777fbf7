/* Past the sixth, arguments are pushed, and every local is then further from the stack pointer. */
#include <math.h>
#include <stdio.h>

enum { N = 20000, STEPS = 60 };
#define APART __attribute__((noinline))
double u[N], v[N], w[N];

APART void blend(const double *a, const double *b, const double *c, const double *d,
                 const double *e, const double *f, double *first, double *second) {
    *first = (*a + *b * *c) / (2 + *d * *d);
    *second = *e * *f + cos(*a);
}

APART double weigh(double x, long a, long b, long c, long d, long e, long f, long g, long h) {
    return x / 2 + a + b * c - d * e + f * g - h;
}

APART double sums(int n) {
    double a = 0, b = 0, c = 0, d = 0, first, second;
    for (int i = 2; i < n; i++) { // verdict=reduction
        if (u[i] > 0.2) {
            blend(u + i, v + i, u + i - 1, v + i - 1, u + i - 2, v + i - 2, &first, &second);
            a += first, b += second, c += first * second;
        }
        d += v[i];
    }
    return a + b * c - d;
}

APART void fed_by_a_pushed_pointer(int n) {
    double x = 1, first, second;
    for (int i = 2; i < n; i++) { // verdict=carried cause=register
        double given = x;
        blend(&given, &given, &given, &given, &given, &given, &first, &second);
        w[i] = x = 0.5 * second + first / 4;
    }
}

APART void halve(const double *x, double *half) { *half = *x / 2 + 1; }

APART void fed_through_a_temporary(int n) {
    double x = 1, half;
    for (int i = 0; i < n; i++) { // verdict=carried cause=register
        double given = x + u[i];
        halve(&given, &half);
        w[i] += x = 1.5 * half;
    }
}

APART double kept_across_the_call(int n) {
    double x = 1, y = 2;
    for (int i = 0; i < n; i++) { // verdict=carried cause=register
        if (u[i] > 0.2)
            x = x / 2 + y / 4 + weigh(v[i], i, n, 1, i, 2, n, 3, i) * 1e-9;
        w[i] = x, y = sqrt(x * x + 1);
    }
    return y;
}

int main(int argc, char **argv) {
    double total = 0;
    for (int i = 0; i < N; i++)
        v[i] = 1 + (u[i] = i % 17 * 0.1);
    for (int step = 0; step < STEPS; step++) {
        fed_by_a_pushed_pointer(N - argc);
        fed_through_a_temporary(N - argc);
        total += sums(N - argc) + w[step] + kept_across_the_call(N - argc);
        u[step] += 1;
    }
    printf("%.6g\n", total);
}
