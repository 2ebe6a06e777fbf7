// Loops that are entered once, are too long to trace, and whose callees store.
#include <stdio.h>
enum { N = 60000, WIDTH = 16, ROUNDS = 150 };
unsigned out[N], shared[WIDTH];
struct record {
    unsigned words[WIDTH];
} records[N];

__attribute__((noipa)) static void stir(unsigned *x) {
    for (int round = 0; round < ROUNDS; round++)
        for (int k = 0; k < WIDTH; k++) x[k] += x[(5 * k + round) % WIDTH] >> 3;
}

int main(int count, char **words) {
    for (int i = 0; i < N; i++) { // its own array
        unsigned x[WIDTH];
        for (int k = 0; k < WIDTH; k++) x[k] = i * k;
        stir(x);
        out[i] = x[3];
    }
    for (int i = 0; i < N; i++) { // the last few stir a shared array too
        unsigned x[WIDTH];
        for (int k = 0; k < WIDTH; k++) x[k] = i + k;
        stir(x);
        if (i > N - 5) stir(shared);
        out[i] += x[3];
    }
    for (int i = 0; i < N; i++) { // reads a record long before it writes it
        unsigned x[WIDTH];
        for (int k = 0; k < WIDTH; k++) x[k] = records[i].words[k] + i;
        stir(x);
        for (int k = 0; k < WIDTH; k++) records[i].words[k] = x[k];
    }
    printf("%u %u %u\n", out[9], shared[1], records[count].words[2]);
    return !words;
}
