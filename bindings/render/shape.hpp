// Curves and meshes as renderers hand them over, and the conversions that all of them need.
#pragma once

#include <sinew.hpp>

namespace sinew::render {

inline void require(bool condition, const std::string &message) {
  if (!condition)
    throw Error(SINEW_INVALID_ARGUMENT, message);
}

template <class T> const T *pointer(const std::optional<T> &value) { return value ? &*value : nullptr; }

// x, y and z in turn.
using Points = std::vector<float>;

// Curves, or with `indices` counter-clockwise polygons.
struct Shape {
  Indices counts, indices;
  std::vector<Attribute> attributes;
  // One for each of the groom's times, or one for all.
  std::vector<Points> keys;

  sinew_points at(size_t key) const { return view(keys.at(keys.size() == 1 ? 0 : key)); }
};

Geometry geometry(const Shape &shape, const sinew_points &points);

size_t sum(const Indices &counts);
bool faces_fit(const Shape &mesh, size_t point_count);
void reverse_faces(Shape &mesh);
// `first_point` is where the points of `mesh` start among those of `joined`.
void append_faces(Shape &joined, const Shape &mesh, size_t first_point);

// Varying data has a value for each end of a segment, and a cubic curve has more points than that.
struct SegmentEnds {
  std::vector<size_t> point_of_end, end_of_point;

  // `basis` is "linear", "bezier" or the name of a spline. `name` is for messages.
  SegmentEnds(const std::string &name, const Indices &counts, const std::string &basis, bool is_pinned);
};

std::vector<double> picked(const std::vector<double> &values, size_t width, const std::vector<size_t> &indices);
Attribute text_attribute(const std::string &name, uint32_t domain, const std::vector<std::string> &texts);

} // namespace sinew::render
