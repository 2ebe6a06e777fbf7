/* Accesses under several loops, whose strides and sizes follow from the declarations. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 20000, WIDTH = 64, TAPS = 24, ITEMS = 1 << 16, SHAPES = 100, CORNERS = 20 };

static unsigned mixed(unsigned i) {
    i *= 2654435761u;
    i = (i ^ i >> 15) * 2246822519u;
    return i ^ i >> 13;
}

__attribute__((noipa)) static void differ(const uint8_t *a, const uint8_t *b, int *sums) {
    for (int row = 0; row < ROWS; row++) { /* bytes */
        int sum = 0;
        for (int tap = 0; tap < TAPS; tap++)
            for (int x = 0; x < WIDTH; x++)
                sum += abs(a[row * WIDTH + x] - b[(row + 2 * tap) * WIDTH + x]);
        sums[row] = sum;
    }
}

/* Each item goes through the corners of one shape in 32, and its neighbours through others. */
__attribute__((noipa)) static void visit(int corners, const double *weight, double *sums) {
    for (int item = 0; item < ITEMS; item++) { /* rare */
        double sum = 0;
        for (int shape = 0; shape < SHAPES; shape++)
            if (mixed(item * SHAPES + shape) % 32 == 0)
                for (int corner = 0; corner < corners; corner++) /* corners */
                    sum = 0.5 * sum + weight[shape * corners + corner];
        sums[item] = sum;
    }
}

/* Three arrays of updates: one that all items share, one of each item's own, and records. */
__attribute__((noipa)) static long tally(void) {
    int shared[10] = {0};
    long most = 0;
    for (int item = 0; item < 5 * ROWS; item++) /* shared */
        shared[mixed(item) % 10]++;
    for (int item = 0; item < 10 * ROWS; item++) { /* own */
        int own[8] = {0};
        for (int draw = 0; draw < 40; draw++)
            own[mixed(item * 40 + draw) % 8]++;
        most += own[item % 8] * own[item % 5];
    }
    return most + shared[most % 10];
}

__attribute__((noipa)) static void scatter(int count, const int *node, double *force) {
    for (int item = 0; item < count; item++) /* records */
        for (int end = 0; end < 2; end++)
            for (int axis = 0; axis < 3; axis++)
                force[3 * node[2 * item + end] + axis] += 1.0 / (1 + item + axis);
}

int main(void) {
    int links = 10 * ROWS, *node = malloc(2 * links * sizeof *node);
    double *force = calloc(3 * links, sizeof *force);
    for (int end = 0; end < 2 * links; end++)
        node[end] = mixed(end) % links;
    for (int round = 0; round < 10; round++)
        scatter(links, node, force);
    printf("%ld %g\n", tally(), force[1]);
    uint8_t *a = calloc(ROWS + 2 * TAPS, WIDTH), *b = calloc(ROWS + 2 * TAPS, WIDTH);
    int *differences = malloc(ROWS * sizeof *differences);
    double *weight = calloc(SHAPES * CORNERS, sizeof *weight), *sums = malloc(ITEMS * sizeof *sums);
    for (int round = 0; round < 20; round++)
        differ(a, b, differences);
    for (int round = 0; round < 3; round++)
        visit(CORNERS, weight, sums);
    printf("%d %g\n", differences[1], sums[1]);
    return 0;
}
