#include "port.h"

template <class T> __device__ T greater(T a, T b) {
    return a < b ? b : a;
}

struct Result {
    double profit, drawdown;
    int trades;
};

__device__ Result replay(const double *price, int ticks, double quick, double slow) {
    Result result{0, 0, 0};
    double fast_mean = price[0], slow_mean = price[0], peak = 0;
    int position = 0;
    for (int t = 1; t < ticks; t++) {
        result.profit += position * (price[t] - price[t - 1]);
        fast_mean += quick * (price[t] - fast_mean);
        slow_mean += slow * (price[t] - slow_mean);
        const int wanted = fast_mean > slow_mean + 0.02   ? 1
                           : fast_mean < slow_mean - 0.02 ? -1
                                                          : position;
        if (wanted != position) {
            result.profit -= 0.01;
            result.trades++;
            position = wanted;
        }
        peak = greater(peak, result.profit);
        result.drawdown = greater(result.drawdown, peak - result.profit);
    }
    return result;
}

__global__ void search(int fast, int slow, int ticks, const double *price, Result *results) {
    int id = thread_index();
    if (id >= fast * slow)
        return;
    int f = id / slow, s = id % slow;
    results[f * slow + s] = replay(&price[0], ticks, 1.0 / (3 + f), 1.0 / (50 + 5 * s));
}

double run_port() {
    const int fast = 40, slow = 60, ticks = 50000;
    std::vector<double> price(ticks);
    std::vector<Result> results(fast * slow);
    price[0] = 100;
    for (int t = 1; t < ticks; t++)
        price[t] = price[t - 1] * (1 + 0.002 * (uniform() - 0.5));

    Mirror d_price(price);
    Mirror d_results(results);
    copy_in(d_price);
    launch(search, fast * slow, fast, slow, ticks, d_price, d_results);
    copy_out(d_results);

    return checksum(fast * slow, [&](int i) {
        return results[i].profit + results[i].drawdown + 0.01 * results[i].trades;
    });
}
