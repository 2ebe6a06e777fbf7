// Marches each pixel's ray through the distance field of a floor and a lattice of rings.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Point {
    float x, y, z;
};

static float ring(Point p) {
    const float around = std::sqrt(p.x * p.x + p.z * p.z) - 0.9f;
    return std::sqrt(around * around + p.y * p.y) - 0.25f;
}

static float scene(Point p) {
    const float nearest =
        ring({p.x - 4 * std::floor(p.x / 4) - 2, p.y - 0.5f, p.z - 4 * std::floor(p.z / 4) - 2});
    return nearest < p.y ? nearest : p.y;
}

static void render(int width, int height, float *shade) {
    for (int row = 0; row < height; row++) // kernel: render
        for (int column = 0; column < width; column++) {
            const float u = (column - 0.5f * width) / height, v = 0.2f - float(row) / height;
            const float scale = 1 / std::sqrt(u * u + v * v + 1);
            float t = 0;
            for (int step = 0; step < 96 && t < 40; step++) {
                const float gap = scene({t * scale * u, 2 + t * scale * v, t * scale});
                if (gap < 1e-3f)
                    break;
                t += gap;
            }
            shade[row * width + column] *= std::exp(-0.1f * t);
        }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int width = argc > 1 ? std::atoi(argv[1]) : 960, height = 540;
    std::vector<float> shade(width * height);
    for (int i = 0; i < width * height; i++)
        shade[i] = 0.5 + 0.5 * uniform();

    render(width, height, shade.data());

    double checksum = 0;
    for (int i = 0; i < width * height; i++) {
        double element = shade[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
