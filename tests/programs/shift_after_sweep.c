// The second loop becomes a memmove, in the block that holds the first one's remainder.
#include <stdio.h>

enum { N = 500000, STEPS = 200 };
static double source[N], smooth[N];

int main(void) {
    for (int i = 0; i < N; i++)
        source[i] = i;
    for (int step = 0; step < STEPS; step++) {
        for (int i = 1; i < N - 1; i++) // the sweep
            smooth[i] = (source[i - 1] + source[i] + source[i + 1]) / 3;
        for (int i = 0; i < N - 1; i++) // the shift
            smooth[i] = smooth[i + 1];
    }
    printf("%g\n", smooth[20]);
}
