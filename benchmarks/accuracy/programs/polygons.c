// Counts the polygons that hold each point: a test of the bounding box, then of the crossings.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float x, y;
} Point;

typedef struct {
    Point centre;
    float reach;
    int first, count;
} Polygon;

static int holds(const Point *corner, int count, Point p) {
    int inside = 0;
    for (int a = 0, b = count - 1; a < count; b = a++)
        if ((corner[a].y > p.y) != (corner[b].y > p.y) &&
            p.x < corner[a].x + (corner[b].x - corner[a].x) * (p.y - corner[a].y) /
                                    (corner[b].y - corner[a].y))
            inside = !inside;
    return inside;
}

static void classify(int n, int shapes, const Point *points, const Polygon *polygons,
                     const Point *corners, int *cover) {
    for (int i = 0; i < n; i++) { // kernel: classify
        int found = 0;
        for (int s = 0; s < shapes; s++)
            if (fabsf(points[i].x - polygons[s].centre.x) < polygons[s].reach &&
                fabsf(points[i].y - polygons[s].centre.y) < polygons[s].reach)
                found += holds(corners + polygons[s].first, polygons[s].count, points[i]);
        cover[i] = found;
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 350000, shapes = 150;
    Point *points = malloc(sizeof *points * n);
    Point *corners = calloc(shapes * 64, sizeof *corners);
    Polygon *polygons = malloc(sizeof *polygons * shapes);
    int *cover = malloc(sizeof *cover * n);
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

    classify(n, shapes, points, polygons, corners, cover);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = cover[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(points);
    free(corners);
    free(polygons);
    free(cover);
    return 0;
}
