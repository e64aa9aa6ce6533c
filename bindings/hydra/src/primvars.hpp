// Turns the values of primvars into plain numbers and texts, and back.
#pragma once

#include "scene.hpp"

namespace sinew::hydra {

struct Numbers {
  std::vector<double> values;
  // In one element of the array. A quaternion has its real part last.
  size_t width;
};

// These give nothing for a value of another type.
std::optional<Numbers> numbers_of(const VtValue &array);
std::optional<std::vector<std::string>> texts_of(const VtValue &value);

// Whether it is an array of three or four real numbers each, which a capture can transform.
bool can_turn(const VtValue &array);

// An array of the same type as `model`.
VtValue array_like(const VtValue &model, const std::vector<double> &values);

// `path` is for messages.
VtVec3fArray points_of(const VtValue &value, const SdfPath &path);

inline sinew_points view_of(const VtVec3fArray &points) {
  return view(reinterpret_cast<const float *>(points.cdata()), points.size());
}

} // namespace sinew::hydra
