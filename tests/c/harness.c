#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int checks;

void check(bool holds, const char *what, const char *file, int line) {
  checks++;
  if (!holds) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    exit(1);
  }
}

void check_status(sinew_status got, sinew_status wanted, const char *text, const char *what, const char *file,
                  int line) {
  bool holds = got == wanted && strstr(sinew_last_error(), text) != NULL;
  if (!holds) {
    fprintf(stderr, "status %d, wanted %d with \"%s\"; last error: %s\n", got, wanted, text, sinew_last_error());
  }
  check(holds, what, file, line);
}

sinew_points read_view(const void *points, size_t count) { return (sinew_points){points, count, 0, SINEW_F64}; }

sinew_points_out write_view(void *points, size_t count) { return (sinew_points_out){points, count, 0, SINEW_F64}; }

sinew_params *make_params(const char *kind, const char *name, double value) {
  sinew_params *params;
  OK(sinew_params_new(kind, &params));
  OK(sinew_params_set(params, name, value));
  return params;
}

void make_rod(rod *made, double from_x, double to_x, double y, double radius) {
  int32_t counts[ROD_POINTS], indices[4 * ROD_POINTS];
  size_t faces = 0, corners = 0;
  for (int point = 0; point < ROD_POINTS; point++) {
    int ring = point / AROUND, next = ring * AROUND + (point + 1) % AROUND;
    double angle = 2 * acos(-1) * (point % AROUND) / AROUND;
    made->points[point][0] = from_x + (to_x - from_x) * ring / (RINGS - 1);
    made->points[point][1] = y + radius * cos(angle);
    made->points[point][2] = radius * sin(angle);
    if (ring + 1 < RINGS) {
      int32_t quad[4] = {point, next, next + AROUND, point + AROUND};
      memcpy(indices + corners, quad, sizeof quad);
      corners += 4;
      counts[faces++] = 4;
    }
  }
  for (int corner = 0; corner < 2 * AROUND; corner++) {
    indices[corners++] = corner < AROUND ? AROUND - 1 - corner : ROD_POINTS - 2 * AROUND + corner;
  }
  counts[faces++] = AROUND;
  counts[faces++] = AROUND;
  sinew_points view = read_view(made->points, ROD_POINTS);
  OK(sinew_geometry_new_mesh(&view, counts, faces, indices, corners, SINEW_COUNTER_CLOCKWISE, &made->geometry));
}

void test_all(void) {
  test_stages();
  test_rigging();
  test_cloth();
  test_guides();
  test_dodge();
  test_errors();
  test_misuse();
}
