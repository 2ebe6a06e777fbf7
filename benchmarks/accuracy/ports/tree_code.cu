#include "port.h"

typedef struct {
    float x, y, mass, size;
    int skip; // The next cell that is not inside this one.
} Cell;

__global__ void walk(int n, int count, const Cell *cells, const float *x, const float *y,
                     float *pull) {
    int i = thread_index();
    if (i >= n)
        return;
    float ax = 0, ay = 0;
    for (int c = 0; c < count;) {
        float dx = cells[c].x - x[i], dy = cells[c].y - y[i], r2 = dx * dx + dy * dy + 1e-4f;
        if (cells[c].size * cells[c].size < 0.25f * r2 || cells[c].skip == c + 1) {
            float strength = cells[c].mass / (r2 * sqrtf(r2));
            ax += strength * dx;
            ay += strength * dy;
            c = cells[c].skip;
        } else
            c++;
    }
    pull[i] = sqrtf(ax * ax + ay * ay);
}

static int grow(Cell *cells, int at, int depth, float x, float y, float size) {
    int next = at + 1;
    if (depth < 4 || (depth < 9 && uniform() < 0.8))
        for (int q = 0; q < 4; q++)
            next = grow(cells, next, depth + 1, x + size * (q % 2 - 0.5f) / 2,
                        y + size * (q / 2 - 0.5f) / 2, size / 2);
    Cell cell = {x, y, size * size, size, next};
    cells[at] = cell;
    return next;
}

double run_port() {
    int n = 350000, room = 349525;
    auto cells = allocate<Cell>(room);
    auto x = allocate<float>(n);
    auto y = allocate<float>(n);
    auto pull = allocate<float>(n);
    int count = grow(cells, 0, 0, 0.5f, 0.5f, 1);
    for (int i = 0; i < n; i++)
        x[i] = (i % 500 + uniform()) / 500;
    for (int i = 0; i < n; i++)
        y[i] = (i / 500 + uniform()) / (n / 500);

    Mirror d_cells(cells, room);
    Mirror d_x(x, n);
    Mirror d_y(y, n);
    Mirror d_pull(pull, n);
    copy_in(d_cells, d_x, d_y);
    launch(walk, n, n, count, d_cells, d_x, d_y, d_pull);
    copy_out(d_pull);

    return checksum(n, [&](int i) { return pull[i]; });
}
