// Turns rigid bodies: Euler's equations for the spin, and a unit quaternion for the attitude.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Quaternion {
    float w, x, y, z;
};

struct Spin {
    float x, y, z;
};

static Quaternion turned(const Quaternion &q, const Spin &s, float h) {
    const Quaternion r{q.w - h * (q.x * s.x + q.y * s.y + q.z * s.z),
                       q.x + h * (q.w * s.x + q.y * s.z - q.z * s.y),
                       q.y + h * (q.w * s.y + q.z * s.x - q.x * s.z),
                       q.z + h * (q.w * s.z + q.x * s.y - q.y * s.x)};
    const float scale = 1 / std::sqrt(r.w * r.w + r.x * r.x + r.y * r.y + r.z * r.z);
    return {scale * r.w, scale * r.x, scale * r.y, scale * r.z};
}

static void turn(int n, float dt, std::vector<Spin> &spin, std::vector<Quaternion> &attitude) {
    for (int i = 0; i < n; i++) { // kernel: turn
        const Spin s = spin[i];
        spin[i] = {s.x - dt * s.y * s.z, s.y + dt * s.z * s.x, s.z - 0.3f * dt * s.x * s.y};
        attitude[i] = turned(attitude[i], spin[i], 0.5f * dt);
    }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int n = argc > 1 ? std::atoi(argv[1]) : 150000, steps = 300;
    std::vector<Spin> spin(n);
    std::vector<Quaternion> attitude(n);
    for (int i = 0; i < n; i++)
        spin[i] = {float(uniform()), float(uniform()), float(uniform())};
    for (int i = 0; i < n; i++)
        attitude[i] = {1, 0, 0, 0};

    for (int step = 0; step < steps; step++)
        turn(n, 0.01f, spin, attitude);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = attitude[i].w + attitude[i].y;
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
