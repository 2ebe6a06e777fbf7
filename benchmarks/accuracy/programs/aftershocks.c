// The rate of earthquakes at each event of a catalogue, from all the events before it.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double time, x, y, strength;
} Event;

static double triggered(const Event *cause, const Event *effect) {
    double dx = effect->x - cause->x, dy = effect->y - cause->y, spread = 1 + dx * dx + dy * dy;
    return cause->strength * pow(effect->time - cause->time + 0.01, -1.15) /
           (spread * sqrt(spread));
}

static void intensities(int n, const Event *events, double *rate) {
    for (int i = 0; i < n; i++) { // kernel: intensities
        double total = 0.01;
        for (int j = 0; j < i; j++)
            total += triggered(&events[j], &events[i]);
        rate[i] = log(total);
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int n = 6000;
    Event *events = calloc(n, sizeof *events);
    double *rate = calloc(n, sizeof *rate);
    double now = 0;
    for (int i = 0; i < n; i++) {
        events[i].time = now += uniform();
        events[i].x = 40 * uniform();
        events[i].y = 10 * uniform();
        events[i].strength = 1 / sqrt(uniform() + 0.001);
    }

    intensities(n, events, rate);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = rate[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(events);
    free(rate);
    return 0;
}
