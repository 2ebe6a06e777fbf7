// A linear search is carried by its early exit, while the loop over the queries is parallel.
#include <stdio.h>
#define N 50000
#define QUERIES 3000
static unsigned key[N];
static int found[QUERIES];

int main(void) {
    for (unsigned i = 0; i < N; i++) key[i] = i * 2654435761u;
    for (int q = 0; q < QUERIES; q++) { // verdict=parallel
        unsigned wanted = key[(q * 7919 + 1234) % N];
        int at = -1;
        for (int i = 0; i < N; i++) { // verdict=carried cause=exit
            if (key[i] == wanted) {
                at = i;
                break;
            }
        }
        found[q] = at;
    }
    long check = 0;
    for (int q = 0; q < QUERIES; q++) check += found[q];
    printf("%ld\n", check);
    return 0;
}
