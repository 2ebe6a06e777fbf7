// Filling distinct elements looks parallel, but rand() keeps hidden state between calls.
#include <stdio.h>
#include <stdlib.h>
#define N 100000
static float noise[N];

int main(void) {
    double check = 0;
    srand(42);
    for (int frame = 0; frame < 25; frame++) {
        for (int i = 0; i < N; i++) // verdict=carried cause=state
            noise[i] = rand() / (float)RAND_MAX;
        check += noise[frame * 3001];
    }
    printf("%.6e\n", check);
    return 0;
}
