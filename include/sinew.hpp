// Sinew for C++17: handles that free themselves, and errors as exceptions. The calls are those of sinew.h.
//
// Catch `std::exception` before control returns to a host that is written in C.

#ifndef SINEW_HPP
#define SINEW_HPP

#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "sinew.h"

namespace sinew {

// A failed call, which has changed nothing.
struct Error : std::runtime_error {
  Error(sinew_status code, const std::string &message) : std::runtime_error(message), status(code) {}
  sinew_status status;
};

inline void check(sinew_status status) {
  if (status != SINEW_OK) throw Error(status, sinew_last_error());
}

// Two plug-ins in one host share the library that was loaded first. Call this as a plug-in loads.
inline void check_version() {
  if (std::string(sinew_version()) != SINEW_VERSION) {
    throw Error(SINEW_INVALID_ARGUMENT, std::string("the plug-in needs Sinew " SINEW_VERSION ", but ") +
                                            sinew_version() + " is loaded; install both from one release");
  }
}

using Bytes = std::vector<uint8_t>;
using Indices = std::vector<int32_t>;

// `stride` is in bytes, and 0 for packed points.
template <class T> sinew_points view(const T *data, size_t count, size_t stride = 0) {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>);
  return {data, count, stride, std::is_same_v<T, float> ? uint32_t{SINEW_F32} : uint32_t{SINEW_F64}};
}

template <class T> sinew_points_out view_out(T *data, size_t count, size_t stride = 0) {
  return {data, count, stride, view(data, count).precision};
}

// Of x, y and z in turn.
template <class T> sinew_points view(const std::vector<T> &values) { return view(values.data(), values.size() / 3); }
template <class T> sinew_points_out view_out(std::vector<T> &values) {
  return view_out(values.data(), values.size() / 3);
}

namespace detail {

// Copies share one object.
template <class T, sinew_status (*Free)(T *)> class Handle {
public:
  T *get() const { return handle_.get(); }

protected:
  template <class Make, class... Arguments> explicit Handle(Make make, Arguments... arguments) {
    T *made = nullptr;
    check(make(arguments..., &made));
    handle_.reset(made, Free);
  }

private:
  std::shared_ptr<T> handle_;
};

// Of a function whose last arguments are a buffer, its capacity and the size.
template <class Buffer, class Write, class... Arguments> Buffer written(Write write, Arguments... arguments) {
  size_t size = 0;
  check(write(arguments..., nullptr, 0, &size));
  Buffer buffer(size, 0);
  check(write(arguments..., buffer.data(), size, &size));
  return buffer;
}

inline std::vector<std::string> split(const std::string &text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

inline std::vector<std::string> lines(const std::string &ended_by_nul) { return split(ended_by_nul.c_str(), '\n'); }

inline std::vector<const char *> pointers(const std::vector<std::string> &texts) {
  std::vector<const char *> all;
  for (const auto &text : texts) all.push_back(text.c_str());
  return all;
}

template <class Object> auto handles(const std::vector<Object> &objects) {
  std::vector<const std::remove_pointer_t<decltype(objects[0].get())> *> all;
  for (const auto &object : objects) all.push_back(object.get());
  return all;
}

template <class Object> auto get(const Object *object) { return object ? object->get() : nullptr; }

} // namespace detail

// The rows of a kind's table, to build a user interface from.
inline std::vector<sinew_param_info> parameters(const char *kind, double meters_per_unit = 1) {
  size_t count = 0;
  check(sinew_param_count(kind, &count));
  std::vector<sinew_param_info> all(count);
  for (size_t at = 0; at < count; at++) check(sinew_param_describe(kind, at, meters_per_unit, &all[at]));
  return all;
}

inline std::vector<std::string> choices(const sinew_param_info &param) { return detail::split(param.choices, ' '); }

struct Attribute {
  std::string name;
  sinew_attribute_info info;
  // For text, `values` are indices into `labels`.
  std::vector<double> values;
  std::vector<std::string> labels;
};

class Geometry : public detail::Handle<sinew_geometry, sinew_geometry_free> {
  using Handle::Handle;
  friend class Layer;
  friend class Dodge;

public:
  static Geometry mesh(const sinew_points &points, const Indices &counts, const Indices &indices,
                       uint32_t winding = SINEW_COUNTER_CLOCKWISE) {
    return Geometry(sinew_geometry_new_mesh, &points, counts.data(), counts.size(), indices.data(), indices.size(),
                    winding);
  }
  static Geometry curves(const sinew_points &points, const Indices &counts) {
    return Geometry(sinew_geometry_new_curves, &points, counts.data(), counts.size());
  }
  static Geometry tets(const sinew_points &points, const Indices &indices) {
    return Geometry(sinew_geometry_new_tets, &points, indices.data(), indices.size());
  }

  void set_numbers(uint32_t domain, const char *name, const std::vector<double> &values, size_t width = 1) {
    check(sinew_geometry_set_numbers(get(), domain, name, values.data(), width ? values.size() / width : 0, width));
  }
  void set_text(uint32_t domain, const char *name, const std::vector<std::string> &labels, const Indices &indices) {
    check(sinew_geometry_set_text(get(), domain, name, detail::pointers(labels).data(), labels.size(), indices.data(),
                                  indices.size()));
  }

  sinew_geometry_info info() const {
    sinew_geometry_info found;
    check(sinew_geometry_get_info(get(), &found));
    return found;
  }
  void points(const sinew_points_out &out) const { check(sinew_geometry_get_points(get(), &out)); }
  Indices counts() const { return listed(sinew_geometry_get_counts, info().primitive_count); }
  Indices indices() const { return listed(sinew_geometry_get_indices, info().index_count); }

  std::vector<Attribute> attributes() const {
    const sinew_geometry_info sizes = info();
    std::vector<Attribute> all(sizes.attribute_count);
    for (size_t at = 0; at < all.size(); at++) {
      auto &[name, about, values, labels] = all[at];
      check(sinew_attribute_get_info(get(), at, &about));
      labels = detail::split(detail::written<std::string>(sinew_attribute_get_names, get(), at), '\0');
      name = labels.front();
      labels.erase(labels.begin());
      const size_t count = about.domain == SINEW_PER_POINT ? sizes.point_count : sizes.primitive_count;
      values.resize(count * (about.width ? about.width : 1));
      check(sinew_attribute_get_values(get(), at, values.data(), values.size()));
    }
    return all;
  }

private:
  Indices listed(sinew_status (*write)(const sinew_geometry *, int32_t *, size_t), size_t count) const {
    Indices all(count);
    check(write(get(), all.data(), count));
    return all;
  }
};

class Params : public detail::Handle<sinew_params, sinew_params_free> {
public:
  explicit Params(const char *kind) : Handle(sinew_params_new, kind) {}
  Params &set(const char *name, double value) { return with(sinew_params_set(get(), name, value)); }
  Params &set_vector(const char *name, double x, double y, double z) {
    const double value[] = {x, y, z};
    return with(sinew_params_set_vector(get(), name, value));
  }
  Params &set_for_part(const char *name, const char *part, double value) {
    return with(sinew_params_set_for_part(get(), name, part, value));
  }
  Params &set_text(const char *name, const std::string &value) {
    return with(sinew_params_set_text(get(), name, value.c_str()));
  }
  Params &set_names(const char *name, const std::vector<std::string> &names, const char *part = nullptr) {
    return with(sinew_params_set_names(get(), name, part, detail::pointers(names).data(), names.size()));
  }
  Params &set_geometry(const char *name, const Geometry &geometry) {
    return with(sinew_params_set_geometry(get(), name, geometry.get()));
  }

private:
  Params &with(sinew_status status) {
    check(status);
    return *this;
  }
};

class Context : public detail::Handle<sinew_context, sinew_context_free> {
public:
  explicit Context(const Params &params = Params("context")) : Handle(sinew_context_new, params.get()) {}
  void set_callbacks(const sinew_callbacks *callbacks) { check(sinew_context_set_callbacks(get(), callbacks)); }
};

class Collider : public detail::Handle<sinew_collider, sinew_collider_free> {
  using Handle::Handle;
  friend class Layer;

public:
  Collider(const Context &context, const Geometry &mesh, const Params &params = Params("collider"))
      : Handle(sinew_collider_new, context.get(), mesh.get(), params.get()) {}
  void move(const sinew_points &points) { check(sinew_collider_move(get(), &points)); }
};

class Layer : public detail::Handle<sinew_layer, sinew_layer_free> {
public:
  Layer(const Context &context, const Geometry &geometry, const std::vector<Collider> &on, const Params &params)
      : Handle(sinew_layer_new, context.get(), geometry.get(), detail::handles(on).data(), on.size(), params.get()) {}
  void set(const Params &params) { check(sinew_layer_set(get(), params.get())); }
  void points(const sinew_points_out &out) const { check(sinew_layer_get_points(get(), &out)); }
  Geometry geometry(const char *name) const { return Geometry(sinew_layer_new_geometry, get(), name); }
  Collider surface() const { return Collider(sinew_layer_new_surface, get()); }
  std::vector<std::string> report() const {
    return detail::lines(detail::written<std::string>(sinew_layer_get_report, get()));
  }
  std::vector<std::string> warnings() const {
    return detail::lines(detail::written<std::string>(sinew_layer_get_warnings, get()));
  }
  sinew_layer_info info() const {
    sinew_layer_info found;
    check(sinew_layer_get_info(get(), &found));
    return found;
  }
};

class Rider : public detail::Handle<sinew_rider, sinew_rider_free> {
public:
  Rider(const Layer &layer, const Geometry &geometry) : Handle(sinew_rider_new, layer.get(), geometry.get()) {}
  void points(const sinew_points_out &out) const { check(sinew_rider_get_points(get(), &out)); }
};

class Simulation : public detail::Handle<sinew_simulation, sinew_simulation_free> {
public:
  Simulation(const Context &context, const std::vector<Layer> &layers, const std::vector<Collider> &colliders = {},
             const Params &params = Params("simulation"))
      : Handle(sinew_simulation_new, context.get(), detail::handles(layers).data(), layers.size(),
               detail::handles(colliders).data(), colliders.size(), params.get()) {}
  void step(double seconds) { check(sinew_simulation_step(get(), seconds)); }
  void settle() { check(sinew_simulation_settle(get())); }
  Bytes save() const { return detail::written<Bytes>(sinew_simulation_save, get()); }
  void restore(const Bytes &state) { check(sinew_simulation_restore(get(), state.data(), state.size())); }
};

class Timeline : public detail::Handle<sinew_timeline, sinew_timeline_free> {
public:
  explicit Timeline(const Simulation &simulation, const Params &params = Params("timeline"))
      : Handle(sinew_timeline_new, simulation.get(), params.get()) {}

  // The frame to step to next on the way to `frame`, or nothing if it is there.
  std::optional<double> seek(double frame) {
    double next;
    check(sinew_timeline_seek(get(), frame, &next));
    return std::isnan(next) ? std::nullopt : std::optional(next);
  }
  void step(double frame) { check(sinew_timeline_step(get(), frame)); }
  // `pose` moves the colliders and sets the parameters for each frame on the way.
  void go_to(double frame, const std::function<void(double)> &pose) {
    while (const auto next = seek(frame)) {
      pose(*next);
      step(*next);
    }
  }
  void forget(double frame) { check(sinew_timeline_forget(get(), frame)); }
  void restore(double frame, const Bytes &state) {
    check(sinew_timeline_restore(get(), frame, state.data(), state.size()));
  }
  sinew_timeline_info info() const {
    sinew_timeline_info found;
    check(sinew_timeline_get_info(get(), &found));
    return found;
  }
};

class GuideDeform : public detail::Handle<sinew_guide_deform, sinew_guide_deform_free> {
public:
  GuideDeform(const Context &context, const Geometry &hair, const Geometry &skin, const Geometry *guides = nullptr,
              const Params &params = Params("guide_deform"))
      : Handle(sinew_guide_deform_new, context.get(), hair.get(), skin.get(), detail::get(guides), params.get()) {}
  GuideDeform(const Context &context, const Bytes &saved)
      : Handle(sinew_guide_deform_load, context.get(), saved.data(), saved.size()) {}

  void apply(const sinew_points &skin, const sinew_points *guides, const sinew_points_out &out) const {
    check(sinew_guide_deform_apply(get(), &skin, guides, &out));
  }
  void add_weights(Geometry &hair) const { check(sinew_guide_deform_add_weights(get(), hair.get())); }
  Bytes save() const { return detail::written<Bytes>(sinew_guide_deform_save, get()); }
  Indices list(const char *name) const { return detail::written<Indices>(sinew_guide_deform_get_list, get(), name); }
  std::vector<std::string> report() const {
    return detail::lines(detail::written<std::string>(sinew_guide_deform_get_report, get()));
  }
  std::vector<std::string> transformed() const {
    return detail::lines(detail::written<std::string>(sinew_guide_deform_get_transformed, get()));
  }
  sinew_guide_deform_info info(const sinew_range *curves = nullptr) const {
    sinew_guide_deform_info found;
    check(sinew_guide_deform_get_info(get(), curves, &found));
    return found;
  }
};

class GuidePose : public detail::Handle<sinew_guide_pose, sinew_guide_pose_free> {
public:
  GuidePose(const GuideDeform &deform, const sinew_points &skin, const sinew_points *guides = nullptr)
      : Handle(sinew_guide_pose_new, deform.get(), &skin, guides) {}
  void points(const sinew_points_out &out, const sinew_range *curves = nullptr) const {
    check(sinew_guide_pose_get_points(get(), curves, &out));
  }
  std::vector<double> attribute(const char *name, const sinew_range *curves = nullptr) const {
    size_t count, width;
    check(sinew_guide_pose_get_attribute(get(), name, curves, nullptr, 0, &count, &width));
    std::vector<double> values(count * width);
    check(sinew_guide_pose_get_attribute(get(), name, curves, values.data(), values.size(), &count, &width));
    return values;
  }
};

class Dodge : public detail::Handle<sinew_dodge, sinew_dodge_free> {
public:
  Dodge(const Context &context, const Geometry &hair, const Collider &collider, const Collider *skin = nullptr,
        const Params &params = Params("dodge"))
      : Handle(sinew_dodge_new, context.get(), hair.get(), collider.get(), detail::get(skin), params.get()) {}

  void set(const Params &params) { check(sinew_dodge_set(get(), params.get())); }
  // Returns how many curves found no way out.
  size_t apply(const sinew_dodge_input &input, const sinew_points_out &out, uint8_t *outcomes = nullptr) {
    size_t uncleared = 0;
    check(sinew_dodge_apply(get(), &input, &out, outcomes, &uncleared));
    return uncleared;
  }
  Bytes save() const { return detail::written<Bytes>(sinew_dodge_save, get()); }
  void restore(const Bytes &history) { check(sinew_dodge_restore(get(), history.data(), history.size())); }
  void forget() { check(sinew_dodge_forget(get())); }
  Geometry geometry(const char *name) const { return Geometry(sinew_dodge_new_geometry, get(), name); }
};

} // namespace sinew

#endif
