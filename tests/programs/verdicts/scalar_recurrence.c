// A moving average that scales its accumulator looks like a sum but is a scalar recurrence.
#include <stdio.h>
#define N 100000
static double sample[N];

static double smooth(double keep) {
    double level = 0;
    for (int i = 0; i < N; i++) // verdict=carried cause=register
        level = keep * level + sample[i];
    return level;
}

int main(void) {
    for (int i = 0; i < N; i++) sample[i] = i % 37 * 0.25;
    double check = 0;
    for (int r = 0; r < 150; r++) check += smooth(0.8 + 0.001 * r);
    printf("%.6e\n", check);
    return 0;
}
