#include "frame.hpp"

#include <pxr/base/work/withScopedParallelism.h>

#include <array>

#include "primvars.hpp"
#include "shapes.hpp"

namespace sinew::hydra {
namespace {

GfRange3d bounds_of(const VtVec3fArray &points) {
  // Eight points at a time fill whole vector registers, whichever axis a lane holds.
  constexpr size_t BLOCK = 8, LANES = 3 * BLOCK;
  std::array<float, LANES> low, high;
  low.fill(INFINITY);
  high.fill(-INFINITY);
  const size_t in_blocks = points.size() / BLOCK * BLOCK;
  const auto *numbers = static_cast<const float *>(view_of(points).data);
  for (size_t first = 0; first < 3 * in_blocks; first += LANES) {
    // Unrolled first, it would not be vectorised.
#pragma GCC unroll 1
    for (size_t lane = 0; lane < LANES; lane++) {
      const float number = numbers[first + lane];
      low[lane] = number < low[lane] ? number : low[lane];
      high[lane] = number > high[lane] ? number : high[lane];
    }
  }
  GfRange3d bounds;
  for (size_t lane = 0; in_blocks && lane < LANES; lane += 3) {
    bounds.UnionWith(GfRange3d(GfVec3f(&low[lane]), GfVec3f(&high[lane])));
  }
  for (size_t at = in_blocks; at < points.size(); at++)
    bounds.UnionWith(GfVec3d(points[at]));
  return bounds;
}

// Their values are not set.
VtVec3fArray blank_points(std::vector<VtVec3fArray> &spares, size_t count) {
  VtVec3fArray points;
  if (!spares.empty()) {
    points = std::move(spares.back());
    spares.pop_back();
  }
  // This keeps the memory only if the renderer has let go of it.
  points.clear();
  points.resize(count, [](GfVec3f *, GfVec3f *) {});
  return points;
}

std::optional<sinew_points> view_if_any(const VtVec3fArray &points) {
  return points.empty() ? std::nullopt : std::optional(view_of(points));
}

} // namespace

void report_failure(const SdfPath &procedural) noexcept {
  try {
    throw;
  } catch (const std::exception &error) {
    TF_WARN("[sinew] %s: %s", procedural.GetText(), error.what());
  } catch (...) {
    TF_WARN("[sinew] %s: an unknown failure", procedural.GetText());
  }
}

Setup::Setup(const Recipe &recipe, const Setup *same_capture)
    : context(same_capture ? same_capture->context : Context(recipe.settings.context.params())),
      groom(groom_of(recipe)), rig(context, groom, same_capture ? same_capture->rig.capture() : std::nullopt) {}

Frame::Frame(SdfPath procedural, Recipe recipe, const Frame *earlier)
    : procedural_(std::move(procedural)), recipe_(std::move(recipe)) {
  if (earlier && recipe_.has_rig_of(earlier->recipe_)) {
    setup_ = earlier->setup_;
  } else {
    const bool keeps_capture = earlier && recipe_.has_capture_of(earlier->recipe_);
    setup_ = std::make_shared<Setup>(recipe_, keeps_capture ? earlier->setup_.get() : nullptr);
  }
}

Frame::~Frame() {
  if (samples_.empty())
    return;
  const std::lock_guard lock(setup_->mutex);
  setup_->spare_points.clear();
  for (auto &[offset, sample] : samples_)
    setup_->spare_points.push_back(std::move(sample.points));
}

const Sample &Frame::sample(Time offset) {
  const std::lock_guard lock(setup_->mutex);
  const auto [entry, is_new] = samples_.try_emplace(offset);
  Sample &made = entry->second;
  if (!is_new)
    return made;
  try {
    evaluate(offset, made);
  } catch (...) {
    report_failure(procedural_);
    std::fill(made.points.begin(), made.points.end(), GfVec3f(0));
    made.has_failed = true;
  }
  return made;
}

void Frame::evaluate(Time offset, Sample &sample) {
  const Input &curves = recipe_.hair;
  sample.points = blank_points(setup_->spare_points, curves.points.empty() ? curves.point_count : curves.points.size());
  VtVec3fArray hair, skin, guides, colliders;
  // Skinning runs in parallel. While it waits, this thread must not take up a task that wants the same lock.
  WorkWithScopedParallelism(
      [&] {
        hair = joined_points(recipe_.motions.hair, offset);
        skin = joined_points(recipe_.motions.skin, offset);
        guides = joined_points(recipe_.motions.guides, offset);
        colliders = joined_points(recipe_.motions.colliders, offset);
      },
      /* dropPythonGIL = */ false);
  const render::Pose pose{view_if_any(hair), view_if_any(skin), view_if_any(guides), view_if_any(colliders),
                          recipe_.frame + offset};

  // For each sample, so that the order in which a renderer asks for them does not matter.
  if (recipe_.settings.files.is_temporal)
    setup_->rig.read_history(recipe_.files.history_in);
  const render::Outcome outcome =
      setup_->rig.evaluate(pose, view_out(sample.points.data()->data(), sample.points.size()));
  if (offset == 0)
    setup_->rig.write_history(recipe_.files.history_out);
  if (offset == 0 && outcome.uncleared) {
    TF_WARN("[sinew] %s: %zu curves found no way out of the colliders", procedural_.GetText(), outcome.uncleared);
  }

  sample.bounds = bounds_of(sample.points);
  for (const Attribute &attribute : outcome.attributes) {
    for (const Primvar &primvar : curves.primvars) {
      if (primvar.name == attribute.name)
        sample.primvars[primvar.name] = as_primvar(curves, primvar, attribute);
    }
  }
}

} // namespace sinew::hydra
