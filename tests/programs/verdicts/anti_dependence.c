// Reading a[i+1] before the next iteration overwrites it vectorises well but is carried.
#include <stdio.h>
#define N 100001
static double a[N];

static void shift_left(double gain) {
    for (int i = 0; i < N - 1; i++) // verdict=carried cause=memory distance=1
        a[i] = gain * a[i + 1] + 0.5;
}

int main(void) {
    for (int i = 0; i < N; i++) a[i] = i % 29;
    for (int r = 0; r < 1000; r++) shift_left(0.999 - 1e-6 * r);
    double check = 0;
    for (int i = 0; i < N; i++) check += a[i];
    printf("%.6e\n", check);
    return 0;
}
