// Every iteration reuses the same stack array, but fills it before reading it and so is parallel.
#include <stdio.h>
#define N 10000
#define W 512
static double signal[N + W], result[N];

int main(void) {
    double window[W];
    for (int i = 0; i < N + W; i++) signal[i] = i % 41 * 0.1;
    double check = 0;
    for (int r = 1; r <= 6; r++) {
        for (int i = 0; i < N; i++) { // verdict=parallel
            for (int k = 0; k < W; k++) // verdict=parallel
                window[k] = signal[i + k] * (k + r);
            double sum = 0;
            for (int k = 0; k < W; k++) // verdict=reduction
                sum += window[k] * window[(5 * k + i) % W];
            result[i] = sum;
        }
        check += result[r * 901];
    }
    printf("%.6e\n", check);
    return 0;
}
