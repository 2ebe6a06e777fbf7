// The first loop uses up the time for checking. The others have conditional accesses.
#include <stdio.h>
#include <stdlib.h>
enum { N = 3000 };
float a[N][N], b[N][N], c[N][N];
unsigned bins[1 << 16];

static inline float sum_under(float limit, int width, const float *keys, const float *values) {
    float sum = 1;
    for (int k = 0; k < width; k++)
        if (keys[k] < limit) sum += values[k];
    return sum;
}

__attribute__((noipa)) void fill(int width, float (*from)[N], float (*to)[N], float lowest) {
    for (int i = 0; i < N; i++) // over the rows
        for (int j = 0; j < N; j++) to[i][j] = sum_under(lowest + i, width, a[i], from[0]);
}

int main(int count, char **words) {
    for (unsigned i = 0; i < 120000000; i++) bins[i * i * 2654435761u >> 16]++;
    fill(atoi(words[1]), c, b, 1);
    fill(atoi(words[1]), c, c, 3 - N); // only its last rows read the first
    printf("%g %g %u\n", b[count][9], c[N - 1][count], bins[count]);
    return 0;
}
