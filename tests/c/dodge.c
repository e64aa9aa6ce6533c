// A temporal dodge, as a renderer uses it: with a frame's history from a file, and a range at a time.
#include <stdlib.h>
#include <string.h>

#include "harness.h"

enum { HAIRS = 3, HAIR_POINTS = 2 * HAIRS };

static const double roof[4][3] = {{-9, 1, -9}, {-9, 1, 9}, {9, 1, 9}, {9, 1, -9}};
static const double lifted[4][3] = {{-9, 5, -9}, {-9, 5, 9}, {9, 5, 9}, {9, 5, -9}};
// One too short to touch, one that bends, and one rooted in the roof.
static const double rest[HAIR_POINTS][3] = {{0, 0, 0}, {0, 0.5, 0}, {1, 0, 0}, {1.5, 2, 0}, {2, 1, 0}, {2, 2, 0}};

void test_dodge(void) {
  double bent[HAIR_POINTS][3], later[2][3];
  sinew_points points = read_view(rest, HAIR_POINTS), roof_view = read_view(roof, 4), away = read_view(lifted, 4);
  sinew_points second = read_view(rest[2], 2);
  sinew_points_out out = write_view(bent, HAIR_POINTS), second_out = write_view(later, 2);
  sinew_context *context;
  sinew_geometry *hair, *mesh, *lines;
  sinew_collider *collider;
  sinew_dodge *dodges[2];
  sinew_params *params = make_params("dodge", "temporal", 1);
  OK(sinew_params_set(params, "debug_output", 1));
  OK(sinew_context_new(NULL, &context));
  OK(sinew_geometry_new_curves(&points, (int32_t[]){2, 2, 2}, HAIRS, &hair));
  OK(sinew_geometry_new_mesh(&roof_view, (int32_t[]){4}, 1, (int32_t[]){0, 1, 2, 3}, 4, SINEW_CLOCKWISE, &mesh));
  OK(sinew_collider_new(context, mesh, NULL, &collider));
  OK(sinew_dodge_new(context, hair, collider, NULL, params, &dodges[0]));
  OK(sinew_dodge_new(context, hair, collider, NULL, params, &dodges[1]));

  uint8_t outcomes[HAIRS];
  size_t uncleared, size;
  INVALID(sinew_dodge_apply(dodges[0], NULL, &out, NULL, NULL), "'input' is null");
  INVALID(sinew_dodge_new_geometry(dodges[0], "deflections", &lines), "not been applied");
  OK(sinew_dodge_apply(dodges[0], DODGE(.points = &points, .frame = &(double){1}), &out, outcomes, &uncleared));
  CHECK(outcomes[0] == SINEW_UNTOUCHED && outcomes[1] == SINEW_BENT && outcomes[2] == SINEW_UNCLEARED);
  CHECK(uncleared == 1 && bent[3][1] < 0.9981 && memcmp(bent, rest, 3 * sizeof rest[0]) == 0);
  OK(sinew_dodge_new_geometry(dodges[0], "deflections", &lines));

  OK(sinew_dodge_save(dodges[0], NULL, 0, &size));
  uint8_t *history = malloc(size);
  OK(sinew_dodge_save(dodges[0], history, size, &size));
  OK(sinew_dodge_restore(dodges[1], history, size));
  free(history);
  sinew_range middle = {1, 1};
  sinew_dodge_input next = {.points = &second, .collider = &away, .curves = &middle, .frame = &(double){2}};
  OK(sinew_dodge_apply(dodges[1], &next, &second_out, outcomes, NULL));
  CHECK(outcomes[0] == SINEW_BENT && bent[3][1] + 0.3 < later[1][1] && later[1][1] < 1.7);
  OK(sinew_dodge_forget(dodges[1]));
  OK(sinew_dodge_apply(dodges[1], &next, &second_out, outcomes, NULL));
  CHECK(outcomes[0] == SINEW_UNTOUCHED);
  INVALID(sinew_dodge_set(dodges[1], params), "cannot be animated");
  sinew_params *wider = make_params("dodge", "threshold", 3.5);
  OK(sinew_dodge_set(dodges[1], wider));
  OK(sinew_dodge_apply(dodges[1], &next, &second_out, outcomes, NULL));
  CHECK(outcomes[0] == SINEW_BENT && later[1][1] < 1.501);
  OK(sinew_params_free(wider));

  OK(sinew_dodge_free(dodges[0]));
  OK(sinew_dodge_free(dodges[1]));
  OK(sinew_collider_free(collider));
  OK(sinew_geometry_free(lines));
  OK(sinew_geometry_free(mesh));
  OK(sinew_geometry_free(hair));
  OK(sinew_params_free(params));
  OK(sinew_context_free(context));
}
