// A loop that only seems to map one array to another is carried by a global table in its callee.
#include <stdio.h>
#define N 100000
static int reading[N], delta[N];
int last_seen[64];

__attribute__((noinline)) int encode(int value) {
    int channel = value & 63;
    int change = value - last_seen[channel];
    last_seen[channel] = value;
    return change;
}

int main(void) {
    for (unsigned i = 0; i < N; i++) reading[i] = (i * 2654435761u) >> 16;
    long check = 0;
    for (int r = 0; r < 250; r++) {
        for (int i = 0; i < N; i++) // verdict=carried cause=memory
            delta[i] = encode(reading[i] + r);
        check += delta[r * 211];
    }
    printf("%ld\n", check);
    return 0;
}
