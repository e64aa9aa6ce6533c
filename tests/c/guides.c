// Hair on guides, as a renderer uses it: captured, saved, loaded, and read a range at a time.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

enum { HAIRS = 3, PER_CURVE = 3, HAIR_POINTS = HAIRS * PER_CURVE };

static const double square[4][3] = {{-9, 0, -9}, {-9, 0, 9}, {9, 0, 9}, {9, 0, -9}};
static const double guide[PER_CURVE][3] = {{0, 0, 0}, {0, 1, 0}, {0, 2, 0}};
static const double leaning[PER_CURVE][3] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}};
// One on the guide, one on it that is reversed, and one out of its reach.
static const double rest[HAIR_POINTS][3] = {{0, 0, 0}, {0, 1, 0}, {0, 2, 0}, {0, 2, 0}, {0, 1, 0},
                                            {0, 0, 0}, {8, 0, 0}, {8, 1, 0}, {8, 2, 0}};

static sinew_guide_deform *capture(sinew_context *context) {
  static const int32_t counts[HAIRS] = {PER_CURVE, PER_CURVE, PER_CURVE};
  static const double up[HAIRS][3] = {{0, 1, 0}, {0, 1, 0}, {0, 1, 0}};
  sinew_points hair_view = read_view(rest, HAIR_POINTS), guide_view = read_view(guide, PER_CURVE);
  sinew_points skin_view = read_view(square, 4);
  sinew_geometry *hair, *skin, *guides;
  sinew_geometry_info info;
  sinew_params *params;
  sinew_guide_deform *deform;
  OK(sinew_geometry_new_curves(&hair_view, counts, HAIRS, &hair));
  OK(sinew_geometry_set_numbers(hair, SINEW_PER_PRIMITIVE, "up", up[0], HAIRS, 3));
  OK(sinew_geometry_new_curves(&guide_view, counts, 1, &guides));
  OK(sinew_geometry_new_mesh(&skin_view, (int32_t[]){4}, 1, (int32_t[]){0, 1, 2, 3}, 4, SINEW_COUNTER_CLOCKWISE, &skin));
  OK(sinew_params_new("guide_deform", &params));
  INVALID(sinew_params_set_text(params, "mode", "captur"), "capture");
  OK(sinew_params_set_text(params, "mode", "capture"));
  OK(sinew_params_set_names(params, "transform_vectors", NULL, (const char *[]){"up"}, 1));
  INVALID(sinew_guide_deform_new(context, hair, skin, NULL, params, &deform), "'guides' is missing");
  INVALID(sinew_guide_deform_new(context, hair, skin, skin, params, &deform), "'guides' must be curves");
  OK(sinew_guide_deform_new(context, hair, skin, guides, params, &deform));
  INVALID(sinew_guide_deform_add_weights(deform, guides), "that were captured");
  OK(sinew_guide_deform_add_weights(deform, hair));
  OK(sinew_geometry_get_info(hair, &info));
  CHECK(info.attribute_count == 4);
  OK(sinew_params_free(params));
  OK(sinew_geometry_free(hair));
  OK(sinew_geometry_free(skin));
  OK(sinew_geometry_free(guides));
  return deform;
}

static void test_findings(const sinew_guide_deform *deform) {
  char report[256];
  int32_t list[HAIRS];
  size_t count;
  OK(sinew_guide_deform_get_report(deform, report, sizeof report, &count));
  CHECK(strstr(report, "1 curves have no guide") != NULL);
  OK(sinew_guide_deform_get_list(deform, "uncaptured", list, HAIRS, &count));
  CHECK(count == 1 && list[0] == 2);
  OK(sinew_guide_deform_get_list(deform, "reversed", list, HAIRS, &count));
  CHECK(count == 1 && list[0] == 1);
  INVALID(sinew_guide_deform_get_list(deform, "reversed", list, 0, &count), "'capacity' is 0");
  INVALID(sinew_guide_deform_get_list(deform, "reverse", list, HAIRS, &count), "reversed");
  char names[8];
  OK(sinew_guide_deform_get_transformed(deform, names, sizeof names, &count));
  CHECK(strcmp(names, "up") == 0);
}

static void test_ranges(const sinew_guide_pose *pose) {
  double curve[PER_CURVE][3], up[HAIRS][3];
  size_t count, width;
  sinew_points_out out = write_view(curve, PER_CURVE);
  OK(sinew_guide_pose_get_points(pose, &(sinew_range){1, 1}, &out));
  CHECK(fabs(curve[0][0] - 2) < 1e-5 && fabs(curve[0][1]) < 1e-5 && fabs(curve[2][0]) < 1e-5);
  OK(sinew_guide_pose_get_points(pose, &(sinew_range){2, 1}, &out));
  CHECK(memcmp(curve, rest[2 * PER_CURVE], sizeof curve) == 0);
  INVALID(sinew_guide_pose_get_points(pose, NULL, &out), "'out' has 3 points, but 9");
  INVALID(sinew_guide_pose_get_points(pose, &(sinew_range){2, SIZE_MAX}, &out), "not within the 3 curves");
  INVALID(sinew_guide_pose_get_attribute(pose, "up", NULL, up[0], 8, &count, &width), "'capacity' is 8");
  OK(sinew_guide_pose_get_attribute(pose, "up", NULL, up[0], 3 * HAIRS, &count, &width));
  CHECK(count == HAIRS && width == 3 && fabs(up[2][1] - 1) < 1e-6);
}

void test_guides(void) {
  sinew_context *context;
  sinew_guide_deform *loaded;
  sinew_guide_deform_info info;
  sinew_guide_pose *pose;
  size_t size;
  OK(sinew_context_new(NULL, &context));
  sinew_guide_deform *deform = capture(context);
  OK(sinew_guide_deform_save(deform, NULL, 0, &size));
  uint8_t *saved = malloc(size);
  INVALID(sinew_guide_deform_save(deform, saved, size - 1, &size), "'capacity'");
  OK(sinew_guide_deform_save(deform, saved, size, &size));
  OK(sinew_guide_deform_free(deform));
  INVALID(sinew_guide_deform_load(context, saved, size - 1, &loaded), "truncated");
  OK(sinew_guide_deform_load(context, saved, size, &loaded));
  free(saved);

  test_findings(loaded);
  OK(sinew_guide_deform_get_info(loaded, NULL, &info));
  CHECK(info.point_count == HAIR_POINTS && info.curve_count == HAIRS);
  sinew_points skin_view = read_view(square, 4), guide_view = read_view(leaning, PER_CURVE);
  INVALID(sinew_guide_pose_new(loaded, &skin_view, NULL, &pose), "'guides' is missing");
  OK(sinew_guide_pose_new(loaded, &skin_view, &guide_view, &pose));
  OK(sinew_guide_deform_free(loaded));
  OK(sinew_context_free(context));
  test_ranges(pose);
  OK(sinew_guide_pose_free(pose));
}
