#include "port.h"

typedef struct {
    float x, y;
} Point;

typedef struct {
    Point centre;
    float reach;
    int first, count;
} Polygon;

__device__ int holds(const Point *corner, int count, Point p) {
    int inside = 0;
    for (int a = 0, b = count - 1; a < count; b = a++)
        if ((corner[a].y > p.y) != (corner[b].y > p.y) &&
            p.x < corner[a].x + (corner[b].x - corner[a].x) * (p.y - corner[a].y) /
                                    (corner[b].y - corner[a].y))
            inside = !inside;
    return inside;
}

__global__ void classify(int n, int shapes, const Point *points, const Polygon *polygons,
                         const Point *corners, int *cover) {
    int i = thread_index();
    if (i >= n)
        return;
    int found = 0;
    for (int s = 0; s < shapes; s++)
        if (fabsf(points[i].x - polygons[s].centre.x) < polygons[s].reach &&
            fabsf(points[i].y - polygons[s].centre.y) < polygons[s].reach)
            found += holds(corners + polygons[s].first, polygons[s].count, points[i]);
    cover[i] = found;
}

double run_port() {
    int n = 350000, shapes = 150;
    auto points = allocate<Point>(n);
    auto corners = allocate<Point>(shapes * 64);
    auto polygons = allocate<Polygon>(shapes);
    auto cover = allocate<int>(n);
    for (int i = 0; i < n; i++) {
        points[i].x = uniform();
        points[i].y = uniform();
    }
    for (int s = 0; s < shapes; s++) {
        Polygon *p = &polygons[s];
        p->centre = points[s];
        p->reach = 0.03 + 0.15 * uniform();
        p->first = 64 * s;
        p->count = 5 + 59 * uniform();
        for (int c = 0; c < p->count; c++) {
            double radius = p->reach * (0.5 + 0.5 * uniform()), angle = 6.283 * c / p->count;
            corners[p->first + c].x = p->centre.x + radius * cos(angle);
            corners[p->first + c].y = p->centre.y + radius * sin(angle);
        }
    }

    Mirror d_points(points, n);
    Mirror d_corners(corners, shapes * 64);
    Mirror d_polygons(polygons, shapes);
    Mirror d_cover(cover, n);
    copy_in(d_points, d_polygons, d_corners);
    launch(classify, n, n, shapes, d_points, d_polygons, d_corners, d_cover);
    copy_out(d_cover);

    return checksum(n, [&](int i) { return cover[i]; });
}
