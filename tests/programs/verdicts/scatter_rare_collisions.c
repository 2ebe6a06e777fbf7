// An update through an index array is carried because three of its million indices are repeats.
#include <stdio.h>
#include <stdlib.h>

static void blend(int n, const int *to, const float *in, float *out) {
    for (int i = 0; i < n; i++) // verdict=carried cause=memory
        out[to[i]] = 0.5f * out[to[i]] + in[i];
}

int main(void) {
    int n = 1000000;
    int *to = malloc(n * sizeof *to);
    float *in = malloc(n * sizeof *in), *out = calloc(n, sizeof *out);
    if (!to || !in || !out) return 1;
    for (int i = 0; i < n; i++) {
        to[i] = (i * 7 + 5) % n;
        in[i] = i % 31;
    }
    to[412345] = to[170001];
    to[700777] = to[695000];
    to[951113] = to[333333];
    for (int r = 0; r < 30; r++) blend(n, to, in, out);
    double check = out[to[170001]] + out[to[695000]] + out[to[333333]];
    for (int i = 0; i < n; i += 101) check += out[i];
    printf("%.6e\n", check);
    return 0;
}
