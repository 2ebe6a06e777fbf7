#include "port.h"

constexpr int features = 28, tree_size = 2047;

struct Node {
    float value;
    int16_t feature, left; // A leaf has no left child.
};

__device__ float descend(const Node *tree, const float *sample) {
    const Node *node = tree;
    while (node->left)
        node = tree + node->left + (sample[node->feature] > node->value);
    return node->value;
}

__global__ void predict(int n, int trees, const Node *forest, const float *samples,
                        float *prediction) {
    int i = thread_index();
    if (i >= n)
        return;
    float total = 0;
    for (int t = 0; t < trees; t++)
        total += descend(&forest[t * tree_size], &samples[i * features]);
    prediction[i] = total / trees;
}

double run_port() {
    const int n = 80000, trees = 100;
    std::vector<Node> forest(trees * tree_size);
    std::vector<float> samples(n * features), prediction(n);
    for (int i = 0; i < trees * tree_size; i++) {
        const int at = i % tree_size;
        const bool leaf = at >= tree_size / 2 || (at > 6 && uniform() < 0.1);
        forest[i] = {float(uniform()), int16_t(features * uniform()),
                     int16_t(leaf ? 0 : 2 * at + 1)};
    }
    for (int i = 0; i < n * features; i++)
        samples[i] = uniform();

    Mirror d_forest(forest);
    Mirror d_samples(samples);
    Mirror d_prediction(prediction);
    copy_in(d_forest, d_samples);
    launch(predict, n, n, trees, d_forest, d_samples, d_prediction);
    copy_out(d_prediction);

    return checksum(n, [&](int i) { return prediction[i]; });
}
