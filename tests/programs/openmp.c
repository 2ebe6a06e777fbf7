/* Each `expect` comment gives its loop's figures as arithmetic on n and r, the two arguments. */
#include <stdio.h>
#include <stdlib.h>

static void orphaned(int n, double *a) {
#pragma omp for
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n flop=r*n parent=42
        a[i] *= 0.5;
}

int main(int count, char **arguments) {
    int n = atoi(arguments[1]), r = atoi(arguments[2]);
    double *a = calloc(n * n, sizeof *a), *b = calloc(n * n, sizeof *b), total = count;
    for (int step = 0; step < r; step++) { // expect calls=1 iterations=r
#pragma omp parallel for
        for (int i = 0; i < n; i++) // expect calls=r iterations=r*n min=n max=n flop=2*r*n parent=14
            a[i] = a[i] * 0.5 + b[i];

#pragma omp parallel for schedule(dynamic, 3)
        for (int i = 0; i < n; i++) // expect calls=r iterations=r*n flop=2*r*n*n parent=14
            for (int j = 0; j < n; j++) // expect calls=r*n iterations=r*n*n min=n max=n parent=20
                a[i * n + j] = a[i * n + j] * 0.5 + 1;

#pragma omp parallel for schedule(static, 5)
        for (int i = 0; i < n; i++) // expect calls=r iterations=r*n flop=r*n parent=14
            b[i] += a[i];

#pragma omp parallel for schedule(guided)
        for (int i = 0; i < n * n; i++) // expect calls=r iterations=r*n*n flop=r*n*n parent=14
            b[i] += a[i];

#pragma omp parallel for collapse(2)
        for (int i = 0; i < n; i++) // expect calls=r iterations=r*n*n flop=2*r*n*n parent=14
            for (int j = 0; j < n; j++)
                b[i * n + j] = b[i * n + j] * 0.5 + a[j];

#pragma omp parallel for reduction(+ : total)
        for (int i = 0; i < n * n; i++) // expect calls=r iterations=r*n*n flop=2*r*n*n parent=14
            total += a[i] * b[i];
    }
#pragma omp parallel
    for (int step = 0; step < r; step++) { // expect calls=1 iterations=r flop=3*r*n
#pragma omp for
        for (int i = 0; i < n; i++) // expect calls=r iterations=r*n flop=2*r*n parent=42
            b[i] = b[i] * 0.5 + a[i];
        orphaned(n, a);
    }
    printf("%.6g %g\n", total, b[1]);
    return 0;
}
