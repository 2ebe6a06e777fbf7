#include "port.h"

__global__ void find_moments(int batch, int channels, int pixels, const float *x, float *mean,
                             float *gain) {
    int c = thread_index();
    if (c >= channels)
        return;
    double sum = 0, squares = 0;
    for (int b = 0; b < batch; b++)
        for (int p = 0; p < pixels; p++) {
            double value = x[(b * channels + c) * pixels + p];
            sum += value;
            squares += value * value;
        }
    sum /= batch * pixels;
    mean[c] = sum;
    gain[c] = 1 / sqrt(squares / (batch * pixels) - sum * sum + 1e-5);
}

__global__ void normalise(int batch, int channels, int pixels, const float *mean, const float *gain,
                          float *x) {
    int id = thread_index();
    if (id >= batch * channels * pixels)
        return;
    int b = id / (channels * pixels), c = id / pixels % channels, p = id % pixels;
    x[(b * channels + c) * pixels + p] =
        (x[(b * channels + c) * pixels + p] - mean[c]) * gain[c] + 0.5f;
}

double run_port() {
    int batch = 32, channels = 512, pixels = 196, rounds = 45;
    auto x = allocate<float>(batch * channels * pixels);
    auto mean = allocate<float>(channels);
    auto gain = allocate<float>(channels);
    for (int i = 0; i < batch * channels * pixels; i++)
        x[i] = uniform();

    Mirror d_x(x, batch * channels * pixels);
    Mirror d_mean(mean, channels);
    Mirror d_gain(gain, channels);
    copy_in(d_x);
    for (int round = 0; round < rounds; round++) {
        launch(find_moments, channels, batch, channels, pixels, d_x, d_mean, d_gain);
        launch(normalise, batch * channels * pixels, batch, channels, pixels, d_mean, d_gain, d_x);
    }
    copy_out(d_x);

    return checksum(batch * channels * pixels, [&](int i) { return x[i]; });
}
