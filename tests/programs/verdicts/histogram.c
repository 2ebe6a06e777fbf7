// Counting bytes into bins collides all the time, yet it is a histogram reduction.
#include <stdio.h>
#define N 400000
static unsigned char pixel[N];
static unsigned count[256];

static void tally(int brightness) {
    for (int i = 0; i < N; i++) // verdict=reduction
        count[(pixel[i] + brightness) & 255]++;
}

int main(void) {
    for (unsigned i = 0; i < N; i++) pixel[i] = (i * i * 2654435761u) >> 25;
    for (int frame = 0; frame < 120; frame++) tally(frame);
    unsigned long check = 0;
    for (int b = 0; b < 256; b++) check += (unsigned long)count[b] * b;
    printf("%lu\n", check);
    return 0;
}
