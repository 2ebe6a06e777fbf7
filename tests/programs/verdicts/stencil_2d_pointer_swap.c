// A 2-D heat stencil is parallel in space, while its pointer-swapped time steps are carried.
#include <stdio.h>
#include <stdlib.h>

static void step(int n, const double *u, double *v) {
    for (int i = 1; i < n - 1; i++) // verdict=parallel
        for (int j = 1; j < n - 1; j++) // verdict=parallel
            v[i * n + j] = 0.2 * (u[i * n + j] + u[i * n + j - 1] + u[i * n + j + 1] +
                                  u[(i - 1) * n + j] + u[(i + 1) * n + j]);
}

int main(void) {
    int n = 300;
    double *now = calloc(n * n, sizeof *now), *next = calloc(n * n, sizeof *next);
    if (!now || !next) return 1;
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            now[i * n + j] = i * j % 17;
    for (int t = 0; t < 400; t++) { // verdict=carried cause=memory distance=1
        step(n, now, next);
        double *old = now;
        now = next;
        next = old;
    }
    double check = 0;
    for (int i = 0; i < n * n; i++) check += now[i];
    printf("%.6e\n", check);
    free(now);
    free(next);
    return 0;
}
