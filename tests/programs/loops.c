/* Each `expect` comment gives its loop's figures as arithmetic on n and r, the two arguments.
 * Sizes come from the command line so that no compiler can see them. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
enum { LIMIT = 256 };
static double A[LIMIT][LIMIT], B[LIMIT][LIMIT], C[LIMIT][LIMIT];
float small_x[19], small_y[19];

APART void triad(int n, double *a, const double *b, const double *c) {
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n min=n max=n fp64=2*r*n bytes=24*r*n
        a[i] = b[i] + 3.0 * c[i];
}

APART void nineteen(int count, float *restrict y, const float *restrict x) {
    for (int i = 0; i < count; i++) // expect calls=r iterations=19*r min=19 max=19 fp32=38*r
        y[i] = y[i] * 0.5f + x[i];
}

APART void constant_nineteen(void) {
    for (int i = 0; i < 19; i++) // expect calls=r iterations=19*r min=19 max=19 fp32=38*r
        small_y[i] = small_y[i] * 0.5f + small_x[i];
}

APART void lower_triangle(int n, double *a) {
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n min=n max=n flop=r*n*(n-1)
        for (int j = 0; j < i; j++) // expect calls=r*n iterations=r*n*(n-1)//2 min=0 max=n-1
            a[i * n + j] = a[i * n + j] * 0.5 + 1.0;
}

APART void upper_triangle(int n, double *a) {
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n min=n max=n flop=r*n*(n-1)
        for (int j = i + 1; j < n; j++) // expect calls=r*n iterations=r*n*(n-1)//2 min=0 max=n-1
            a[i * n + j] = a[i * n + j] * 0.5 + 1.0;
}

APART void triangle_with_diagonal(int n, double *y, const double *a) {
    for (int i = 0; i < n; i++) { // expect calls=r iterations=r*n flop=r*n*(n+1)
        double sum = y[i];
        for (int j = 0; j <= i; j++) // expect calls=r*n iterations=r*n*(n+1)//2 min=1 max=n
            sum += a[i * n + j] * a[j];
        y[i] = sum;
    }
}

APART void forward_substitution(int n, double *x, const double *a) {
    for (int i = 0; i < n; i++) { // expect calls=r iterations=r*n flop=r*n*n
        double sum = x[i];
        for (int j = 0; j < i; j++) // expect calls=r*n iterations=r*n*(n-1)//2 min=0 max=n-1
            sum -= a[i * n + j] * x[j];
        x[i] = sum / a[i * n + i];
    }
}

APART void matrix_product(int n) {
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n flop=2*r*n**3
        for (int k = 0; k < n; k++) // expect calls=r*n iterations=r*n*n min=n max=n
            for (int j = 0; j < n; j++) // expect calls=r*n*n iterations=r*n**3 min=n max=n
                C[i][j] += A[i][k] * B[k][j];
}

APART void constant_matrix_product(void) {
    for (int i = 0; i < 64; i++) // expect calls=r iterations=64*r flop=2*r*64*96*80
        for (int j = 0; j < 96; j++) // expect calls=64*r iterations=64*96*r
            for (int k = 0; k < 80; k++) // expect calls=64*96*r iterations=64*96*80*r
                C[i][j] += A[i][k] * B[k][j];
}

APART void stencil(int n, double *restrict out, const double *restrict in) {
    for (int i = 1; i < n - 1; i++) // expect calls=r iterations=r*(n-2) flop=4*r*(n-2)**2
        for (int j = 1; j < n - 1; j++) // expect calls=r*(n-2) iterations=r*(n-2)**2
            out[i * n + j] =
                0.25 * (in[i * n + j - 1] + in[i * n + j + 1] + in[i * n + j - n] + in[i * n + j + n]);
}

APART double dot(int n, const double *a, const double *b) {
    double sum = a[0];
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n min=n max=n flop=2*r*n
        sum += a[i] * b[i];
    return sum;
}

APART uint32_t hash_sum(int n) {
    uint32_t sum = 0;
    for (int i = 0; i < n; i++) { // expect calls=r iterations=r*n flop=0
        uint32_t h = i * 2654435761u;
        sum += (h ^ h >> 15) * 2246822519u;
    }
    return sum;
}

APART void grey(int n, uint8_t *restrict out, const uint8_t *restrict rgb) {
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n*n flop=0
        out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

APART void widen(int n, double *restrict out, const float *restrict in) {
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n fp64=r*n bytes=12*r*n
        out[i] = in[i] + 0.1;
}

struct point {
    double x, y, speed_x, speed_y;
};

APART void move_points(int n, struct point *p) {
    for (int i = 0; i < n; i++) { // expect calls=r iterations=r*n flop=4*r*n
        p[i].x += 0.01 * p[i].speed_x;
        p[i].y += 0.01 * p[i].speed_y;
    }
}

APART void every_other(int n, double *a) {
    for (int i = 0; i < n; i += 2) // expect calls=r iterations=r*((n+1)//2)
        a[i] = a[i] * 0.5 + 1;
}

APART void backwards(int n, double *restrict a, const double *restrict b) {
    for (int i = n - 1; i >= 0; i--) // expect calls=r iterations=r*n flop=r*n
        a[i] += b[i];
}

APART void branching(int n, double *restrict a, const int *restrict index) {
    for (int i = 0; i < n; i++) // expect calls=r iterations=r*n min=n max=n
        if (index[i] % 3 == 0)
            a[i] = a[i] * 0.5;
}

APART void skipping(int n, double *a, const int *index) {
    for (int i = 0; i < n; i++) { // expect calls=r iterations=r*n flop=2*r*(n-(n+2)//3)
        if (index[i] % 3 == 0)
            continue;
        a[index[i]] = a[i] * 0.5 + 1;
    }
}

APART int search(int n, const int *index, int wanted) {
    int i;
    for (i = 0; i < n; i++) // expect calls=r iterations=r*(n//2+1)
        if (index[i] == wanted)
            break;
    return i;
}

APART int halvings(double x) {
    int steps = 0;
    while (x > 1) { // expect calls=r iterations=10*r min=10 max=10 flop=10*r
        x *= 0.5;
        steps++;
    }
    do { // expect calls=r iterations=3*r
        x *= 0.5;
        steps++;
    } while (x > 0.2);
    return steps;
}

APART void five_taps(int n, float *restrict out, const float *restrict in, const float *restrict w) {
    for (int i = 0; i < n; i++) { // expect calls=r iterations=r*n flop=10*r*n
        float sum = out[i];
        for (int k = 0; k < 5; k++) // expect calls=r*n iterations=5*r*n
            sum += w[k] * in[i + k];
        out[i] = sum;
    }
}

APART void on_one_line(int n, double *a) {
    for (int i = 0; i < n; i++) a[i] = a[i] * 0.5 + 1; // expect calls=r iterations=r*n flop=2*r*n
}

APART void unswitched(int n, double *restrict a, const double *restrict b, int adds) {
    for (int i = 0; i < n; i++) { // expect calls=r iterations=r*n flop=r*n
        if (adds)
            a[i] += b[i];
        else
            a[i] = a[i] * b[i] - 1;
    }
}

APART void sometimes(int n, double *a, int round) {
    if (round % 2)
        for (int i = 0; i < n; i++) // expect calls=r//2 iterations=r//2*n flop=r//2*n
            a[i] *= 0.75;
}

APART void waves(int n, double *a, float *f) {
    for (int i = 0; i < n; i++) { // expect calls=r iterations=r*n sin=r*n expf=r*n
        a[i] = sin(a[i]);
        f[i] = expf(-f[i]);
    }
}

APART void sparse_rows(int n, double *y, const int *index, const double *x) {
    for (int row = 0; row < n; row++) { // expect calls=r iterations=r*n
        double sum = 0;
        int length = index[row] % 4;
        for (int k = 0; k < length; k++) // expect calls=r*n iterations=r*sum(i%4_for_i_in_range(n))
            sum += x[index[k]];
        y[row] = sum;
    }
}

int main(int count, char **arguments) {
    int n = atoi(arguments[1]), r = atoi(arguments[2]);
    double *a = calloc(4 * n * n, sizeof *a), *b = calloc(n * n, sizeof *b), total = 0;
    double *c = calloc(n * n, sizeof *c);
    float *f = calloc(n + 32, sizeof *f), *g = calloc(n + 32, sizeof *g);
    uint8_t *bytes = calloc(4 * n * n, 1);
    int *index = calloc(n, sizeof *index);
    for (int i = 0; i < n; i++) // expect calls=1 iterations=n
        index[i] = i;
    for (int i = 0; i < n * n; i++) // expect calls=1 iterations=n*n
        b[i] = A[i / n][i % n] = B[i % n][i / n] = 1 + i % 7;
    for (int round = 0; round < r; round++) { // expect calls=1 iterations=r
        triad(n, a, b, c);
        nineteen(16 + count, f, g);
        constant_nineteen();
        lower_triangle(n, a);
        upper_triangle(n, a);
        triangle_with_diagonal(n, c, b);
        forward_substitution(n, c, b);
        matrix_product(n);
        constant_matrix_product();
        stencil(n, a, b);
        total += dot(n, a, b) + hash_sum(index[n - 1] + 1);
        grey(n * n, bytes, bytes + n * n);
        widen(n, c, f);
        move_points(n, (struct point *)a);
        every_other(n, a);
        backwards(n, a, b);
        branching(n, a, index);
        skipping(n, a, index);
        total += search(n, index, n / 2) + halvings(1023 + b[0]);
        five_taps(n, f, g, small_x);
        on_one_line(n, a);
        unswitched(n, a, b, count);
        sometimes(n, a, round);
        waves(n, a, f);
        sparse_rows(n, c, index, b);
    }
    printf("%g %g %g\n", total, C[1][1], small_y[3]);
    return 0;
}
