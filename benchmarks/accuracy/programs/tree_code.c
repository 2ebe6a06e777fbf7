// Gravity from a quadtree, walked without a stack: a distant cell stands for all that it holds.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float x, y, mass, size;
    int skip; // The next cell that is not inside this one.
} Cell;

static void walk(int n, int count, const Cell *cells, const float *x, const float *y, float *pull) {
    for (int i = 0; i < n; i++) { // kernel: walk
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
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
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

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 350000, room = 349525;
    Cell *cells = calloc(room, sizeof *cells);
    float *x = malloc(sizeof *x * n);
    float *y = malloc(sizeof *y * n);
    float *pull = malloc(sizeof *pull * n);
    int count = grow(cells, 0, 0, 0.5f, 0.5f, 1);
    for (int i = 0; i < n; i++)
        x[i] = (i % 500 + uniform()) / 500;
    for (int i = 0; i < n; i++)
        y[i] = (i / 500 + uniform()) / (n / 500);

    walk(n, count, cells, x, y, pull);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = pull[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(cells);
    free(x);
    free(y);
    free(pull);
    return 0;
}
