// A vector declared in the loop body looks private, but constructing it allocates on every iteration.
#include <cstdio>
#include <vector>

int main() {
    std::vector<double> score(50000);
    for (int i = 0; i < 50000; i++) { // verdict=carried cause=state
        const int n = 300 + i % 100;
        std::vector<double> weight(n);
        for (int k = 0; k < n; k++) // verdict=parallel
            weight[k] = 1.0 / (k + 1 + i % 17);
        double sum = 0;
        for (int k = 0; k < n; k++) // verdict=reduction
            sum += weight[k] * weight[n - 1 - k];
        score[i] = sum;
    }
    double check = 0;
    for (double s : score) check += s;
    std::printf("%.6e\n", check);
}
