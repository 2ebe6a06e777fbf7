// Reversing in place reads and writes both ends of one array, yet no two swaps share an element.
#include <iostream>
#include <numeric>
#include <utility>
#include <vector>

static void flip(std::vector<long> &v, std::size_t length) {
    for (std::size_t lo = 0, hi = length - 1; lo < hi; ++lo, --hi) // verdict=parallel
        std::swap(v[lo], v[hi]);
}

int main() {
    std::vector<long> v(100000);
    std::iota(v.begin(), v.end(), 0);
    for (std::size_t r = 0; r < 1000; r++) flip(v, v.size() - r * 37 % 5000);
    long check = 0;
    for (std::size_t i = 0; i < v.size(); i++) check += v[i] * static_cast<long>(i % 97);
    std::cout << check << '\n';
}
