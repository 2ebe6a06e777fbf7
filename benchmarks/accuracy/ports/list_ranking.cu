#include "port.h"

__global__ void jump(int n, const int *next, const int *rank, int *next_after, int *rank_after) {
    int i = thread_index();
    if (i >= n)
        return;
    rank_after[i] = rank[i] + rank[next[i]];
    next_after[i] = next[next[i]];
}

double run_port() {
    int n = 1500000;
    auto order = allocate<int>(n);
    auto next = allocate<int>(n);
    auto rank = allocate<int>(n);
    auto next_after = allocate<int>(n);
    auto rank_after = allocate<int>(n);
    for (int i = 0; i < n; i++) {
        int j = (int)((i + 1) * uniform());
        order[i] = order[j];
        order[j] = i;
    }
    for (int i = 0; i < n; i++) {
        next[order[i]] = order[i < n - 1 ? i + 1 : i];
        rank[order[i]] = i < n - 1;
    }

    Mirror d_next(next, n);
    Mirror d_rank(rank, n);
    Mirror d_next_after(next_after, n);
    Mirror d_rank_after(rank_after, n);
    copy_in(d_next, d_rank);
    for (int reach = 1; reach < n; reach *= 2) {
        launch(jump, n, n, d_next, d_rank, d_next_after, d_rank_after);
        std::swap(next, next_after);
        std::swap(d_next, d_next_after);
        std::swap(rank, rank_after);
        std::swap(d_rank, d_rank_after);
    }
    copy_out(d_rank);

    return checksum(n, [&](int i) { return rank[i]; });
}
