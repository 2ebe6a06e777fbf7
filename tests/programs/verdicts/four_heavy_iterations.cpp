// Four long simulations are independent of each other, though each is a recurrence inside.
#include <array>
#include <cmath>
#include <cstdio>

static double settle(double drive, int steps) {
    double x = 1.0;
    for (int t = 0; t < steps; t++) // verdict=carried cause=register
        x = std::sqrt(x + drive + t % 5);
    return x;
}

int main() {
    std::array<double, 4> result{};
    for (std::size_t run = 0; run < result.size(); run++) // verdict=parallel
        result[run] = settle(1.5 + run, 1400000);
    std::printf("%.6f %.6f %.6f %.6f\n", result[0], result[1], result[2], result[3]);
}
