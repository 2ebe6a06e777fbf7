// Each vector holds the parts of one complex number, and not several iterations.
#include <complex>
#include <cstdio>
#include <vector>

using Numbers = std::vector<std::complex<float>>;

__attribute__((noinline)) void multiply(Numbers &x, Numbers &y, int n) {
    for (int i = 0; i < n; i++) { // expect iterations=301
        std::complex<float> sum = 0;
        for (int j = 0; j < n; j++) // expect iterations=301*301
            sum += x[i * n + j] * x[j];
        y[i] = sum;
    }
}

int main(int count, char **) {
    const int n = 300 + count;
    Numbers x(n * n, 1), y(n);
    multiply(x, y, n);
    std::printf("%g\n", y[1].real());
}
