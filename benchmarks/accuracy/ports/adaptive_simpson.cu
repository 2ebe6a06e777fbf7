#include "port.h"

enum { DEPTH = 24 };

__device__ double profile(double x, double centre, double width) {
    return exp(-x) * width / ((x - centre) * (x - centre) + width * width);
}

__device__ double integrate(double centre, double width) {
    double right[DEPTH], a = 0, fa = profile(0, centre, width), total = 0;
    int top = 0;
    right[0] = 4;
    while (top >= 0) {
        double b = right[top], h = b - a, fb = profile(b, centre, width),
               fm = profile(a + h / 2, centre, width);
        double coarse = h / 6 * (fa + 4 * fm + fb);
        double fine = h / 12 *
                      (fa + 4 * profile(a + h / 4, centre, width) + 2 * fm +
                       4 * profile(b - h / 4, centre, width) + fb);
        if (fabs(fine - coarse) > 1e-6 && top < DEPTH - 1) {
            right[++top] = a + h / 2;
        } else {
            total += fine;
            a = b;
            fa = fb;
            top--;
        }
    }
    return total;
}

__global__ void integrals(int n, const double *centre, const double *width, double *area) {
    int i = thread_index();
    if (i >= n)
        return;
    area[i] = integrate(centre[i], width[i]);
}

double run_port() {
    int n = 190000;
    auto centre = allocate<double>(n);
    auto width = allocate<double>(n);
    auto area = allocate<double>(n);
    for (int i = 0; i < n; i++) {
        centre[i] = 6 * uniform() - 1;
        width[i] = exp(-8 * uniform());
    }

    Mirror d_centre(centre, n);
    Mirror d_width(width, n);
    Mirror d_area(area, n);
    copy_in(d_centre, d_width);
    launch(integrals, n, n, d_centre, d_width, d_area);
    copy_out(d_area);

    return checksum(n, [&](int i) { return area[i]; });
}
