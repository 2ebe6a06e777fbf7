// An OpenMP loop that adds each result to a shared total in a critical section is a reduction.
#include <cmath>
#include <cstdio>

static double series(int i) {
    double sum = 0;
    for (int k = 1; k <= 4000; k++) // verdict=reduction
        sum += 1.0 / std::sqrt(static_cast<double>(i + k));
    return sum;
}

int main() {
    double total = 0;
    #pragma omp parallel for
    for (int i = 0; i < 4000; i++) { // verdict=reduction
        double part = series(i);
        #pragma omp critical
        total += part;
    }
    std::printf("%.6e\n", total);
}
