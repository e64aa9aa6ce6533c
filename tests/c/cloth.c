// A sheet that is dropped on a rod.
#include <math.h>
#include <string.h>

#include "harness.h"

enum { SIDE = 15, POINTS = SIDE * SIDE, QUADS = (SIDE - 1) * (SIDE - 1) };

static sinew_geometry *make_sheet(double points[POINTS][3]) {
  int32_t counts[QUADS], indices[QUADS][4];
  for (int point = 0; point < POINTS; point++) {
    points[point][0] = 0.03 + 0.01 * (point / SIDE);
    points[point][1] = 0.019;
    points[point][2] = 0.01 * (point % SIDE - SIDE / 2);
  }
  for (int quad = 0; quad < QUADS; quad++) {
    int32_t first = quad + quad / (SIDE - 1);
    counts[quad] = 4;
    memcpy(indices[quad], (int32_t[]){first, first + 1, first + SIDE + 1, first + SIDE}, sizeof indices[quad]);
  }
  sinew_geometry *sheet;
  sinew_points view = read_view(points, POINTS);
  OK(sinew_geometry_new_mesh(&view, counts, QUADS, indices[0], 4 * QUADS, SINEW_COUNTER_CLOCKWISE, &sheet));
  return sheet;
}

void test_cloth(void) {
  static rod rail;
  static double points[POINTS][3];
  make_rod(&rail, 0, 0.2, 0, 0.02);
  sinew_geometry *sheet = make_sheet(points), *solid;
  sinew_params *params = make_params("cloth", "extension", 0.5), *fat = make_params("collider", "outer_fatness", 0.001);
  sinew_context *context;
  sinew_collider *collider;
  sinew_layer *cloth;
  sinew_simulation *simulation;
  OK(sinew_context_new(NULL, &context));
  OK(sinew_collider_new(context, rail.geometry, fat, &collider));
  INVALID(sinew_layer_new(context, sheet, NULL, 0, params, &cloth), "'extension' is 0.5");
  OK(sinew_params_set(params, "extension", 1.05));
  OK(sinew_layer_new(context, sheet, NULL, 0, params, &cloth));
  INVALID(sinew_layer_new_geometry(cloth, "solid", &solid), "this is a cloth");
  OK(sinew_simulation_new(context, (const sinew_layer *[]){cloth}, 1, (const sinew_collider *[]){collider}, 1, NULL,
                          &simulation));
  char report[256];
  size_t size;
  OK(sinew_layer_get_report(cloth, report, sizeof report, &size));
  CHECK(strstr(report, "15 points start inside") != NULL);

  for (int frame = 0; frame < 24; frame++) {
    OK(sinew_simulation_step(simulation, 1.0 / 24));
  }
  sinew_points_out view = write_view(points, POINTS);
  OK(sinew_layer_get_points(cloth, &view));
  CHECK(fabs(points[POINTS / 2][1] - 0.023) < 5e-4);
  CHECK(points[0][1] < -0.02);

  OK(sinew_simulation_free(simulation));
  OK(sinew_layer_free(cloth));
  OK(sinew_collider_free(collider));
  OK(sinew_params_free(params));
  OK(sinew_params_free(fat));
  OK(sinew_geometry_free(sheet));
  OK(sinew_geometry_free(rail.geometry));
  OK(sinew_context_free(context));
}
