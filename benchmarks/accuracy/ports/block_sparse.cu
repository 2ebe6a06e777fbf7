#include "port.h"

__global__ void multiply(int rows, const int *start, const int *column, const double *blocks,
                         const double *x, double *y) {
    int row = thread_index();
    if (row >= rows)
        return;
    for (int r = 0; r < 3; r++)
        y[3 * row + r] = 0;
    for (int k = start[row]; k < start[row + 1]; k++)
        for (int r = 0; r < 3; r++)
            for (int c = 0; c < 3; c++)
                y[3 * row + r] += blocks[9 * k + 3 * r + c] * x[3 * column[k] + c];
}

double run_port() {
    int rows = 50000, rounds = 16;
    auto start = allocate<int>(rows + 1);
    for (int row = 0; row < rows; row++)
        start[row + 1] = start[row] + 8 + (int)(14 * uniform());
    int stored = start[rows];
    auto column = allocate<int>(stored);
    auto blocks = allocate<double>(9 * stored);
    auto x = allocate<double>(3 * rows);
    auto y = allocate<double>(3 * rows);
    for (int row = 0; row < rows; row++)
        for (int k = start[row]; k < start[row + 1]; k++)
            column[k] = (row + 40 * (k - start[row]) + (int)(40 * uniform())) % rows;
    for (int i = 0; i < 9 * stored; i++)
        blocks[i] = uniform() / 22;
    for (int i = 0; i < 3 * rows; i++)
        x[i] = uniform();

    Mirror d_start(start, rows + 1);
    Mirror d_column(column, stored);
    Mirror d_blocks(blocks, 9 * stored);
    Mirror d_x(x, 3 * rows);
    Mirror d_y(y, 3 * rows);
    copy_in(d_start, d_column, d_blocks, d_x);
    for (int round = 0; round < rounds; round++) {
        launch(multiply, rows, rows, d_start, d_column, d_blocks, d_x, d_y);
        launch(multiply, rows, rows, d_start, d_column, d_blocks, d_y, d_x);
    }
    copy_out(d_x);

    return checksum(3 * rows, [&](int i) { return x[i]; });
}
