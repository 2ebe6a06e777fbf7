// Animates a face: adds each active target's offsets to the vertices of the neutral mesh.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

static void add_target(int values, int target, float weight,
                       const std::vector<std::int16_t> &offsets, std::vector<float> &posed) {
    for (int i = 0; i < values; i++) // kernel: add_target
        posed[i] += weight * offsets[target * values + i];
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main() {
    const int values = 6 * 60000, targets = 40, frames = 180;
    std::vector<float> neutral(values);
    std::vector<float> posed(values);
    std::vector<std::int16_t> offsets(targets * values);
    for (float &x : neutral)
        x = uniform();
    for (std::int16_t &x : offsets)
        x = int(4000 * (uniform() - 0.5));

    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < values; i++) // kernel: reset
            posed[i] = neutral[i];
        for (int target = 0; target < targets; target++) {
            const float weight = 1e-4 * (std::sin(0.1 * frame + target) - 0.3);
            if (weight > 0)
                add_target(values, target, weight, offsets, posed);
        }
    }

    double checksum = 0;
    for (int i = 0; i < values; i++) {
        double element = posed[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
