#include "port.h"

enum { UP = 160, DOWN = 147, TAPS = 64 };

__global__ void resample(int channels, int length, int stride, const float *bank, const float *in,
                         float *out) {
    int id = thread_index();
    if (id >= channels * length)
        return;
    int c = id / length, i = id % length;
    const float *filter = bank + i * DOWN % UP * TAPS, *window = in + c * stride + i * DOWN / UP;
    float total = 0;
    for (int t = 0; t < TAPS; t++)
        total += filter[t] * window[t];
    out[c * length + i] = total;
}

double run_port() {
    int channels = 8, length = 960000, stride = length / UP * DOWN + TAPS;
    auto bank = allocate<float>(UP * TAPS);
    auto in = allocate<float>(channels * stride);
    auto out = allocate<float>(channels * length);
    for (int phase = 0; phase < UP; phase++)
        for (int t = 0; t < TAPS; t++) {
            double x = 3.14159265358979 * (t - TAPS / 2 + 1 - (phase + 0.5) / UP);
            bank[phase * TAPS + t] = sin(x) / x * (0.5 + 0.5 * cos(2 * x / TAPS));
        }
    for (int i = 0; i < channels * stride; i++)
        in[i] = uniform() - 0.5;

    Mirror d_bank(bank, UP * TAPS);
    Mirror d_in(in, channels * stride);
    Mirror d_out(out, channels * length);
    copy_in(d_bank, d_in);
    launch(resample, channels * length, channels, length, stride, d_bank, d_in, d_out);
    copy_out(d_out);

    return checksum(channels * length, [&](int i) { return out[i]; });
}
