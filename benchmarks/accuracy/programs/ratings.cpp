// Factorises a sparse matrix of ratings: residuals at its entries, then each user's step.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int factors = 24;

static void residuals(int entries, const std::vector<int> &user, const std::vector<int> &item,
                      const std::vector<float> &rating, const std::vector<float> &taste,
                      const std::vector<float> &traits, std::vector<float> &error) {
    for (int e = 0; e < entries; e++) { // kernel: residuals
        float predicted = 0;
        for (int k = 0; k < factors; k++)
            predicted += taste[user[e] * factors + k] * traits[item[e] * factors + k];
        error[e] = rating[e] - predicted;
    }
}

static void descend(int users, const std::vector<int> &first, const std::vector<int> &item,
                    const std::vector<float> &error, const std::vector<float> &traits,
                    std::vector<float> &taste) {
    for (int u = 0; u < users; u++) { // kernel: descend
        float gradient[factors] = {};
        for (int e = first[u]; e < first[u + 1]; e++)
            for (int k = 0; k < factors; k++)
                gradient[k] += error[e] * traits[item[e] * factors + k];
        const float rate = 0.1f / (first[u + 1] - first[u]);
        for (int k = 0; k < factors; k++)
            taste[u * factors + k] += rate * gradient[k];
    }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main() {
    const int users = 40000, items = 20000, epochs = 22;
    std::vector<int> first(users + 1);
    for (int u = 0; u < users; u++)
        first[u + 1] = first[u] + int(10 / std::sqrt(uniform() + 0.001));
    const int entries = first[users];
    std::vector<int> user(entries);
    std::vector<int> item(entries);
    std::vector<float> rating(entries);
    std::vector<float> error(entries);
    std::vector<float> taste(users * factors);
    std::vector<float> traits(items * factors);
    for (int u = 0; u < users; u++)
        for (int e = first[u]; e < first[u + 1]; e++) {
            const double x = uniform();
            user[e] = u;
            item[e] = int(items * x * x);
            rating[e] = 1 + int(5 * uniform());
        }
    for (float &x : taste)
        x = 0.3 * uniform();
    for (float &x : traits)
        x = 0.6 * uniform();

    for (int epoch = 0; epoch < epochs; epoch++) {
        residuals(entries, user, item, rating, taste, traits, error);
        descend(users, first, item, error, traits, taste);
    }

    double checksum = 0;
    for (int i = 0; i < users * factors; i++) {
        double element = taste[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
