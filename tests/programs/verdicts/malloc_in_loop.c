// Independent records are built in a loop that is carried only because it calls malloc.
#include <stdio.h>
#include <stdlib.h>
#define N 20000
static double *record[N];

int main(void) {
    for (int i = 0; i < N; i++) { // verdict=carried cause=state
        double *p = malloc(2 * sizeof *p);
        double sum = 0;
        for (int k = 1; k <= 1200; k++) // verdict=reduction
            sum += 1.0 / (i + k);
        p[0] = i % 7;
        p[1] = sum;
        record[i] = p;
    }
    double check = 0;
    for (int i = 0; i < N; i++) {
        check += record[i][0] * record[i][1];
        free(record[i]);
    }
    printf("%.6e\n", check);
    return 0;
}
