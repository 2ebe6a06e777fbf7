#include "port.h"

constexpr int factors = 24;

__global__ void residuals(int entries, const int *user, const int *item, const float *rating,
                          const float *taste, const float *traits, float *error) {
    int e = thread_index();
    if (e >= entries)
        return;
    float predicted = 0;
    for (int k = 0; k < factors; k++)
        predicted += taste[user[e] * factors + k] * traits[item[e] * factors + k];
    error[e] = rating[e] - predicted;
}

__global__ void descend(int users, const int *first, const int *item, const float *error,
                        const float *traits, float *taste) {
    int u = thread_index();
    if (u >= users)
        return;
    float gradient[factors] = {};
    for (int e = first[u]; e < first[u + 1]; e++)
        for (int k = 0; k < factors; k++)
            gradient[k] += error[e] * traits[item[e] * factors + k];
    const float rate = 0.1f / (first[u + 1] - first[u]);
    for (int k = 0; k < factors; k++)
        taste[u * factors + k] += rate * gradient[k];
}

double run_port() {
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

    Mirror d_first(first);
    Mirror d_user(user);
    Mirror d_item(item);
    Mirror d_rating(rating);
    Mirror d_error(error);
    Mirror d_taste(taste);
    Mirror d_traits(traits);
    copy_in(d_first, d_user, d_item, d_rating, d_taste, d_traits);
    for (int epoch = 0; epoch < epochs; epoch++) {
        launch(residuals, entries, entries, d_user, d_item, d_rating, d_taste, d_traits, d_error);
        launch(descend, users, users, d_first, d_item, d_error, d_traits, d_taste);
    }
    copy_out(d_taste);

    return checksum(users * factors, [&](int i) { return taste[i]; });
}
