#include "port.h"

__global__ void pool(int planes, int size, int half, const float *in, float *out, uint8_t *where) {
    int id = thread_index();
    if (id >= planes * half * half)
        return;
    int p = id / (half * half), y = id / half % half, x = id % half;
    float best = -1;
    int found = 0;
    for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++) {
            const float value = in[(p * size + 2 * y + dy) * size + 2 * x + dx];
            if (value > best) {
                best = value;
                found = 3 * dy + dx;
            }
        }
    out[(p * half + y) * half + x] = best;
    where[(p * half + y) * half + x] = found;
}

double run_port() {
    const int size = 55, half = size / 2, planes = 2048, rounds = 16;
    std::vector<float> maps(planes * size * size), pooled(planes * half * half);
    std::vector<uint8_t> where(planes * half * half);
    for (int i = 0; i < planes * size * size; i++)
        maps[i] = uniform();

    Mirror d_maps(maps);
    Mirror d_pooled(pooled);
    Mirror d_where(where);
    copy_in(d_maps);
    for (int round = 0; round < rounds; round++)
        launch(pool, planes * half * half, planes, size, half, d_maps, d_pooled, d_where);
    copy_out(d_pooled, d_where);

    return checksum(planes * half * half, [&](int i) { return pooled[i] + where[i]; });
}
