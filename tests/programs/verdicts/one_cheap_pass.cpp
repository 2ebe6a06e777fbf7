// A single cheap pass over a large array is parallel, with hardly any work in each iteration.
#include <cstdio>
#include <memory>

int main() {
    const int n = 16000000;
    std::unique_ptr<float[]> ramp(new float[n]);

    for (int i = 0; i < n; i++) // verdict=parallel
        ramp[i] = 0.5f * static_cast<float>(i) + 1.0f;

    double check = 0;
    for (int i = 0; i < n; i += 4099) check += ramp[i];
    std::printf("%.6e\n", check);
    return 0;
}
