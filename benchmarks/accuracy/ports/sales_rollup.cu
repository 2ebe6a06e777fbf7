#include "port.h"

__global__ void roll_up(int rows, int from, int to, const short *day, const int *store,
                        const int *units, const float *price, const float *discount,
                        double *revenue, int *sold) {
    int r = thread_index();
    if (r >= rows)
        return;
    if (day[r] >= from && day[r] < to) {
        atomicAdd(&revenue[store[r]], units[r] * (double)price[r] * (1 - discount[r]));
        atomicAdd(&sold[store[r]], units[r]);
    }
}

double run_port() {
    int rows = 4000000, stores = 2000, queries = 16;
    auto day = allocate<short>(rows);
    auto store = allocate<int>(rows);
    auto units = allocate<int>(rows);
    auto sold = allocate<int>(stores);
    auto price = allocate<float>(rows);
    auto discount = allocate<float>(rows);
    auto revenue = allocate<double>(stores);
    for (int r = 0; r < rows; r++) {
        double u = uniform();
        store[r] = (int)(stores * u * u);
        day[r] = (int)(730 * uniform());
        units[r] = 1 + (int)(9 * uniform());
        price[r] = 1 + 99 * uniform();
        discount[r] = 0.2 * uniform();
    }

    Mirror d_day(day, rows);
    Mirror d_store(store, rows);
    Mirror d_units(units, rows);
    Mirror d_sold(sold, stores);
    Mirror d_price(price, rows);
    Mirror d_discount(discount, rows);
    Mirror d_revenue(revenue, stores);
    copy_in(d_day, d_store, d_units, d_price, d_discount, d_revenue, d_sold);
    for (int query = 0; query < queries; query++) {
        int from = 30 * (query % 18), to = from + 180;
        launch(roll_up, rows, rows, from, to, d_day, d_store, d_units, d_price, d_discount,
               d_revenue, d_sold);
    }
    copy_out(d_revenue, d_sold);

    return checksum(stores, [&](int i) { return revenue[i] + sold[i]; });
}
