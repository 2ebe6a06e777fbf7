// Without an instruction for them, these operations are calls of the compiler's own library.
#include <complex>
#include <cstdio>
#include <vector>

int main(int count, char **) {
    const int n = 200000 * count;
    std::vector<std::complex<double>> z(n, {1, 2});
    std::vector<int> bits(n);
    for (int i = 0; i < n; i++) // verdict=parallel
        bits[i] = __builtin_popcountll(0x9e3779b97f4a7c15u * i);
    for (int i = 0; i < n; i++) // verdict=parallel
        z[i] /= std::complex<double>(bits[i], 1);
    std::complex<double> fraction = 1;
    for (int i = 0; i < n; i++) // verdict=carried cause=register
        fraction = z[i] / (1.0 + fraction);
    unsigned long state = count;
    for (int i = 0; i < n; i++) // verdict=carried cause=register
        state = __builtin_popcountll(state * 0x9e3779b97f4a7c15u + bits[i]);
    std::printf("%g %lu\n", fraction.real(), state);
}
