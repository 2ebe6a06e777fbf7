#include "port.h"

constexpr int states = 6, readings = 3;

struct Track {
    double x[states], p[states][states];
};

__device__ void predict(Track &track, const double *f) {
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

__device__ void correct(Track &track, int axis, double reading) {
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

__global__ void filter(int n, int scan, const double *f, const float *seen, Track *tracks) {
    int t = thread_index();
    if (t >= n)
        return;
    predict(tracks[t], &f[0]);
    for (int axis = 0; axis < readings; axis++)
        correct(tracks[t], axis, seen[(scan * n + t) * readings + axis]);
}

double run_port() {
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

    Mirror d_tracks(tracks);
    Mirror d_f(f);
    Mirror d_seen(seen);
    copy_in(d_f, d_seen, d_tracks);
    for (int scan = 0; scan < scans; scan++)
        launch(filter, n, n, scan, d_f, d_seen, d_tracks);
    copy_out(d_tracks);

    return checksum(n * states, [&](int i) { return tracks[i / states].x[i % states]; });
}
