// An integer minimum written with if and a maximum written with ?: are both reductions.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#define N 100000
static int v[N];

int main(void) {
    for (unsigned i = 0; i < N; i++) v[i] = (i * 2654435761u) >> 8;
    long check = 0;
    for (int q = 0; q < 700; q++) {
        int target = q * 60013, nearest = INT_MAX, largest = INT_MIN;
        for (int i = 0; i < N; i++) { // verdict=reduction
            int gap = abs(v[i] - target);
            if (gap < nearest) nearest = gap;
        }
        for (int i = 0; i < N; i++) { // verdict=reduction
            int mixed = v[i] ^ target;
            largest = mixed > largest ? mixed : largest;
        }
        check += nearest + largest % 1000;
    }
    printf("%ld\n", check);
    return 0;
}
