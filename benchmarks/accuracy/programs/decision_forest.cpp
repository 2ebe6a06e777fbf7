// Sums the leaves that each sample reaches in a forest of decision trees.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int features = 28, tree_size = 2047;

struct Node {
    float value;
    int16_t feature, left; // A leaf has no left child.
};

static float descend(const Node *tree, const float *sample) {
    const Node *node = tree;
    while (node->left)
        node = tree + node->left + (sample[node->feature] > node->value);
    return node->value;
}

static void predict(int n, int trees, const std::vector<Node> &forest,
                    const std::vector<float> &samples, std::vector<float> &prediction) {
    for (int i = 0; i < n; i++) { // kernel: predict
        float total = 0;
        for (int t = 0; t < trees; t++)
            total += descend(&forest[t * tree_size], &samples[i * features]);
        prediction[i] = total / trees;
    }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int n = argc > 1 ? std::atoi(argv[1]) : 80000, trees = 100;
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

    predict(n, trees, forest, samples, prediction);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = prediction[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
