#include <stdlib.h>

#include "harness.h"

world *make_world(int threads) {
  static int32_t counts[WORLD_HAIRS];
  world *made = malloc(sizeof *made);
  make_rod(&made->bone, 0, 0.2, 0, 0.02);
  make_rod(&made->flesh, 0.02, 0.18, 0.035, 0.015);
  for (int point = 0; point < WORLD_POINTS; point++) {
    const double *root = made->flesh.points[point / 4 % ROD_POINTS], reach = point % 4 * (0.1 + point / 4 * 1e-4);
    made->rest[point][0] = root[0] + 0.01 * reach;
    made->rest[point][1] = root[1] + (root[1] - 0.035) * reach;
    made->rest[point][2] = root[2] * (1 + reach);
    counts[point / 4] = 4;
  }
  sinew_points rest = read_view(made->rest, WORLD_POINTS), skin = read_view(made->flesh.points, ROD_POINTS);
  sinew_params *cores = make_params("context", "threads", threads), *temporal = make_params("dodge", "temporal", 1);
  made->params = make_params("muscle", "element_size", 0.01);
  OK(sinew_context_new(cores, &made->context));
  OK(sinew_geometry_new_curves(&rest, counts, WORLD_HAIRS, &made->hair));
  OK(sinew_collider_new(made->context, made->bone.geometry, NULL, &made->collider));
  const sinew_collider *on = made->collider;
  OK(sinew_layer_new(made->context, made->flesh.geometry, &on, 1, made->params, &made->layer));
  OK(sinew_rider_new(made->layer, made->flesh.geometry, &made->rider));
  OK(sinew_simulation_new(made->context, (const sinew_layer *[]){made->layer}, 1, NULL, 0, NULL, &made->simulation));
  OK(sinew_timeline_new(made->simulation, NULL, &made->timeline));
  OK(sinew_guide_deform_new(made->context, made->hair, made->flesh.geometry, made->hair, NULL, &made->deform));
  OK(sinew_guide_pose_new(made->deform, &skin, &rest, &made->pose));
  OK(sinew_dodge_new(made->context, made->hair, made->collider, NULL, temporal, &made->dodge));
  OK(sinew_params_free(cores));
  OK(sinew_params_free(temporal));
  return made;
}

void free_world(world *made) {
  OK(sinew_context_free(made->context));
  OK(sinew_params_free(made->params));
  OK(sinew_geometry_free(made->hair));
  OK(sinew_geometry_free(made->bone.geometry));
  OK(sinew_geometry_free(made->flesh.geometry));
  OK(sinew_collider_free(made->collider));
  OK(sinew_layer_free(made->layer));
  OK(sinew_rider_free(made->rider));
  OK(sinew_simulation_free(made->simulation));
  OK(sinew_timeline_free(made->timeline));
  OK(sinew_guide_deform_free(made->deform));
  OK(sinew_guide_pose_free(made->pose));
  OK(sinew_dodge_free(made->dodge));
  free(made);
}

sinew_status play_world(world *made, double frame, double hair[WORLD_POINTS][3]) {
  double skin[ROD_POINTS][3], (*carried)[3] = malloc(WORLD_POINTS * sizeof *carried);
  sinew_points_out skin_out = write_view(skin, ROD_POINTS), carried_out = write_view(carried, WORLD_POINTS),
                   out = write_view(hair, WORLD_POINTS);
  sinew_points skin_in = read_view(skin, ROD_POINTS), guides = read_view(made->rest, WORLD_POINTS),
               carried_in = read_view(carried, WORLD_POINTS);
  sinew_status status = sinew_simulation_step(made->simulation, 0.01);
  status = status ? status : sinew_rider_get_points(made->rider, &skin_out);
  status = status ? status : sinew_guide_deform_apply(made->deform, &skin_in, &guides, &carried_out);
  sinew_dodge_input input = {.points = &carried_in, .frame = &frame};
  status = status ? status : sinew_dodge_apply(made->dodge, &input, &out, NULL, NULL);
  free(carried);
  return status;
}
