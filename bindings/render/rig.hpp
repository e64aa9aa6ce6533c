// Guide deform and then dodge for one pose after another, with the capture and the dodge kept between them.
#pragma once

#include "groom.hpp"

namespace sinew::render {

// The points of what moves. `hair` counts only if the groom is not deformed.
struct Pose {
  std::optional<sinew_points> hair, skin, guides, collider;
  // In frames.
  double time = 0;
};

struct Outcome {
  // Those of the hair's that the capture transforms.
  std::vector<Attribute> attributes;
  // The curves that found no way out.
  size_t uncleared = 0;
};

// For one thread at a time.
class Rig {
public:
  // `groom` must outlive it, and needs keys only for its rest poses. Without `kept`, it captures or reads the capture.
  Rig(Context context, const Groom &groom, std::optional<GuideDeform> kept = std::nullopt);

  const std::optional<GuideDeform> &capture() const { return capture_; }

  // The next pose of a temporal dodge starts from this file's history, or with an empty path from none.
  void read_history(const std::string &path);
  Outcome evaluate(const Pose &pose, const sinew_points_out &out);
  // After a pose. An empty path writes nothing.
  void write_history(const std::string &path) const;

private:
  std::vector<Attribute> deform(const Pose &pose, const sinew_points_out &out) const;
  void make_dodge(const Pose &pose, const sinew_points &hair);

  Context context_;
  const Groom &groom_;
  std::optional<GuideDeform> capture_;
  std::optional<Dodge> dodge_;
  std::optional<Bytes> next_history_;
  // A dodge cannot work in place.
  Points deformed_;
};

} // namespace sinew::render
