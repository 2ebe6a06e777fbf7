// One heap buffer is reused by every iteration, but is filled before it is read and so is private.
#include <cstdio>
#include <vector>

class Filter {
    std::vector<double> work;

public:
    explicit Filter(int width) : work(width) {}
    double apply(const double *in) {
        const int n = static_cast<int>(work.size());
        for (int k = 0; k < n; k++) // verdict=parallel
            work[k] = in[k] * in[k] + 1.0;
        double sum = 0;
        for (int k = 0; k < n; k++) // verdict=reduction
            sum += work[k] * work[n - 1 - k];
        return sum;
    }
};

int main() {
    const int n = 40000, width = 600;
    std::vector<double> in(n + width), out(n);
    for (int i = 0; i < n + width; i++) in[i] = i % 43 * 0.05;
    Filter filter(width);
    for (int i = 0; i < n; i++) // verdict=parallel
        out[i] = filter.apply(&in[i]);
    double check = 0;
    for (double v : out) check += v;
    std::printf("%.6e\n", check);
}
