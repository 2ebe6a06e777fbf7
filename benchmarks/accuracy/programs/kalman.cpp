// Kalman filters for many tracks: each predicts six states and takes three readings.
#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int states = 6, readings = 3;

struct Track {
    double x[states], p[states][states];
};

static void predict(Track &track, const double *f) {
    double x[states], fp[states][states];
    for (int i = 0; i < states; i++) {
        x[i] = 0;
        for (int j = 0; j < states; j++) {
            x[i] += f[i * states + j] * track.x[j];
            fp[i][j] = 0;
            for (int k = 0; k < states; k++)
                fp[i][j] += f[i * states + k] * track.p[k][j];
        }
    }
    for (int i = 0; i < states; i++) {
        track.x[i] = x[i];
        for (int j = 0; j < states; j++) {
            double total = i == j ? 0.01 : 0;
            for (int k = 0; k < states; k++)
                total += fp[i][k] * f[j * states + k];
            track.p[i][j] = total;
        }
    }
}

static void correct(Track &track, int axis, double reading) {
    double row[states];
    const double innovation = reading - track.x[axis], inverse = 1 / (track.p[axis][axis] + 0.25);
    for (int i = 0; i < states; i++)
        row[i] = track.p[axis][i];
    for (int i = 0; i < states; i++) {
        track.x[i] += row[i] * inverse * innovation;
        for (int j = 0; j < states; j++)
            track.p[i][j] -= row[i] * inverse * row[j];
    }
}

static void filter(int n, int scan, const std::vector<double> &f, const std::vector<float> &seen,
                   std::vector<Track> &tracks) {
    for (int t = 0; t < n; t++) { // kernel: filter
        predict(tracks[t], &f[0]);
        for (int axis = 0; axis < readings; axis++)
            correct(tracks[t], axis, seen[(scan * n + t) * readings + axis]);
    }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main() {
    const int n = 30000, scans = 56;
    std::vector<Track> tracks(n);
    std::vector<double> f(states * states);
    std::vector<float> seen(scans * n * readings);
    for (int i = 0; i < states; i++) {
        f[i * states + i] = 1;
        if (i < readings)
            f[i * states + i + readings] = 0.1;
    }
    for (Track &track : tracks)
        for (int i = 0; i < states; i++)
            track.p[i][i] = 1 + uniform();
    for (float &reading : seen)
        reading = 5 + uniform();

    for (int scan = 0; scan < scans; scan++)
        filter(n, scan, f, seen, tracks);

    double checksum = 0;
    for (int i = 0; i < n * states; i++) {
        double element = tracks[i / states].x[i % states];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
