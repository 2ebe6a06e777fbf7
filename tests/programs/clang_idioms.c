// Clang inlines fmax with a test for NaN, and keeps `g` in a register that it sometimes reloads.
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int nx, ny;
    double *u, *v;
} Grid;

__attribute__((noinline)) void slope(Grid *g) {
    for (int j = 1; j < g->ny - 1; j++) // parallel: rows
        for (int i = 1; i < g->nx - 1; i++)
            g->v[j * g->nx + i] = g->u[j * g->nx + i + 1] - g->u[j * g->nx + i - 1];
}

// It clears a register to compare with, and again after the call has used that register.
__attribute__((noinline)) double halved(double x, double y) {
    return 0.5 * x + y * y;
}

__attribute__((noinline)) void positive_parts(int n, const double *x, double *y) {
    for (int i = 0; i < n; i++) { // parallel: past a call
        if (x[i] <= 0)
            continue;
        double value = halved(x[i], y[i]);
        y[i] = value < 3 ? value : sqrt(value);
    }
}

int main(int count, char **words) {
    int n = 300 + count, letters = 0;
    Grid grid = {n, n, calloc(n * n, sizeof(double)), calloc(n * n, sizeof(double))};
    slope(&grid);
    positive_parts(n * n, grid.u, grid.v);
    double largest = 0, so_far = 0;
    for (int i = 0; i < n * n; i++) // reduction: the largest
        largest = fmax(largest, fabs(grid.v[i]));
    for (int i = 0; i < n * n; i++) // carried: the largest so far
        grid.u[i] = so_far = fmax(so_far, grid.v[i]);
    for (int i = 0; i < n * n; i++) // reduction: by the C library's tables
        letters += !isalpha(tolower(div(i, 97).rem));
    printf("%g %g %d\n", largest, grid.u[n], letters);
    return !words;
}
