// What a careless host does: frees in any order, shares objects between threads, and overlaps its buffers.
#include <pthread.h>
#include <string.h>

#include "harness.h"

enum { KINDS = 11, CALLERS = 3 };

static double hair[CALLERS][WORLD_POINTS][3];

#define FREE(kind, field) (OK(sinew_##kind##_free(made->field)), made->field = NULL)

static void free_one(world *made, int kind) {
  switch (kind) {
  case 0: FREE(context, context); break;
  case 1: FREE(params, params); break;
  case 2: FREE(geometry, hair); break;
  case 3: FREE(collider, collider); break;
  case 4: FREE(layer, layer); break;
  case 5: FREE(rider, rider); break;
  case 6: FREE(simulation, simulation); break;
  case 7: FREE(timeline, timeline); break;
  case 8: FREE(guide_deform, deform); break;
  case 9: FREE(guide_pose, pose); break;
  default: FREE(dodge, dodge);
  }
}

// Each stride visits all kinds, since their number is prime. What is left must still work.
static void test_any_order(void) {
  for (int stride = 1; stride < KINDS; stride += 3) {
    world *made = make_world(2);
    sinew_points rest = read_view(made->rest, WORLD_POINTS);
    sinew_points_out out = write_view(hair[0], WORLD_POINTS), skin = write_view(hair[0], ROD_POINTS);
    for (int step = 0; step < KINDS; step++) {
      free_one(made, step * stride % KINDS);
      double next;
      if (made->timeline) OK(sinew_timeline_seek(made->timeline, 1, &next));
      if (made->timeline) OK(sinew_timeline_step(made->timeline, 1.02));
      if (made->rider) OK(sinew_rider_get_points(made->rider, &skin));
      if (made->pose) OK(sinew_guide_pose_get_points(made->pose, NULL, &out));
      sinew_points one = {rest.data, 4, 0, SINEW_F64};
      sinew_dodge_input input = {.points = &one, .curves = &(sinew_range){0, 1}, .frame = &(double){1}};
      if (made->dodge) OK(sinew_dodge_apply(made->dodge, &input, &(sinew_points_out){hair, 4, 0, SINEW_F64}, 0, 0));
    }
    free_world(made);
  }
}

typedef struct caller {
  world *shared;
  int number;
  bool is_sound;
} caller;

// A call on a simulation that another thread has is refused. All else works.
static void *use_everything(void *argument) {
  caller *self = argument;
  world *made = self->shared;
  sinew_points bone = read_view(made->bone.points, ROD_POINTS);
  sinew_params *tension = NULL;
  self->is_sound = !sinew_params_new("muscle", &tension) && !sinew_params_set(tension, "muscletension", 0.1);
  for (int frame = 0; frame < 4; frame++) {
    size_t size;
    const sinew_status played = play_world(made, frame, hair[self->number]);
    self->is_sound &= !played || strstr(sinew_last_error(), "in use by another call");
    self->is_sound &= !sinew_collider_move(made->collider, &bone) && !sinew_layer_set(made->layer, tension) &&
                      !sinew_params_set(made->params, "density", 1000 + frame) &&
                      !sinew_geometry_set_numbers(made->hair, SINEW_PER_POINT, "rest", made->rest[0], WORLD_POINTS, 3) &&
                      !sinew_dodge_save(made->dodge, NULL, 0, &size) && !sinew_dodge_forget(made->dodge) &&
                      !sinew_context_set_callbacks(made->context, &(sinew_callbacks){0});
  }
  self->is_sound &= !sinew_params_free(tension);
  return NULL;
}

static void test_threads_on_one_object(world *made) {
  pthread_t threads[CALLERS];
  caller callers[CALLERS];
  for (int number = 0; number < CALLERS; number++) {
    callers[number] = (caller){made, number, false};
    CHECK(pthread_create(&threads[number], NULL, use_everything, &callers[number]) == 0);
  }
  for (int number = 0; number < CALLERS; number++) {
    CHECK(pthread_join(threads[number], NULL) == 0 && callers[number].is_sound);
  }
  OK(play_world(made, 9, hair[0]));
}

static void test_overlaps(world *made) {
  sinew_points rest = read_view(made->rest, WORLD_POINTS), inside = read_view(hair[0][7], ROD_POINTS);
  sinew_points_out out = write_view(hair[0], WORLD_POINTS);
  sinew_dodge_input input = {.points = &rest, .frame = &(double){1}};
  INVALID(sinew_guide_deform_apply(made->deform, &inside, &rest, &out), "'out' overlaps 'skin'");
  INVALID(sinew_dodge_apply(made->dodge, &input, &out, (uint8_t *)hair[0][9], NULL), "'out' overlaps 'outcomes'");
  input.collider = &inside;
  INVALID(sinew_dodge_apply(made->dodge, &input, &out, NULL, NULL), "'out' overlaps 'collider'");
}

void test_misuse(void) {
  test_any_order();
  world *made = make_world(2);
  test_threads_on_one_object(made);
  test_overlaps(made);
  free_world(made);
}
