// Loops over std::vector that call lambdas and <algorithm> stay parallel or plain reductions.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

int main() {
    std::vector<std::vector<double>> rows(300, std::vector<double>(400));
    for (std::size_t i = 0; i < rows.size(); i++) std::iota(rows[i].begin(), rows[i].end(), 0.5 * i);
    long total = 0;
    for (int pass = 0; pass < 200; pass++) {
        auto relax = [pass](double x) { return std::min(0.99 * x + 0.01 * pass, 450.0); };
        for (auto &row : rows) // verdict=parallel
            std::transform(row.begin(), row.end(), row.begin(), relax);
        const double limit = 100.123456789;
        for (const auto &row : rows) // verdict=reduction
            total += std::count_if(row.begin(), row.end(), [&](double x) { return x > limit; });
    }
    std::printf("%ld\n", total);
}
