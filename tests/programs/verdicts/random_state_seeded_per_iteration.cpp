// Random walks are parallel when each seeds its own generator, while the steps of one are carried.
#include <cstdint>
#include <cstdio>
#include <vector>

struct Random {
    std::uint64_t state;
    explicit Random(std::uint64_t seed) : state(seed * 0x9e3779b97f4a7c15u + 1) {}
    double next() {
        state = state * 6364136223846793005u + 1442695040888963407u;
        return static_cast<double>(state >> 11) / 9007199254740992.0;
    }
};

int main() {
    std::vector<double> end(30000);
    for (std::size_t walk = 0; walk < end.size(); walk++) { // verdict=parallel
        Random random(walk);
        double position = 0;
        for (int step = 0; step < 1000; step++) // verdict=carried cause=register
            position += random.next() - 0.5;
        end[walk] = position;
    }
    double check = 0;
    for (double x : end) check += x * x;
    std::printf("%.6e\n", check);
}
