// The vector has room for 524,288 elements, and only those in use are copied.
#include <cmath>
#include <cstdio>
#include <vector>

int main() {
    std::vector<double> x;
    for (int i = 0; i < 300000; i++)
        x.push_back(i % 9);
    for (int step = 0; step < 10; step++) {
        // port: in=8*300000 out=8*300000
        for (int i = 0; i < 300000; i++)
            x[i] = std::pow(std::sin(x[i]) + 2, 1.1);
    }
    std::printf("%g\n", x[5]);
}
