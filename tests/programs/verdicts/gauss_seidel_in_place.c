// An in-place Gauss-Seidel sweep looks like a parallel stencil but is carried at every level.
#include <stdio.h>
#define N 256
static double u[N][N];

int main(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            u[i][j] = (i * 7 + j * j) % 23;
    for (int sweep = 0; sweep < 120; sweep++) // verdict=carried cause=memory distance=1
        for (int i = 1; i < N - 1; i++) // verdict=carried cause=memory distance=1
            for (int j = 1; j < N - 1; j++) // verdict=carried cause=memory distance=1
                u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    double check = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            check += u[i][j];
    printf("%.6e\n", check);
    return 0;
}
