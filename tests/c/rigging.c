// Lists of names, further geometry, settling, riders, and reading back what a layer gives out.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

// The index of an attribute, whose name and labels are left in `names`.
static size_t find_attribute(const sinew_geometry *geometry, const char *name, char names[256]) {
  sinew_geometry_info info;
  OK(sinew_geometry_get_info(geometry, &info));
  size_t index = 0, size;
  for (; index < info.attribute_count; index++) {
    OK(sinew_attribute_get_names(geometry, index, names, 256, &size));
    if (strcmp(names, name) == 0) {
      break;
    }
  }
  CHECK(index < info.attribute_count);
  return index;
}

static void test_flex_line(const sinew_layer *muscles) {
  sinew_geometry *lines;
  sinew_geometry_info info;
  sinew_attribute_info attribute;
  char names[256];
  int32_t count;
  double shortening;
  INVALID(sinew_layer_new_geometry(muscles, "flex_line", &lines), "did you mean 'flex_lines'");
  INVALID(sinew_layer_new_geometry(muscles, "core_solid", &lines), "belongs to a tissue");
  OK(sinew_layer_new_geometry(muscles, "flex_lines", &lines));
  OK(sinew_geometry_get_info(lines, &info));
  CHECK(info.primitive == SINEW_CURVES && info.primitive_count == 1);
  OK(sinew_geometry_get_counts(lines, &count, 1));
  CHECK(count == 3);
  INVALID(sinew_geometry_get_counts(lines, &count, 2), "'primitive_count'");
  size_t index = find_attribute(lines, "shortening", names);
  OK(sinew_attribute_get_info(lines, index, &attribute));
  CHECK(attribute.width == 1 && attribute.domain == SINEW_PER_PRIMITIVE);
  OK(sinew_attribute_get_values(lines, index, &shortening, 1));
  CHECK(fabs(shortening - 0.1) < 1e-5);
  INVALID(sinew_attribute_get_values(lines, index, &shortening, 2), "'count'");
  INVALID(sinew_attribute_get_info(lines, info.attribute_count, &attribute), "'index'");
  OK(sinew_attribute_get_info(lines, find_attribute(lines, "muscle_id", names), &attribute));
  CHECK(attribute.width == 0 && strcmp(names + sizeof "muscle_id", "0") == 0);
  OK(sinew_geometry_free(lines));
}

static void test_rider(const sinew_layer *muscles, const rod *muscle) {
  static double own[ROD_POINTS][3], riding[ROD_POINTS][3];
  sinew_points_out own_view = write_view(own, ROD_POINTS), riding_view = write_view(riding, ROD_POINTS);
  sinew_rider *rider;
  OK(sinew_rider_new(muscles, muscle->geometry, &rider));
  OK(sinew_rider_get_points(rider, &riding_view));
  OK(sinew_layer_get_points(muscles, &own_view));
  for (int point = 0; point < ROD_POINTS; point++) {
    CHECK(fabs(own[point][0] - riding[point][0]) < 1e-5);
  }
  riding_view.count--;
  INVALID(sinew_rider_get_points(rider, &riding_view), "'out'");
  OK(sinew_rider_free(rider));
}

void test_rigging(void) {
  static rod bone, muscle;
  make_rod(&bone, 0, 0.2, -0.01, 0.008);
  make_rod(&muscle, 0.02, 0.18, 0.009, 0.011);
  double line_points[3][3] = {{0.02, -0.002, 0}, {0.1, -0.002, 0}, {0.18, -0.002, 0}};
  sinew_points line_view = read_view(line_points, 3), bone_view = read_view(bone.points, ROD_POINTS);
  sinew_context *context;
  sinew_collider *bones;
  sinew_geometry *line;
  sinew_layer *muscles;
  OK(sinew_context_new(NULL, &context));
  OK(sinew_collider_new(context, bone.geometry, NULL, &bones));
  OK(sinew_geometry_new_curves(&line_view, (int32_t[]){3}, 1, &line));

  sinew_params *params = make_params("muscle", "element_size", 0.006);
  const sinew_collider *on[] = {bones};
  OK(sinew_params_set_geometry(params, "flex_lines", line));
  INVALID(sinew_params_set_geometry(params, "density", line), "takes one number, not a geometry");
  INVALID(sinew_params_set_names(params, "end_include", NULL, (const char *[]){NULL}, 1), "'names[0]' is null");
  OK(sinew_params_set_names(params, "end_include", "0", (const char *[]){"ulna"}, 1));
  INVALID(sinew_layer_new(context, muscle.geometry, on, 1, params, &muscles), "'ulna', which matches nothing");
  OK(sinew_params_set_names(params, "end_include", NULL, (const char *[]){"*"}, 1));
  OK(sinew_layer_new(context, muscle.geometry, on, 1, params, &muscles));
  char report[256];
  size_t size;
  INVALID(sinew_layer_get_report(muscles, report, 4, &size), "'capacity'");
  OK(sinew_layer_get_report(muscles, report, sizeof report, &size));
  CHECK(size == strlen(report) + 1 && strstr(report, "muscle '0' runs from 0 to 0") == report);
  OK(sinew_layer_get_warnings(muscles, report, sizeof report, &size));
  CHECK(size == strlen(report) + 1 && !strstr(report, "runs from"));

  sinew_simulation *simulation;
  OK(sinew_simulation_new(context, (const sinew_layer *[]){muscles}, 1, NULL, 0, NULL, &simulation));
  for (int point = 0; point < ROD_POINTS; point++) {
    bone.points[point][0] *= 0.9;
  }
  OK(sinew_collider_move(bones, &bone_view));
  OK(sinew_simulation_settle(simulation));
  test_flex_line(muscles);
  test_rider(muscles, &muscle);

  OK(sinew_simulation_free(simulation));
  OK(sinew_layer_free(muscles));
  OK(sinew_params_free(params));
  OK(sinew_collider_free(bones));
  OK(sinew_geometry_free(line));
  OK(sinew_geometry_free(bone.geometry));
  OK(sinew_geometry_free(muscle.geometry));
  OK(sinew_context_free(context));
}
