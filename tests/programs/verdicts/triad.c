// The stream triad writes each element from two other arrays, so it is parallel.
#include <stdio.h>
#define N 100000
static double a[N], b[N], c[N];

int main(void) {
    for (int i = 0; i < N; i++) {
        b[i] = i % 100;
        c[i] = 0.5 * (i % 7);
    }
    double check = 0;
    for (int r = 0; r < 700; r++) {
        double scale = 1.0 + 0.01 * r;
        for (int i = 0; i < N; i++) // verdict=parallel
            a[i] = b[i] + scale * c[i];
        check += a[r * 131 % N];
    }
    printf("%.6e\n", check);
    return 0;
}
