#include "port.h"

__global__ void exchange(int pairs, int run, int distance, float *key) {
    int p = thread_index();
    if (p >= pairs)
        return;
    int low = 2 * p - (p & (distance - 1)), high = low + distance;
    float a = key[low], b = key[high];
    if ((a > b) == ((low & run) == 0)) {
        key[low] = b;
        key[high] = a;
    }
}

double run_port() {
    int bits = 20, n = 1 << bits;
    auto key = allocate<float>(n);
    for (int i = 0; i < n; i++)
        key[i] = uniform();

    Mirror d_key(key, n);
    copy_in(d_key);
    for (int run = 2; run <= n; run *= 2)
        for (int distance = run / 2; distance > 0; distance /= 2)
            launch(exchange, n / 2, n / 2, run, distance, d_key);
    copy_out(d_key);

    return checksum(n, [&](int i) { return key[i] * i; });
}
