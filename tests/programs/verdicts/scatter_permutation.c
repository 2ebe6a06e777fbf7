// An update through an index array looks carried but is parallel, as the indices are a permutation.
#include <stdio.h>
#include <stdlib.h>

static void blend(int n, const int *to, const float *in, float *out) {
    for (int i = 0; i < n; i++) // verdict=parallel
        out[to[i]] = 0.5f * out[to[i]] + in[i];
}

int main(void) {
    int n = 200000;
    int *to = malloc(n * sizeof *to);
    float *in = malloc(n * sizeof *in), *out = calloc(n, sizeof *out);
    if (!to || !in || !out) return 1;
    for (int i = 0; i < n; i++) {
        to[i] = (i * 7919L + 5) % n;
        in[i] = i % 31;
    }
    for (int r = 0; r < 120; r++) blend(n, to, in, out);
    double check = 0;
    for (int i = 0; i < n; i++) check += out[i] * (i % 5);
    printf("%.6e\n", check);
    return 0;
}
