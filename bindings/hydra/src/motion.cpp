#include "motion.hpp"

#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hd/xformSchema.h>

#include <set>

#include "primvars.hpp"

namespace sinew::hydra {
namespace {

GfMatrix4d matrix_at(const HdSampledDataSourceHandle &source, Time offset) {
  return source ? source->GetValue(offset).GetWithDefault(GfMatrix4d(1)) : GfMatrix4d(1);
}

} // namespace

Motion::Motion(const Prim &prim, const Prim &hair)
    : path_(prim.path), points_(prim.primvars().GetPrimvar(HdTokens->points).GetPrimvarValue()),
      matrix_(HdXformSchema::GetFromParent(prim.data).GetMatrix()),
      hair_matrix_(HdXformSchema::GetFromParent(hair.data).GetMatrix()) {
  require(bool(points_), quoted(path_) + " has no points");
}

GfMatrix4d Motion::matrix(Time offset) const {
  const GfMatrix4d own = matrix_at(matrix_, offset), hair = matrix_at(hair_matrix_, offset);
  if (own == hair)
    return GfMatrix4d(1);
  require(hair.GetDeterminant() != 0, "the transform of the hair has no inverse");
  return own * hair.GetInverse();
}

VtVec3fArray Motion::points(Time offset) const {
  return transformed(points_of(points_->GetValue(offset), path_), matrix(offset));
}

void Motion::add_sources(std::vector<HdSampledDataSourceHandle> &all) const {
  for (const auto &source : {points_, matrix_, hair_matrix_}) {
    if (source)
      all.push_back(source);
  }
}

VtVec3fArray transformed(const VtVec3fArray &points, const GfMatrix4d &matrix) {
  if (matrix == GfMatrix4d(1))
    return points;
  VtVec3fArray moved(points.size());
  GfVec3f *next = moved.data();
  for (const GfVec3f &point : points)
    *next++ = GfVec3f(matrix.TransformAffine(GfVec3d(point)));
  return moved;
}

VtVec3fArray joined_points(const std::vector<Motion> &prims, Time offset) {
  if (prims.size() == 1)
    return prims[0].points(offset);
  VtVec3fArray all;
  for (const Motion &prim : prims) {
    const VtVec3fArray more = prim.points(offset);
    all.resize(all.size() + more.size(),
               [&](GfVec3f *first, GfVec3f *) { std::uninitialized_copy(more.begin(), more.end(), first); });
  }
  return all;
}

std::vector<Time> Motions::sample_times(Time start, Time end) const {
  std::vector<HdSampledDataSourceHandle> sources;
  for (const auto *prims : {&hair, &skin, &guides, &colliders}) {
    for (const Motion &prim : *prims)
      prim.add_sources(sources);
  }
  std::vector<Time> times;
  if (!(start < end) ||
      !HdGetMergedContributingSampleTimesForInterval(sources.size(), sources.data(), start, end, &times)) {
    return {};
  }
  // Inputs also list the samples around the shutter. Hair does not move in a line from those, so the ends stand in.
  std::set<Time> within{start, end};
  for (const Time time : times) {
    if (time > start && time < end)
      within.insert(time);
  }
  return {within.begin(), within.end()};
}

} // namespace sinew::hydra
