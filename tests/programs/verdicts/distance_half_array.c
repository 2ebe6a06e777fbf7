// A loop of N iterations looks parallel until its second half reads what its first half wrote.
#include <math.h>
#include <stdio.h>
#define N 200000
static double a[N + N / 2];

int main(void) {
    double check = 0;
    for (int i = 0; i < N / 2; i++) a[i] = i % 53;
    for (int r = 0; r < 90; r++) {
        for (int i = 0; i < N; i++) // verdict=carried cause=memory distance=100000
            a[i + N / 2] = sqrt(a[i] + r);
        check += a[N + r * 1009];
    }
    printf("%.6e\n", check);
    return 0;
}
