/* One loop on two call paths is ported once, so its data stays between them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000000 };

__attribute__((noinline)) static void bend(const double *from, double *to) {
    for (int i = 0; i < N; i++) /* to bend */
        to[i] = pow(sin(from[i]) + 2, 1.1) + erf(log(from[i] + 2));
}

int main(void) {
    double *a = malloc(N * sizeof *a), *b = malloc(N * sizeof *b);
    for (int i = 0; i < N; i++)
        a[i] = i % 9;
    bend(a, b);
    bend(b, a);
    printf("%g\n", a[5]);
    return 0;
}
