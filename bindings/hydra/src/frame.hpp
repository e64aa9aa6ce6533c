// The hair of one update. Each time in the shutter is evaluated when it is first asked for, on any thread.
//
// Hydra may update a procedural several times for a frame, as the stage's time and then the frame's number arrive.
// Evaluating in the update would waste that work, and write a history under the wrong number.
#pragma once

#include <pxr/base/gf/range3d.h>

#include <mutex>

#include "recipe.hpp"
#include "rig.hpp"

namespace sinew::hydra {

// Reports the exception that is being handled.
void report_failure(const SdfPath &procedural) noexcept;

// What frames share until their recipe changes.
struct Setup {
  Context context;
  render::Groom groom;
  render::Rig rig;
  // Of an earlier frame, for their memory. Fresh pages cost more than a copy of the points.
  std::vector<VtVec3fArray> spare_points;
  // Also guards the samples of its frames.
  std::mutex mutex;

  // Takes the context and the capture from `same_capture`, if given.
  Setup(const Recipe &recipe, const Setup *same_capture);
};

struct Sample {
  // After a failure they are all at the origin.
  VtVec3fArray points;
  // Those that the capture transforms.
  std::map<TfToken, VtValue> primvars;
  GfRange3d bounds;
  bool has_failed = false;
};

class Frame {
public:
  // Keeps what it can of `earlier`, which may be null.
  Frame(SdfPath procedural, Recipe recipe, const Frame *earlier);
  ~Frame();

  const Recipe &recipe() const { return recipe_; }
  const Sample &sample(Time offset);

private:
  void evaluate(Time offset, Sample &sample);

  const SdfPath procedural_;
  const Recipe recipe_;
  std::shared_ptr<Setup> setup_;
  std::map<Time, Sample> samples_;
};

} // namespace sinew::hydra
