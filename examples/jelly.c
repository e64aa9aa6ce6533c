// A bar of jelly, pinned at one end, swings down and settles.
#include "check.h"

int main(void) {
  float points[8][3] = {{0, 0, 0},     {0.2f, 0, 0},     {0, 0.05f, 0},     {0.2f, 0.05f, 0},
                        {0, 0, 0.05f}, {0.2f, 0, 0.05f}, {0, 0.05f, 0.05f}, {0.2f, 0.05f, 0.05f}};
  int32_t counts[6] = {4, 4, 4, 4, 4, 4};
  int32_t indices[24] = {0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5};
  double pin[8] = {1, 0, 1, 0, 1, 0, 1, 0};

  sinew_context *context;
  sinew_geometry *bar;
  check(sinew_context_new(NULL, &context));
  check(sinew_geometry_new_mesh(&(sinew_points){points, 8, 0, SINEW_F32}, counts, 6, indices, 24,
                                SINEW_COUNTER_CLOCKWISE, &bar));
  check(sinew_geometry_set_numbers(bar, SINEW_PER_POINT, "pin", pin, 8, 1));

  sinew_params *params;
  sinew_layer *jelly;
  sinew_simulation *simulation;
  check(sinew_params_new("soft_body", &params));
  check(sinew_params_set(params, "young_modulus", 3e5));
  check(sinew_params_set(params, "element_size", 0.0125));
  check(sinew_params_set(params, "damping_ratio", 0.2));
  check(sinew_layer_new(context, bar, NULL, 0, params, &jelly));
  check(sinew_simulation_new(context, (const sinew_layer *[]){jelly}, 1, NULL, 0, NULL, &simulation));

  printf("the tip's drop in mm:");
  for (int frame = 1; frame <= 16; frame++) {
    check(sinew_simulation_step(simulation, 1.0 / 24));
    check(sinew_layer_get_points(jelly, &(sinew_points_out){points, 8, 0, SINEW_F32}));
    printf(" %.0f", -1000 * points[1][1]);
  }
  printf("\n");

  sinew_simulation_free(simulation);
  sinew_layer_free(jelly);
  sinew_params_free(params);
  sinew_geometry_free(bar);
  sinew_context_free(context);
  return 0;
}
