// Maps high-dynamic-range pixels to a display: exposure, a film curve and gamma.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

struct Radiance {
    float r, g, b, a;
};

static float film(float x) {
    return x * (2.5f * x + 0.03f) / (x * (2.45f * x + 0.6f) + 0.14f);
}

static std::uint32_t encode(float linear) {
    const float x = std::min(linear, 1.0f);
    return std::uint32_t(
        255 * (x < 0.0031308f ? 12.92f * x : 1.055f * std::pow(x, 1 / 2.4f) - 0.055f) + 0.5f);
}

static void develop(int pixels, float exposure, const std::vector<Radiance> &scene,
                    std::vector<std::uint32_t> &screen) {
    for (int i = 0; i < pixels; i++) { // kernel: develop
        const Radiance &p = scene[i];
        screen[i] = encode(film(exposure * p.r)) | encode(film(exposure * p.g)) << 8 |
                    encode(film(exposure * p.b)) << 16 | std::uint32_t(255 * p.a) << 24;
    }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main() {
    const int pixels = 1920 * 1080, frames = 4;
    std::vector<Radiance> scene(pixels);
    std::vector<std::uint32_t> screen(pixels);
    for (Radiance &p : scene) {
        const double level = 3 * uniform();
        p.r = level * uniform();
        p.g = level * uniform();
        p.b = level * uniform();
        p.a = 1;
    }

    for (int frame = 0; frame < frames; frame++)
        develop(pixels, 0.5f + 0.05f * frame, scene, screen);

    double checksum = 0;
    for (int i = 0; i < 3 * pixels; i++) {
        double element = screen[i / 3] >> i % 3 * 8 & 255;
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
