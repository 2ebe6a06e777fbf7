#include "port.h"

__global__ void consider(int capacity, int weight, int value, const int *best, int *next) {
    int c = thread_index();
    if (c >= capacity + 1)
        return;
    int with = c >= weight ? best[c - weight] + value : 0;
    next[c] = with > best[c] ? with : best[c];
}

double run_port() {
    int capacity = 60000, items = 6000;
    auto best = allocate<int>(capacity + 1);
    auto next = allocate<int>(capacity + 1);

    Mirror d_best(best, capacity + 1);
    Mirror d_next(next, capacity + 1);
    copy_in(d_best);
    for (int item = 0; item < items; item++) {
        int weight = 20 + (int)(900 * uniform());
        int value = weight + (int)(300 * uniform());
        launch(consider, capacity + 1, capacity, weight, value, d_best, d_next);
        std::swap(best, next);
        std::swap(d_best, d_next);
    }
    copy_out(d_best);

    return checksum(capacity + 1, [&](int i) { return best[i]; });
}
