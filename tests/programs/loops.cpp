// Each `expect` comment gives its loop's figures as arithmetic on n and r, the two arguments.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

namespace physics {
template <class Real> struct Field {
    std::vector<Real> values;
    explicit Field(int n) : values(n, 1) {}

    __attribute__((noinline)) void damp(Real factor) {
        for (Real &value : values) // expect calls=r iterations=r*n fp32=r*n function=physics::Field::damp
            value *= factor;
    }
};
} // namespace physics

template <class Body> static void for_each_index(int n, Body body) {
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n flop=2*r*n
        body(i);
}

__attribute__((noinline)) void blend(std::vector<double> &a, const std::vector<double> &b) {
    for (std::size_t i = 0; i < a.size(); ++i) // expect calls=r iterations=r*n flop=2*r*n
        a[i] = a[i] * 0.5 + b[i];
    for_each_index(a.size(), [&](int i) { a[i] = a[i] * 0.25 + 1; });
}

__attribute__((noinline)) double with_algorithms(std::vector<double> &a) {
    auto scale = [](double x) { return 0.75 * x; };
    std::transform(a.begin(), a.end(), a.begin(), scale); // expect calls=r iterations=r*n flop=r*n
    return std::accumulate(a.begin(), a.end(), a[0]); // expect calls=r iterations=r*n flop=r*n
}

int main(int, char **arguments) {
    const int n = std::atoi(arguments[1]), r = std::atoi(arguments[2]);
    physics::Field<float> field(n);
    std::vector<double> a(n, 1), b(n, 2);
    double total = 0;
    for (int round = 0; round < r; ++round) { // expect calls=1 iterations=r
        field.damp(0.99f);
        blend(a, b);
        auto relax = [&] {
            for (int i = 1; i < n; i++) // expect calls=r iterations=r*(n-1) flop=r*(n-1)
                a[i] += b[i - 1];
        };
        relax();
        total += with_algorithms(a);
    }
    std::printf("%g %g\n", total, field.values[0]);
}
