// Replays a history of prices for each pair of moving averages in a trading rule.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

struct Result {
    double profit, drawdown;
    int trades;
};

static Result replay(const double *price, int ticks, double quick, double slow) {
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
        peak = std::max(peak, result.profit);
        result.drawdown = std::max(result.drawdown, peak - result.profit);
    }
    return result;
}

static void search(int fast, int slow, int ticks, const std::vector<double> &price,
                   std::vector<Result> &results) {
    for (int f = 0; f < fast; f++) // kernel: search
        for (int s = 0; s < slow; s++)
            results[f * slow + s] = replay(&price[0], ticks, 1.0 / (3 + f), 1.0 / (50 + 5 * s));
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main() {
    const int fast = 40, slow = 60, ticks = 50000;
    std::vector<double> price(ticks);
    std::vector<Result> results(fast * slow);
    price[0] = 100;
    for (int t = 1; t < ticks; t++)
        price[t] = price[t - 1] * (1 + 0.002 * (uniform() - 0.5));

    search(fast, slow, ticks, price, results);

    double checksum = 0;
    for (int i = 0; i < fast * slow; i++) {
        double element = results[i].profit + results[i].drawdown + 0.01 * results[i].trades;
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
