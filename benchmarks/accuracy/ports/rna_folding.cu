#include "port.h"

__global__ void fold(int n, int span, const char *base, int *pairs) {
    int i = thread_index();
    if (i >= n - span)
        return;
    int j = i + span;
    int best = pairs[(i + 1) * n + j - 1] + (span > 3 && base[i] + base[j] == 3);
    for (int k = i; k < j; k++) {
        int split = pairs[i * n + k] + pairs[(k + 1) * n + j];
        if (split > best)
            best = split;
    }
    pairs[i * n + j] = best;
}

double run_port() {
    int n = 1200;
    auto base = allocate<char>(n);
    auto pairs = allocate<int>(n * n);
    for (int i = 0; i < n; i++)
        base[i] = 4 * uniform();

    Mirror d_base(base, n);
    Mirror d_pairs(pairs, n * n);
    copy_in(d_base, d_pairs);
    for (int span = 1; span < n; span++)
        launch(fold, n - span, n, span, d_base, d_pairs);
    copy_out(d_pairs);

    return checksum(n * n, [&](int i) { return pairs[i]; });
}
