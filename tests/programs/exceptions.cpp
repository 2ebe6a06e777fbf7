// Exceptions cross rewritten frames with destructors, and the loop goes on after each.
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

static long destroyed;

struct Guard {
    ~Guard() { destroyed++; }
};

__attribute__((noinline)) double work(int round, int size) {
    Guard guard;
    double x = round;
    for (int i = 0; i < size; i++) // before the throw
        x = x * 0.999 + 1;
    if (round % 5 == 0)
        throw std::runtime_error(std::to_string(round));
    return x;
}

__attribute__((noinline)) double relay(int round, int size) {
    Guard guard;
    try {
        return work(round, size);
    } catch (const std::exception &) {
        if (round % 10)
            return -1;
        throw;
    }
}

int main(int, char **arguments) {
    int rounds = std::atoi(arguments[1]), size = std::atoi(arguments[2]);
    double total = 0;
    for (int round = 0; round < rounds; round++) { // around the catch
        try {
            total += relay(round, size);
        } catch (const std::runtime_error &error) {
            total += std::atoi(error.what());
        }
    }
    std::printf("%.17g %ld\n", total, destroyed);
    return 7;
}
