// All that a capture and a dodge are made from. It shares Hydra's arrays, so it is cheap to read and to compare.
#pragma once

#include "motion.hpp"
#include "settings.hpp"

namespace sinew::hydra {

struct Primvar {
  TfToken name, interpolation;
  VtValue value;
  int element_size;
  // Else only the dodge reads it, or the capture is read from a file.
  bool is_captured;

  bool operator==(const Primvar &other) const;
};

// Curves or a mesh.
struct Input {
  SdfPath path;
  VtIntArray counts, indices;
  bool is_clockwise = false;
  // Of curves, as `render::SegmentEnds` takes them.
  std::string basis;
  bool is_pinned = false;
  // Only a rest pose has these. The matrix takes the points to the space of the hair.
  VtVec3fArray points;
  GfMatrix4d matrix{1};
  // Of what moves, where its faces must be held against it.
  size_t point_count = 0;
  std::vector<Primvar> primvars;

  // Leaves the primvars out.
  bool has_shape_of(const Input &other) const;
  bool operator==(const Input &other) const { return has_shape_of(other) && primvars == other.primvars; }
};

struct Recipe {
  Settings settings;
  double frame;
  render::Files files;
  Prim hair_prim;
  Input hair;
  std::optional<Input> rest_skin, skin, rest_guides, guides;
  std::vector<Input> colliders;
  Motions motions;

  // `host_frame` is NaN if the host tells none.
  Recipe(Scene &scene, const Prim &procedural, double host_frame);

  bool has_capture_of(const Recipe &other) const;
  bool has_rig_of(const Recipe &other) const;
};

} // namespace sinew::hydra
