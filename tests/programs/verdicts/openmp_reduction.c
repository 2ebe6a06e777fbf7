// An OpenMP loop with a reduction clause is a reduction and the plain one before it is parallel.
#include <math.h>
#include <stdio.h>
#define N 500000
static double x[N];

int main(void) {
    double check = 0;
    for (int r = 1; r <= 24; r++) {
        #pragma omp parallel for
        for (int i = 0; i < N; i++) // verdict=parallel
            x[i] = sqrt(i + 10.0 * r);
        double sum = 0;
        #pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < N; i++) // verdict=reduction
            sum += 1.0 / (1.0 + x[i]);
        check += sum;
    }
    printf("%.6e\n", check);
    return 0;
}
