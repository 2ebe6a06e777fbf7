#include "port.h"

template <class T> __device__ T lesser(T a, T b) {
    return b < a ? b : a;
}

struct Radiance {
    float r, g, b, a;
};

__device__ float film(float x) {
    return x * (2.5f * x + 0.03f) / (x * (2.45f * x + 0.6f) + 0.14f);
}

__device__ std::uint32_t encode(float linear) {
    const float x = lesser(linear, 1.0f);
    return std::uint32_t(
        255 * (x < 0.0031308f ? 12.92f * x : 1.055f * std::pow(x, 1 / 2.4f) - 0.055f) + 0.5f);
}

__global__ void develop(int pixels, float exposure, const Radiance *scene, std::uint32_t *screen) {
    int i = thread_index();
    if (i >= pixels)
        return;
    const Radiance &p = scene[i];
    screen[i] = encode(film(exposure * p.r)) | encode(film(exposure * p.g)) << 8 |
                encode(film(exposure * p.b)) << 16 | std::uint32_t(255 * p.a) << 24;
}

double run_port() {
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

    Mirror d_scene(scene);
    Mirror d_screen(screen);
    copy_in(d_scene);
    for (int frame = 0; frame < frames; frame++)
        launch(develop, pixels, pixels, 0.5f + 0.05f * frame, d_scene, d_screen);
    copy_out(d_screen);

    return checksum(3 * pixels, [&](int i) { return screen[i / 3] >> i % 3 * 8 & 255; });
}
