// Each mark gives the threads of the loop's plain port.
#include <stdio.h>
#include <stdlib.h>
enum { ROWS = 600, COLUMNS = 500, TILE = 32, STEPS = 30 };

static double grid[ROWS][COLUMNS], kept[ROWS][COLUMNS];

__attribute__((noinline)) void declared_between(int rows, int columns, double *a) {
    int y;
    for (y = 0; y < rows; y++) { // threads=600*500
        int x;
        double *row, scale;
        for (x = 0; x < columns; x++) {
            row = a + y * columns, scale = 0.5;
            row[x] = scale * row[x] + 1;
        }
    }
}

__attribute__((noinline)) void tiled(int rows, int columns, double *a) {
    for (int top = 0; top < rows; top += TILE) // threads=19*16
        for (int left = 0; left < columns; left += TILE)
            for (int y = top; y < (top + TILE < rows ? top + TILE : rows); y++)
                for (int x = left; x < (left + TILE < columns ? left + TILE : columns); x++)
                    a[y * columns + x] *= 0.9;
}

__attribute__((noinline)) void one_copy(void) {
    for (int y = 0; y < ROWS; y++) // threads=600*500
        for (int x = 0; x < COLUMNS; x++)
            kept[y][x] = grid[y][x];
}

__attribute__((noinline)) void two_fills(int rows, int n, float (*restrict p)[n + 2],
                                         float (*restrict z)[n + 2]) {
    for (int y = 0; y < rows; y++) // threads=600*500
        for (int x = 0; x < n; x++) {
            p[y][x] = 0;
            z[y][x] = 0;
        }
}

int main(void) {
    float *p = malloc(ROWS * (COLUMNS + 2) * sizeof(float));
    float *z = malloc(ROWS * (COLUMNS + 2) * sizeof(float));
    for (int step = 0; step < STEPS; step++) {
        declared_between(ROWS, COLUMNS, *grid);
        tiled(ROWS, COLUMNS, *grid);
        one_copy();
        two_fills(ROWS, COLUMNS, (void *)p, (void *)z);
    }
    printf("%g %g %g\n", kept[7][9], p[5], z[5]);
}
