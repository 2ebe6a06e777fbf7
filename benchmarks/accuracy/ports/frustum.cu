#include "port.h"

struct Plane {
    float x, y, z, offset;
};

struct Object {
    float transform[3][4], centre[3], radius, colour[4];
    int mesh, material, flags, frames_seen;
};

__device__ bool inside(const Object &object, const Plane *planes) {
    float world[3];
    for (int r = 0; r < 3; r++) {
        const float *row = object.transform[r];
        world[r] = row[0] * object.centre[0] + row[1] * object.centre[1] +
                   row[2] * object.centre[2] + row[3];
    }
    for (int k = 0; k < 6; k++)
        if (planes[k].x * world[0] + planes[k].y * world[1] + planes[k].z * world[2] +
                planes[k].offset <
            -object.radius)
            return false;
    return true;
}

__global__ void cull(int n, int frame, const Plane *planes, Object *objects) {
    int i = thread_index();
    if (i >= n)
        return;
    Object &object = objects[i];
    if (object.flags & 1 && inside(object, &planes[6 * frame]))
        object.frames_seen++;
}

double run_port() {
    const int n = 400000, frames = 50;
    std::vector<Object> objects(n);
    std::vector<Plane> planes(6 * frames);
    for (Object &object : objects) {
        for (int r = 0; r < 3; r++) {
            object.transform[r][r] = 1;
            object.transform[r][3] = (r == 1 ? 40 : 400) * (uniform() - 0.5);
            object.centre[r] = uniform();
        }
        object.radius = 1 + 3 * uniform();
        object.flags = uniform() < 0.9;
    }
    for (int frame = 0; frame < frames; frame++) {
        const float c = std::cos(0.05 * frame), s = std::sin(0.05 * frame);
        Plane *p = &planes[6 * frame];
        p[0] = {c, 0, s, -1};
        p[1] = {-c, 0, -s, 180};
        p[2] = {0.7f * (c - s), 0, 0.7f * (s + c), 0};
        p[3] = {0.7f * (c + s), 0, 0.7f * (s - c), 0};
        p[4] = {0.6f * c, 0.8f, 0.6f * s, 0};
        p[5] = {0.6f * c, -0.8f, 0.6f * s, 0};
    }

    Mirror d_objects(objects);
    Mirror d_planes(planes);
    copy_in(d_planes, d_objects);
    for (int frame = 0; frame < frames; frame++)
        launch(cull, n, n, frame, d_planes, d_objects);
    copy_out(d_objects);

    return checksum(n, [&](int i) { return objects[i].frames_seen; });
}
