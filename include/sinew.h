// Sinew: creature effects from bone to fur. Generated from src/ffi by `make generated`; do not edit.
//
// - A call that fails returns a status, changes nothing, and leaves a message for sinew_last_error().
// - A pointer is either null or valid for its type and count throughout the call. Null is an error unless a function
//   says otherwise; `params` may be null for the defaults, except in sinew_layer_new; an empty array may be null.
// - A function with `new` in its name writes a handle to `out`, or null if it fails. Free each handle once, in any
//   order: objects keep alive what they need. Freeing null does nothing.
// - Threads may share objects. A simulation or timeline refuses a call while it is in another.
// - Sinew keeps no pointer to the caller's buffers. Text is UTF-8.
// - Points and lengths are in scene units, angles in degrees, and all else in SI units.

#ifndef SINEW_H
#define SINEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SINEW_VERSION "0.1.0"

// What an attribute has one value for.
#define SINEW_PER_POINT 1

#define SINEW_PER_PRIMITIVE 2

// What a dodge has made of a curve.
#define SINEW_UNTOUCHED 0

#define SINEW_BENT 1

#define SINEW_UNCLEARED 2

// The order of a polygon's corners, seen from outside.
#define SINEW_COUNTER_CLOCKWISE 1

#define SINEW_CLOCKWISE 2

// What a geometry is made of.
#define SINEW_POLYGONS 1

#define SINEW_CURVES 2

#define SINEW_TETS 3

#define SINEW_NUMBER 1

#define SINEW_INTEGER 2

// 0 or 1.
#define SINEW_TOGGLE 3

#define SINEW_VECTOR 4

#define SINEW_NAMES 5

#define SINEW_GEOMETRY 6

#define SINEW_TEXT 7

// One of several words.
#define SINEW_CHOICE 8

#define SINEW_F32 1

#define SINEW_F64 2

// An animated surface.
typedef struct sinew_collider sinew_collider;

// Threads, the scene's unit and callbacks.
typedef struct sinew_context sinew_context;

// Bends hair out of a collider.
typedef struct sinew_dodge sinew_dodge;

// A mesh, curves or tetrahedra, with attributes. Objects copy what they need from it.
typedef struct sinew_geometry sinew_geometry;

// Hair or other geometry, captured by a skin and guides.
typedef struct sinew_guide_deform sinew_guide_deform;

// One pose of a capture's skin and guides.
typedef struct sinew_guide_pose sinew_guide_pose;

// Muscle, tissue, skin or a soft body.
typedef struct sinew_layer sinew_layer;

// Parameter values for one kind of object.
typedef struct sinew_params sinew_params;

// Geometry that moves with a layer.
typedef struct sinew_rider sinew_rider;

// Steps layers through time.
typedef struct sinew_simulation sinew_simulation;

// Takes a simulation to any frame.
typedef struct sinew_timeline sinew_timeline;

// What a call returns. After anything but `SINEW_OK`, nothing has changed and `sinew_last_error` says why.
typedef int32_t sinew_status;

typedef struct sinew_attribute_info {
  // Numbers per value, or 0 for text.
  size_t width;
  // `SINEW_PER_POINT` or `SINEW_PER_PRIMITIVE`.
  uint32_t domain;
} sinew_attribute_info;

// Called during long calls, on the thread that made the call. Any may be null. None may throw.
typedef struct sinew_callbacks {
  // Hears what Sinew decided, such as the bones that a muscle ends on.
  void (*log)(void *user, const char *message);
  // Hears the stage's name and the share that is done, from 0 to 1.
  void (*progress)(void *user, const char *stage, double fraction);
  // Returns non-zero to end the call with `SINEW_CANCELLED`. It must not use the objects of that call.
  int32_t (*cancel)(void *user);
  void *user;
} sinew_callbacks;

// Points to read: `count` times x, y and z.
typedef struct sinew_points {
  const void *data;
  size_t count;
  // Bytes from one point to the next: a multiple of the size of a number, or 0 for packed points.
  size_t stride;
  // `SINEW_F32` or `SINEW_F64`.
  uint32_t precision;
} sinew_points;

// Some curves in a row. In its place, null means the whole geometry.
typedef struct sinew_range {
  size_t first;
  size_t count;
} sinew_range;

// One call of a dodge. All but `points` may be null.
typedef struct sinew_dodge_input {
  const struct sinew_points *points;
  // For this call only. Without them, the latest poses apply.
  const struct sinew_points *collider;
  const struct sinew_points *skin;
  // One for each curve, in place of the attribute.
  const struct sinew_points *tangents;
  // The curves that `points` and `tangents` are of.
  const struct sinew_range *curves;
  // A temporal dodge needs it. A motion key is a fraction of a frame.
  const double *frame;
} sinew_dodge_input;

// Points to write, laid out as `sinew_points`. Bytes between points are left alone. It must not overlap an input.
typedef struct sinew_points_out {
  void *data;
  size_t count;
  size_t stride;
  uint32_t precision;
} sinew_points_out;

typedef struct sinew_geometry_info {
  size_t point_count;
  size_t primitive_count;
  // 0 for curves.
  size_t index_count;
  size_t attribute_count;
  // `SINEW_POLYGONS`, `SINEW_CURVES` or `SINEW_TETS`.
  uint32_t primitive;
} sinew_geometry_info;

typedef struct sinew_guide_deform_info {
  size_t point_count;
  // 0 for a mesh or tetrahedra.
  size_t curve_count;
} sinew_guide_deform_info;

typedef struct sinew_layer_info {
  // Of the input geometry.
  size_t point_count;
  size_t node_count;
  size_t tet_count;
  size_t attachment_count;
  // That Sinew picked for the last step.
  size_t substeps;
  // As given or as Sinew picked it, in scene units.
  double element_size;
} sinew_layer_info;

// One parameter. The strings last as long as the library is loaded.
typedef struct sinew_param_info {
  const char *name;
  const char *help;
  // The heading that it stands under in a user interface. A section's parameters follow each other.
  const char *section;
  // Empty if it has none.
  const char *unit;
  // The default of a text or a choice, else empty.
  const char *default_text;
  // The words of a choice with a space between them, else empty.
  const char *choices;
  // Only a vector uses all three.
  double default_value[3];
  double min;
  double max;
  // From `SINEW_NUMBER` to `SINEW_CHOICE`.
  uint32_t value_type;
  // Whether an attribute of the same name, or a value per part, can override it.
  bool paintable;
  // Whether `sinew_layer_set` can change it.
  bool animatable;
} sinew_param_info;

typedef struct sinew_timeline_info {
  // Where the simulation is, or NaN if that frame has been forgotten.
  double frame;
  size_t cached_frames;
  size_t cached_bytes;
} sinew_timeline_info;

#define SINEW_OK 0

// A null pointer, a handle of the wrong kind, a bad index or count, or a value out of range.
#define SINEW_INVALID_ARGUMENT 1

#define SINEW_UNKNOWN_PARAMETER 2

// The job is past a stated limit.
#define SINEW_LIMIT_EXCEEDED 3

#define SINEW_CANCELLED 4

// A step did not stay finite, and was undone.
#define SINEW_DIVERGED 5

// A fault in Sinew. The object that the call was on refuses all further calls but its `_free`.
#define SINEW_INTERNAL_ERROR 6

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Sets an attribute of `count` values, each of `width` numbers.
sinew_status sinew_geometry_set_numbers(struct sinew_geometry *geometry,
                                        uint32_t domain,
                                        const char *name,
                                        const double *values,
                                        size_t count,
                                        size_t width);

// Sets an attribute of `count` texts, each given by its index in `labels`.
sinew_status sinew_geometry_set_text(struct sinew_geometry *geometry,
                                     uint32_t domain,
                                     const char *name,
                                     const char *const *labels,
                                     size_t label_count,
                                     const int32_t *indices,
                                     size_t count);

// Describes an attribute, counting from 0.
sinew_status sinew_attribute_get_info(const struct sinew_geometry *geometry,
                                      size_t index,
                                      struct sinew_attribute_info *out);

// Writes an attribute's name and then, for text, its labels, each ended by a NUL. `size` gets their length in bytes.
// With a null `buffer`, it writes the length alone.
sinew_status sinew_attribute_get_names(const struct sinew_geometry *geometry,
                                       size_t index,
                                       char *buffer,
                                       size_t capacity,
                                       size_t *size);

// Writes an attribute's `count` numbers: `width` for each element or, for text, the index of its label.
sinew_status sinew_attribute_get_values(const struct sinew_geometry *geometry, size_t index, double *out, size_t count);

// Makes a context from parameters of the kind "context", and starts its threads.
sinew_status sinew_context_new(const struct sinew_params *params, struct sinew_context **out);

// Copies the callbacks, or with null removes them. They must stay valid while objects of the context are in use.
sinew_status sinew_context_set_callbacks(struct sinew_context *context, const struct sinew_callbacks *callbacks);

// Its threads are joined once it and all objects made in it are freed.
sinew_status sinew_context_free(struct sinew_context *context);

// Makes a dodge for curves like `hair`, with parameters of the kind "dodge". `skin` may be null.
sinew_status sinew_dodge_new(const struct sinew_context *context,
                             const struct sinew_geometry *hair,
                             const struct sinew_collider *collider,
                             const struct sinew_collider *skin,
                             const struct sinew_params *params,
                             struct sinew_dodge **out);

// Changes the animatable parameters that are set in `params`. The history stays.
sinew_status sinew_dodge_set(struct sinew_dodge *dodge, const struct sinew_params *params);

// Writes the points bent out of the collider. Any number of threads may call it at once.
//
// These may be null: `outcomes`, which gets one of the three for each curve of the call, and `uncleared`, which gets
// the number that found no way out.
sinew_status sinew_dodge_apply(struct sinew_dodge *dodge,
                               const struct sinew_dodge_input *input,
                               const struct sinew_points_out *out,
                               uint8_t *outcomes,
                               size_t *uncleared);

// Writes the history of a temporal dodge to `buffer`, and its length to `size`. With a null `buffer`, it writes the
// length alone.
sinew_status sinew_dodge_save(const struct sinew_dodge *dodge, uint8_t *buffer, size_t capacity, size_t *size);

// Replaces the history with one saved from a dodge of the same curves.
sinew_status sinew_dodge_restore(struct sinew_dodge *dodge, const uint8_t *bytes, size_t size);

// Drops the history, so that the next frame starts from no bends.
sinew_status sinew_dodge_forget(struct sinew_dodge *dodge);

// With `debug_output`, makes a geometry of the last call: "deflections", "collision" or "repulsion".
sinew_status sinew_dodge_new_geometry(const struct sinew_dodge *dodge, const char *name, struct sinew_geometry **out);

sinew_status sinew_dodge_free(struct sinew_dodge *dodge);

// Makes polygons. `counts` has the number of corners of each, and `indices` their points.
sinew_status sinew_geometry_new_mesh(const struct sinew_points *points,
                                     const int32_t *counts,
                                     size_t face_count,
                                     const int32_t *indices,
                                     size_t index_count,
                                     uint32_t winding,
                                     struct sinew_geometry **out);

// Makes polylines, root first. `counts` has the number of points of each.
sinew_status sinew_geometry_new_curves(const struct sinew_points *points,
                                       const int32_t *counts,
                                       size_t curve_count,
                                       struct sinew_geometry **out);

// Makes tetrahedra of four indices each, in either orientation.
sinew_status sinew_geometry_new_tets(const struct sinew_points *points,
                                     const int32_t *indices,
                                     size_t index_count,
                                     struct sinew_geometry **out);

sinew_status sinew_geometry_get_info(const struct sinew_geometry *geometry, struct sinew_geometry_info *out);

sinew_status sinew_geometry_get_points(const struct sinew_geometry *geometry, const struct sinew_points_out *out);

sinew_status sinew_geometry_get_indices(const struct sinew_geometry *geometry, int32_t *out, size_t index_count);

// Writes the number of corners or points of each primitive.
sinew_status sinew_geometry_get_counts(const struct sinew_geometry *geometry, int32_t *out, size_t primitive_count);

sinew_status sinew_geometry_free(struct sinew_geometry *geometry);

// Makes an animated surface from a mesh in its rest pose, and parameters of the kind "collider".
// With a `tpose` attribute, that is the rest pose and the points are the first pose of the shot.
sinew_status sinew_collider_new(const struct sinew_context *context,
                                const struct sinew_geometry *mesh,
                                const struct sinew_params *params,
                                struct sinew_collider **out);

// Says where its points will be at the end of the next step, and for the next dodge.
sinew_status sinew_collider_move(struct sinew_collider *collider, const struct sinew_points *points);

sinew_status sinew_collider_free(struct sinew_collider *collider);

// Captures `hair`, which may be any geometry, with parameters of the kind "guide_deform". All three geometries are in
// the rest pose. `guides` may be null.
sinew_status sinew_guide_deform_new(const struct sinew_context *context,
                                    const struct sinew_geometry *hair,
                                    const struct sinew_geometry *skin,
                                    const struct sinew_geometry *guides,
                                    const struct sinew_params *params,
                                    struct sinew_guide_deform **out);

// Writes the hair's points for this pose. `guides` may be null if the capture does not go by them. Any number of
// threads may call it at once.
sinew_status sinew_guide_deform_apply(const struct sinew_guide_deform *deform,
                                      const struct sinew_points *skin,
                                      const struct sinew_points *guides,
                                      const struct sinew_points_out *out);

// Counts what some curves, or the whole geometry, hold.
sinew_status sinew_guide_deform_get_info(const struct sinew_guide_deform *deform,
                                         const struct sinew_range *curves,
                                         struct sinew_guide_deform_info *out);

// Writes the names of the attributes that a pose transforms, as `sinew_layer_get_report` writes its lines.
sinew_status sinew_guide_deform_get_transformed(const struct sinew_guide_deform *deform,
                                                char *buffer,
                                                size_t capacity,
                                                size_t *size);

// Writes what Sinew found while it captured, as `sinew_layer_get_report` does.
sinew_status sinew_guide_deform_get_report(const struct sinew_guide_deform *deform,
                                           char *buffer,
                                           size_t capacity,
                                           size_t *size);

// Writes a list to `out`, and its length to `count`. With a null `out`, it writes the length alone. The lists are
// "uncaptured", the hairs or else the points that no guide reaches; and "reversed" and "reversed_guides", the curves
// whose last point is the root.
sinew_status sinew_guide_deform_get_list(const struct sinew_guide_deform *deform,
                                         const char *name,
                                         int32_t *out,
                                         size_t capacity,
                                         size_t *count);

// Sets the attributes `guides`, `weights`, `skin_weight` and, per point, `guide_u` on the geometry that was captured.
sinew_status sinew_guide_deform_add_weights(const struct sinew_guide_deform *deform, struct sinew_geometry *hair);

// Writes the whole capture to `buffer`, and its length to `size`. With a null `buffer`, it writes the length alone.
sinew_status sinew_guide_deform_save(const struct sinew_guide_deform *deform,
                                     uint8_t *buffer,
                                     size_t capacity,
                                     size_t *size);

// Makes a capture from saved bytes. It deforms, whatever mode it was made in.
sinew_status sinew_guide_deform_load(const struct sinew_context *context,
                                     const uint8_t *bytes,
                                     size_t size,
                                     struct sinew_guide_deform **out);

sinew_status sinew_guide_deform_free(struct sinew_guide_deform *deform);

// Takes in one pose, such as a motion key, as `sinew_guide_deform_apply` does. Any number of threads may then read
// it at once.
sinew_status sinew_guide_pose_new(const struct sinew_guide_deform *deform,
                                  const struct sinew_points *skin,
                                  const struct sinew_points *guides,
                                  struct sinew_guide_pose **out);

// Writes the points of some curves, or of the whole geometry.
sinew_status sinew_guide_pose_get_points(const struct sinew_guide_pose *pose,
                                         const struct sinew_range *curves,
                                         const struct sinew_points_out *out);

// Writes one of the attributes to transform to `out`, which has room for `capacity` numbers. `count` gets how many
// values there are, and `width` the numbers in each. With a null `out`, it writes those two alone.
sinew_status sinew_guide_pose_get_attribute(const struct sinew_guide_pose *pose,
                                            const char *name,
                                            const struct sinew_range *curves,
                                            double *out,
                                            size_t capacity,
                                            size_t *count,
                                            size_t *width);

sinew_status sinew_guide_pose_free(struct sinew_guide_pose *pose);

// Makes the layer that `params` are for: "muscle", "tissue", "skin", "cloth" or "soft_body".
// `on` holds the surfaces that it is attached to, which may be those of other layers.
sinew_status sinew_layer_new(const struct sinew_context *context,
                             const struct sinew_geometry *geometry,
                             const struct sinew_collider *const *on,
                             size_t on_count,
                             const struct sinew_params *params,
                             struct sinew_layer **out);

// Changes the animatable parameters that are set in `params`. The next step ends on the new values.
sinew_status sinew_layer_set(struct sinew_layer *layer, const struct sinew_params *params);

sinew_status sinew_layer_get_info(const struct sinew_layer *layer, struct sinew_layer_info *out);

// Writes the input geometry's points, deformed, in input order.
sinew_status sinew_layer_get_points(const struct sinew_layer *layer, const struct sinew_points_out *out);

// Makes a geometry of the layer as it is now. `name` is "solid", "surface", "enclosure", "strain" or "attachments";
// for muscle also "fibres", "ends" or "flex_lines"; for tissue also "tissue_solid", "core_solid" or "core_surface".
sinew_status sinew_layer_new_geometry(const struct sinew_layer *layer, const char *name, struct sinew_geometry **out);

// Writes what Sinew found while it made the layer and its simulation, as lines of text ended by a NUL. `size` gets
// their length in bytes. With a null `buffer`, it writes the length alone.
sinew_status sinew_layer_get_report(const struct sinew_layer *layer, char *buffer, size_t capacity, size_t *size);

// Likewise writes the lines of the report that may need the user's attention.
sinew_status sinew_layer_get_warnings(const struct sinew_layer *layer, char *buffer, size_t capacity, size_t *size);

// Makes a handle to its surface, which moves with each step: for `on`, or as the collider or skin of a dodge.
sinew_status sinew_layer_new_surface(const struct sinew_layer *layer, struct sinew_collider **out);

sinew_status sinew_layer_free(struct sinew_layer *layer);

// Binds any geometry to a layer. It lies where the layer is modelled, or has a `tpose` attribute that does.
sinew_status sinew_rider_new(const struct sinew_layer *layer,
                             const struct sinew_geometry *geometry,
                             struct sinew_rider **out);

// Writes its points as the layer has moved them.
sinew_status sinew_rider_get_points(const struct sinew_rider *rider, const struct sinew_points_out *out);

sinew_status sinew_rider_free(struct sinew_rider *rider);

// Makes default values for a kind of object, such as "muscle" or "dodge".
sinew_status sinew_params_new(const char *kind, struct sinew_params **out);

// Sets a number, an integer or a toggle, in place of any values per part.
sinew_status sinew_params_set(struct sinew_params *params, const char *name, double value);

// `value` points to three numbers.
sinew_status sinew_params_set_vector(struct sinew_params *params, const char *name, const double *value);

// Sets a paintable parameter for the part with this `muscle_id` or `name`.
sinew_status sinew_params_set_for_part(struct sinew_params *params, const char *name, const char *part, double value);

// Sets a list of names, in which `*` stands for any text and `?` for any character. It is for one part or, with a
// null `part`, for the whole object in place of any lists per part.
sinew_status sinew_params_set_names(struct sinew_params *params,
                                    const char *name,
                                    const char *part,
                                    const char *const *names,
                                    size_t count);

// Sets a text, a choice by its word, or a list of one name.
sinew_status sinew_params_set_text(struct sinew_params *params, const char *name, const char *value);

// Sets a geometry, as it is now.
sinew_status sinew_params_set_geometry(struct sinew_params *params,
                                       const char *name,
                                       const struct sinew_geometry *geometry);

sinew_status sinew_params_free(struct sinew_params *params);

// The name of a kind of object that has parameters, counting from 0, or null past the last.
const char *sinew_kind_name(size_t index);

sinew_status sinew_param_count(const char *kind, size_t *out);

// Describes a parameter. Default lengths are given for a scene whose unit is `meters_per_unit`.
sinew_status sinew_param_describe(const char *kind, size_t index, double meters_per_unit, struct sinew_param_info *out);

// Makes a simulation of layers in any order, with parameters of the kind "simulation".
// `colliders` keep the layers out. Surfaces that layers are attached to need not be among them.
// Layers whose geometry or supports have a `tpose` attribute are pre-rolled from it.
sinew_status sinew_simulation_new(const struct sinew_context *context,
                                  const struct sinew_layer *const *layers,
                                  size_t layer_count,
                                  const struct sinew_collider *const *colliders,
                                  size_t collider_count,
                                  const struct sinew_params *params,
                                  struct sinew_simulation **out);

// Advances all layers, while colliders go to where they were last moved.
sinew_status sinew_simulation_step(struct sinew_simulation *simulation, double seconds);

// Takes supports and colliders to where they were last moved, and lets the layers come to rest there without inertia.
sinew_status sinew_simulation_settle(struct sinew_simulation *simulation);

// Writes the state to `buffer`, and its length to `size`. With a null `buffer`, it writes the length alone.
sinew_status sinew_simulation_save(const struct sinew_simulation *simulation,
                                   uint8_t *buffer,
                                   size_t capacity,
                                   size_t *size);

// Returns to a state saved from this simulation, or from one made of the same input.
sinew_status sinew_simulation_restore(struct sinew_simulation *simulation, const uint8_t *bytes, size_t size);

sinew_status sinew_simulation_free(struct sinew_simulation *simulation);

// The message of this thread's last failed call, in UTF-8. It is valid until this thread's next failed call.
const char *sinew_last_error(void);

// The library's version, as "major.minor.patch".
const char *sinew_version(void);

// Takes the simulation as it is now for the start frame, with parameters of the kind "timeline". From then on, step
// and restore it through the timeline alone.
sinew_status sinew_timeline_new(const struct sinew_simulation *simulation,
                                const struct sinew_params *params,
                                struct sinew_timeline **out);

// Goes to the latest known state up to `frame`, with its colliders and parameters. `next` gets the frame to step to
// on the way, or NaN if it is there. Frames before the start are the start.
sinew_status sinew_timeline_seek(struct sinew_timeline *timeline, double frame, double *next);

// Steps to a later frame, once colliders and parameters are set for it. That is `next`, or any frame past it for a
// host that cannot evaluate those between. Such a result lasts until a frame that it skipped is stepped to.
sinew_status sinew_timeline_step(struct sinew_timeline *timeline, double frame);

// Drops the states from `frame` on, but for the start. Call it when the animation has changed.
sinew_status sinew_timeline_forget(struct sinew_timeline *timeline, double frame);

// Takes what `sinew_simulation_save` wrote at a whole frame, such as from a host's cache, and drops later states.
sinew_status sinew_timeline_restore(struct sinew_timeline *timeline, double frame, const uint8_t *bytes, size_t size);

sinew_status sinew_timeline_get_info(const struct sinew_timeline *timeline, struct sinew_timeline_info *out);

sinew_status sinew_timeline_free(struct sinew_timeline *timeline);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SINEW_H */
