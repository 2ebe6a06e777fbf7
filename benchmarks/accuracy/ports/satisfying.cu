#include "port.h"

__global__ void count_models(int *result, int n, int block, int clauses, const uint32_t *positive,
                             const uint32_t *negative) {
    int i = thread_index();
    int models = 0;
    if (i < n) {
        uint32_t values = (uint32_t)block * n + i;
        int c = 0;
        while (c < clauses && ((values & positive[c]) | (~values & negative[c])))
            c++;
        models += c == clauses;
    }
    sum_over_group(result, models);
}

double run_port() {
    int variables = 26, clauses = 60, n = 1 << 20, blocks = 22;
    auto positive = allocate<uint32_t>(clauses);
    auto negative = allocate<uint32_t>(clauses);
    auto found = allocate<int>(blocks);
    for (int c = 0; c < clauses; c++)
        for (int k = 0; k < 4; k++) {
            uint32_t bit = 1u << (int)(variables * uniform());
            if (uniform() < 0.5)
                positive[c] |= bit;
            else
                negative[c] |= bit;
        }

    Mirror d_positive(positive, clauses);
    Mirror d_negative(negative, clauses);
    copy_in(d_positive, d_negative);
    for (int block = 0; block < blocks; block++)
        found[block] = reduce(count_models, n, n, block, clauses, d_positive, d_negative);

    return checksum(blocks, [&](int i) { return found[i]; });
}
