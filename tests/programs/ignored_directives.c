/* Built without OpenMP, its nest is three loops, whatever the directive says. */
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    int n = atoi(words[1]);
    float *a = calloc(n * n * n, sizeof *a);
#pragma omp parallel for collapse(3)
    for (int z = 0; z < n; z++)         // expect iterations=n
        for (int y = 0; y < n; y++)     // expect iterations=n*n
            for (int x = 0; x < n; x++) // expect iterations=n**3
                a[(z * n + y) * n + x] += x * y + z + count;
    printf("%g\n", a[n]);
    return 0;
}
