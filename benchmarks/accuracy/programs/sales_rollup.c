// A database query: filters orders by date, and totals revenue and units for each store.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void roll_up(int rows, int from, int to, const short *day, const int *store,
                    const int *units, const float *price, const float *discount, double *revenue,
                    int *sold) {
    for (int r = 0; r < rows; r++) { // kernel: roll_up
        if (day[r] >= from && day[r] < to) {
            revenue[store[r]] += units[r] * (double)price[r] * (1 - discount[r]);
            sold[store[r]] += units[r];
        }
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int rows = 4000000, stores = 2000, queries = 16;
    short *day = calloc(rows, sizeof *day);
    int *store = calloc(rows, sizeof *store);
    int *units = calloc(rows, sizeof *units);
    int *sold = calloc(stores, sizeof *sold);
    float *price = calloc(rows, sizeof *price);
    float *discount = calloc(rows, sizeof *discount);
    double *revenue = calloc(stores, sizeof *revenue);
    for (int r = 0; r < rows; r++) {
        double u = uniform();
        store[r] = (int)(stores * u * u);
        day[r] = (int)(730 * uniform());
        units[r] = 1 + (int)(9 * uniform());
        price[r] = 1 + 99 * uniform();
        discount[r] = 0.2 * uniform();
    }

    for (int query = 0; query < queries; query++) {
        int from = 30 * (query % 18), to = from + 180;
        roll_up(rows, from, to, day, store, units, price, discount, revenue, sold);
    }

    double checksum = 0;
    for (int i = 0; i < stores; i++) {
        double element = revenue[i] + sold[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(day);
    free(store);
    free(units);
    free(sold);
    free(price);
    free(discount);
    free(revenue);
    return 0;
}
