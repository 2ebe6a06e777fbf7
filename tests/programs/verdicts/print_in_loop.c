// The rows of a table are independent, but printing each one makes their loop carried.
#include <stdio.h>

static double integrate(double width, int steps) {
    double h = 1.0 / steps, area = 0;
    for (int k = 0; k < steps; k++) { // verdict=reduction
        double x = (k + 0.5) * h;
        area += h / (width + x * x);
    }
    return area;
}

int main(void) {
    for (int row = 1; row <= 24; row++) { // verdict=carried cause=io
        double area = integrate(0.25 * row, 1000000);
        printf("%.6f\n", area);
    }
    return 0;
}
