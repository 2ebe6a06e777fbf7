// A flag in the wind: springs between neighbouring points, air drag and explicit steps.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

struct Vec {
    float x, y, z;
};

static Vec operator+(Vec a, Vec b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

static Vec operator-(Vec a, Vec b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

static Vec operator*(float s, Vec a) {
    return {s * a.x, s * a.y, s * a.z};
}

static float dot(Vec a, Vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Vec spring(Vec from, Vec to, float rest) {
    const Vec d = to - from;
    return 400 * (1 - rest / std::sqrt(dot(d, d))) * d;
}

static void add_forces(int w, int h, const std::vector<Vec> &position,
                       const std::vector<Vec> &velocity, std::vector<Vec> &force) {
    for (int y = 0; y < h; y++) // kernel: add_forces
        for (int x = 0; x < w; x++) {
            const int p = y * w + x;
            const Vec air = Vec{3, 0, 1} - velocity[p];
            Vec total = Vec{0, -0.5f, 0} + 0.2f * std::sqrt(dot(air, air)) * air;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    if ((dx || dy) && x + dx >= 0 && x + dx < w && y + dy >= 0 && y + dy < h)
                        total = total + spring(position[p], position[p + dy * w + dx],
                                               dx && dy ? 1.4142135f : 1.0f);
            force[p] = total;
        }
}

static void advance(int n, float dt, const std::vector<float> &inverse_mass,
                    const std::vector<Vec> &force, std::vector<Vec> &velocity,
                    std::vector<Vec> &position) {
    for (int p = 0; p < n; p++) { // kernel: advance
        velocity[p] = velocity[p] + dt * inverse_mass[p] * force[p];
        position[p] = position[p] + dt * velocity[p];
    }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main() {
    const int w = 192, h = 128, n = w * h, steps = 300;
    std::vector<Vec> position(n);
    std::vector<Vec> velocity(n);
    std::vector<Vec> force(n);
    std::vector<float> inverse_mass(n);
    for (int p = 0; p < n; p++) {
        position[p] = {float(p % w), float(p / w), float(0.01 * uniform())};
        inverse_mass[p] = p % w != 0;
    }

    for (int step = 0; step < steps; step++) {
        add_forces(w, h, position, velocity, force);
        advance(n, 0.005f, inverse_mass, force, velocity, position);
    }

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = position[i].x + position[i].y + 20 * position[i].z;
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
