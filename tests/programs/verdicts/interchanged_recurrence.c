/* A recurrence down each column, in a nest that a compiler may interchange. */
#include <stdio.h>

#define N 600
static double a[N][N];

int main(void) {
    for (int i = 0; i < N; i++) a[0][i] = i % 11;
    for (int r = 0; r < 20; r++) {
        for (int i = 0; i < N; i++) // verdict=parallel
            for (int j = 1; j < N; j++) // verdict=carried cause=memory distance=1
                a[j][i] = 0.5 * a[j - 1][i] + a[j][i] * 0.25;
        a[0][r] += a[N - 1][r];
    }
    printf("%.6e\n", a[20][7]);
    return 0;
}
