// What the C tests share. They see Sinew through its header alone.
#ifndef HARNESS_H
#define HARNESS_H

#include "sinew.h"

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define OK(call) check_status((call), SINEW_OK, "", #call, __FILE__, __LINE__)
// The call must fail with this status, and its message must hold this text.
#define FAILS(call, status, text) check_status((call), (status), (text), #call, __FILE__, __LINE__)
#define INVALID(call, text) FAILS(call, SINEW_INVALID_ARGUMENT, text)
#define DODGE(...) (&(sinew_dodge_input){__VA_ARGS__})

void check(bool holds, const char *what, const char *file, int line);
void check_status(sinew_status got, sinew_status wanted, const char *text, const char *what, const char *file,
                  int line);

enum { RINGS = 21, AROUND = 16, ROD_POINTS = RINGS * AROUND };

// A closed, round rod along X, whose axis is at height y.
typedef struct rod {
  double points[ROD_POINTS][3];
  sinew_geometry *geometry;
} rod;

void make_rod(rod *made, double from_x, double to_x, double y, double radius);
sinew_points read_view(const void *points, size_t count);
sinew_points_out write_view(void *points, size_t count);
sinew_params *make_params(const char *kind, const char *name, double value);

// One object of every kind: a muscle on a bone, and hair on the muscle that dodges the bone.
enum { WORLD_HAIRS = 1200, WORLD_POINTS = 4 * WORLD_HAIRS };
typedef struct world {
  rod bone, flesh;
  double rest[WORLD_POINTS][3];
  sinew_context *context;
  sinew_params *params;
  sinew_geometry *hair;
  sinew_collider *collider;
  sinew_layer *layer;
  sinew_rider *rider;
  sinew_simulation *simulation;
  sinew_timeline *timeline;
  sinew_guide_deform *deform;
  sinew_guide_pose *pose;
  sinew_dodge *dodge;
} world;

world *make_world(int threads);
void free_world(world *made);
// Steps once, and writes the hair after both of its stages. It checks nothing, so any thread may call it.
sinew_status play_world(world *made, double frame, double hair[WORLD_POINTS][3]);

extern int checks;
void test_all(void);
void test_misuse(void);
void test_stages(void);
void test_rigging(void);
void test_cloth(void);
void test_guides(void);
void test_dodge(void);
void test_errors(void);

#endif
