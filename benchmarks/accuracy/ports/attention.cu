#include "port.h"

constexpr int width = 32;

__global__ void attend(int heads, int tokens, const float *q, const float *k, const float *v,
                       float *out) {
    int id = thread_index();
    if (id >= heads * tokens)
        return;
    int h = id / tokens, t = id % tokens;
    float mixed[width] = {}, top = -1e30f, weights = 0;
    for (int s = 0; s <= t; s++) {
        float score = 0;
        for (int d = 0; d < width; d++)
            score += q[(h * tokens + t) * width + d] * k[(h * tokens + s) * width + d];
        const float new_top = score > top ? score : top;
        const float fade = std::exp(top - new_top), weight = std::exp(score - new_top);
        for (int d = 0; d < width; d++)
            mixed[d] = fade * mixed[d] + weight * v[(h * tokens + s) * width + d];
        weights = fade * weights + weight;
        top = new_top;
    }
    for (int d = 0; d < width; d++)
        out[(h * tokens + t) * width + d] = mixed[d] / weights;
}

double run_port() {
    const int tokens = 768, heads = 32, n = heads * tokens * width;
    std::vector<float> q(n), k(n), v(n), out(n);
    for (int i = 0; i < n; i++)
        q[i] = uniform() - 0.5;
    for (int i = 0; i < n; i++)
        k[i] = uniform() - 0.5;
    for (int i = 0; i < n; i++)
        v[i] = uniform();

    Mirror d_q(q);
    Mirror d_k(k);
    Mirror d_v(v);
    Mirror d_out(out);
    copy_in(d_q, d_k, d_v);
    launch(attend, heads * tokens, heads, tokens, d_q, d_k, d_v, d_out);
    copy_out(d_out);

    return checksum(n, [&](int i) { return out[i]; });
}
