// The points of the moving inputs at any time in the shutter, in the object space of the hair.
#pragma once

#include <pxr/base/gf/matrix4d.h>

#include "scene.hpp"

namespace sinew::hydra {

// Of one prim.
class Motion {
public:
  Motion(const Prim &prim, const Prim &hair);

  // From the prim's space to the hair's.
  GfMatrix4d matrix(Time offset) const;
  VtVec3fArray points(Time offset) const;
  void add_sources(std::vector<HdSampledDataSourceHandle> &all) const;

private:
  SdfPath path_;
  HdSampledDataSourceHandle points_, matrix_, hair_matrix_;
};

// Shares the points if the matrix changes nothing.
VtVec3fArray transformed(const VtVec3fArray &points, const GfMatrix4d &matrix);

// Of several prims, one after another.
VtVec3fArray joined_points(const std::vector<Motion> &prims, Time offset);

// An input that is not given has no prims, and nor has hair that is deformed.
struct Motions {
  std::vector<Motion> hair, skin, guides, colliders;

  // The ends of the shutter and the inputs' samples between them, or nothing if no input moves.
  std::vector<Time> sample_times(Time start, Time end) const;
};

} // namespace sinew::hydra
