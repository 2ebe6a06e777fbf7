// Each element is computed from the one just written, a flow dependence at distance one.
#include <stdio.h>
#define N 100000
static double a[N], b[N];

int main(void) {
    for (int i = 0; i < N; i++) b[i] = i % 19;
    double check = 0;
    for (int r = 0; r < 150; r++) {
        double decay = 0.5 + 0.002 * r;
        a[0] = r;
        for (int i = 1; i < N; i++) // verdict=carried cause=memory distance=1
            a[i] = decay * a[i - 1] + b[i];
        check += a[r * 601];
    }
    printf("%.6e\n", check);
    return 0;
}
