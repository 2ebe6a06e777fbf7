// Causal attention with a running softmax: each query weighs the keys up to its own.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int width = 32;

static void attend(int heads, int tokens, const float *q, const float *k, const float *v,
                   float *out) {
    for (int h = 0; h < heads; h++) // kernel: attend
        for (int t = 0; t < tokens; t++) {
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
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int tokens = argc > 1 ? std::atoi(argv[1]) : 768, heads = 32, n = heads * tokens * width;
    std::vector<float> q(n), k(n), v(n), out(n);
    for (int i = 0; i < n; i++)
        q[i] = uniform() - 0.5;
    for (int i = 0; i < n; i++)
        k[i] = uniform() - 0.5;
    for (int i = 0; i < n; i++)
        v[i] = uniform();

    attend(heads, tokens, q.data(), k.data(), v.data(), out.data());

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = out[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
