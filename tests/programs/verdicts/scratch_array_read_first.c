// A work array looks private, but each iteration reads one entry that the previous one left behind.
#include <stdio.h>
#define ROWS 40000
#define W 480
static double out[ROWS];

int main(void) {
    double work[W] = {0};
    for (int i = 0; i < ROWS; i++) { // verdict=carried cause=memory distance=1
        double start = 0.01 * work[i % W] + i % 13;
        for (int k = 0; k < W; k++) // verdict=parallel
            work[k] = start / (k + 1);
        double sum = 0;
        for (int k = 0; k < W; k++) // verdict=reduction
            sum += work[k] * work[W - 1 - k];
        out[i] = sum;
    }
    double check = 0;
    for (int i = 0; i < ROWS; i += 7) check += out[i];
    printf("%.6e\n", check);
    return 0;
}
