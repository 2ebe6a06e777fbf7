// A CSR matrix-vector product is parallel over rows and a sum within each row.
#include <stdio.h>
#include <stdlib.h>

struct csr { int rows, *start, *col; double *val; };

static void spmv(const struct csr *m, const double *x, double *y) {
    for (int i = 0; i < m->rows; i++) { // verdict=parallel
        double sum = 0;
        for (int k = m->start[i]; k < m->start[i + 1]; k++) // verdict=reduction
            sum += m->val[k] * x[m->col[k]];
        y[i] = sum;
    }
}

int main(void) {
    int n = 5000, nnz = 0;
    struct csr m = {n, malloc((n + 1) * sizeof(int)), malloc(n * 40 * sizeof(int)),
                    malloc(n * 40 * sizeof(double))};
    double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
    if (!m.start || !m.col || !m.val || !x || !y) return 1;
    for (int i = 0; i < n; i++) {
        m.start[i] = nnz;
        x[i] = 1 + i % 9;
        for (int k = 0; k < 20 + i % 21; k++) {
            m.col[nnz] = (i * 13 + k * 97) % n;
            m.val[nnz++] = 1.0 / (k + 1);
        }
    }
    m.start[n] = nnz;
    double check = 0;
    for (int r = 0; r < 300; r++) {
        x[r] += 1;
        spmv(&m, x, y);
        check += y[r * 11];
    }
    printf("%.6e\n", check);
    return 0;
}
