/* A dense matrix product, its rows shared among OpenMP threads. */
#include <stdio.h>

enum { SIZE = 1200 };
static float a[SIZE][SIZE], b[SIZE][SIZE], product[SIZE][SIZE];

int main(void) {
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < SIZE; column++)
            a[row][column] = b[column][row] = (row + 2 * column) % 7;
#pragma omp parallel for
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < SIZE; column++) {
            float sum = 0;
            for (int k = 0; k < SIZE; k++)
                sum += a[row][k] * b[k][column];
            product[row][column] = sum;
        }
#pragma omp parallel for
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < SIZE; column++) {
            float sum = 0;
            for (int k = 0; k < SIZE; k++)
                sum += product[row][k] * b[k][column];
            a[row][column] = sum;
        }
    printf("%g\n", a[SIZE / 2][SIZE / 3]);
    return 0;
}
