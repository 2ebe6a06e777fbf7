// A Monte Carlo sum is carried because one xorshift state runs through all its iterations.
#include <stdint.h>
#include <stdio.h>

static double uniform(uint64_t *s) {
    *s ^= *s << 13;
    *s ^= *s >> 7;
    *s ^= *s << 17;
    return (*s >> 11) * 0x1p-53;
}

int main(void) {
    uint64_t state = 88172645463325252u;
    long hits = 0, n = 8000000;
    for (long i = 0; i < n; i++) { // verdict=carried cause=register
        double x = uniform(&state);
        double y = uniform(&state);
        hits += x * x + y * y < 1;
    }
    printf("%.6f\n", 4.0 * hits / n);
    return 0;
}
