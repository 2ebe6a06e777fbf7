/* Loops that compilers peel, interchange, merge or replace. Each `expect` comment gives its
 * loop's figures as arithmetic on n and r, the two arguments. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
#ifndef SIDE
#define SIDE 100
#endif
static double A[SIDE][SIDE], B[SIDE][SIDE], C[SIDE][SIDE];

APART void overridable_size(void) {
    for (int i = 0; i < SIDE; i++) // expect calls=r iterations=100*r
        for (int j = 0; j < SIDE; j++) { // expect calls=100*r iterations=100**2*r min=100 max=100
            C[i][j] = 0;
            for (int k = 0; k < SIDE; k++) // expect calls=100**2*r iterations=100**3*r
                C[i][j] += A[i][k] * B[k][j];
        }
}

APART void factorise(int n, double a[n][n]) {
    for (int i = 0; i < n; i++) { // expect calls=r iterations=r*n
        for (int j = 0; j < i; j++) { // expect calls=r*n iterations=r*n*(n-1)//2 min=0 max=n-1
            for (int k = 0; k < j; k++) // expect calls=r*n*(n-1)//2 iterations=r*n*(n-1)*(n-2)//6
                a[i][j] -= a[i][k] * a[k][j];
            a[i][j] /= a[j][j];
        }
        for (int j = i; j < n; j++) // expect calls=r*n iterations=r*n*(n+1)//2
            for (int k = 0; k < i; k++) // expect calls=r*n*(n+1)//2 iterations=r*(n**3-n)//6
                a[i][j] -= a[i][k] * a[k][j];
    }
}

APART void copy_rows(int n, double *restrict out, const double *restrict in) {
    for (int i = 1; i < n - 1; i++) // expect calls=r iterations=r*(n-2)
        for (int j = 1; j < n - 1; j++) // expect calls=r*(n-2) iterations=r*(n-2)**2
            out[i * n + j] = in[i * n + j];
}

APART void halved_between(int n, double *a) {
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n
        a[i] *= 0.5;
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n
        a[i] += a[n];
    n /= 2;
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*(n//2)
        a[i] += 1;
}

APART static void constant_argument(int count, int steps, double *a) {
    for (int i = 0; i < count; i++) { // expect calls=r iterations=1000*r flop=38000*r
        double x = a[i];
        for (int k = 0; k < steps; k++) // expect calls=1000*r iterations=19000*r
            x = x * 0.5 + 0.25;
        a[i] = x;
    }
}

APART void varying_argument(int count, double *a) {
    for (int i = 0; i < count; i++) // expect calls=r iterations=sum(range(8,8+r))
        for (int j = 0; j < count; j++) // expect iterations=sum(c*c_for_c_in_range(8,8+r))
            a[i * count + j] *= 0.5;
}

APART void smooth_in_place(int n, double *a) {
    for (int i = 1; i <= n - 2; i++) // expect calls=r iterations=r*(n-2) flop=3*r*(n-2)
        a[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
}

APART double integrate(long n, double h) {
    double sum = 0;
    for (long i = 0; i < n; i++) { // expect calls=r iterations=r*n
        double x = (i + 0.5) * h;
        sum += 4 / (1 + x * x);
    }
    return sum;
}

APART void masked(int n, double *restrict y, const double *restrict x) {
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n
        if (x[i] > 1.5)
            y[i] += 2 * x[i];
}

APART long widening_sum(int n, const int *x) {
    long sum = 0;
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n
        sum += x[i];
    return sum;
}

struct body {
    double place[3], speed[3];
};

APART void move_bodies(int n, struct body *b) {
    for (struct body *p = b; p < b + n; p++) { // expect calls=r iterations=r*n flop=6*r*n
        p->place[0] += 0.5 * p->speed[0];
        p->place[1] += 0.5 * p->speed[1];
        p->place[2] += 0.5 * p->speed[2];
    }
}

static inline int halvings(double x) {
    int steps = 0;
    while (x > 1) { // expect calls=r*n*n iterations=3*r*n*n
        x *= 0.5;
        steps++;
    }
    return steps;
}

APART void directive_without_openmp(int n, int *out, const double *in) {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n
        for (int j = 0; j < n; j++) // expect calls=r*n iterations=r*n*n
            out[i * n + j] = halvings(4 + in[i * n + j]);
}

int main(int count, char **arguments) {
    int n = atoi(arguments[1]), r = atoi(arguments[2]);
    double *a = calloc(n * n, sizeof *a), *b = calloc(n * n, sizeof *b), total = 0;
    int *steps = calloc(n * n, sizeof *steps);
    for (int i = 0; i < n * n; i++) // expect calls=1 iterations=n*n
        b[i] = 1 + i % count;
    A[count][n % SIDE] = B[n % SIDE][count] = 1;
    for (int round = 0; round < r; round++) { // expect calls=1 iterations=r
        overridable_size();
        copy_rows(n, a, b);
        factorise(n, (double(*)[n])a);
        halved_between(n, a);
        constant_argument(1000, 19, a);
        varying_argument(8 + round, a);
        smooth_in_place(n, a);
        masked(n, a, b);
        move_bodies(n, (struct body *)a);
        directive_without_openmp(n, steps, b);
        total += integrate(n, b[round]) + widening_sum(n, steps);
    }
    printf("%g %g\n", total, C[count][count]);
    return 0;
}
