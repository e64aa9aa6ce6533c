#include "groom.hpp"

#include <algorithm>

#include "rig.hpp"

namespace sinew::render {

Frame evaluate(const Context &context, const Groom &groom) {
  Frame frame;
  frame.keys.resize(groom.times.size());
  for (size_t key = 0; key < groom.times.size(); key++) {
    if (std::abs(groom.times[key]) < std::abs(groom.times[frame.central_key]))
      frame.central_key = key;
  }
  Rig rig(context, groom);
  if (!groom.files.history_in.empty())
    rig.read_history(groom.files.history_in);
  // The central key comes first, since the dodge is made in the first pose.
  for (size_t step = 0; step < frame.keys.size(); step++) {
    const size_t key = (frame.central_key + step) % frame.keys.size();
    const auto at_key = [&](const auto &shape) { return shape ? std::optional(shape->at(key)) : std::nullopt; };
    const Pose pose{groom.hair.at(key), at_key(groom.skin), at_key(groom.guides), at_key(groom.collider),
                    groom.frame + groom.times[key]};
    frame.keys[key].points.resize(pose.hair->count * 3);
    Outcome outcome = rig.evaluate(pose, view_out(frame.keys[key].points));
    frame.keys[key].attributes = std::move(outcome.attributes);
    frame.uncleared = std::max(frame.uncleared, outcome.uncleared);
  }
  rig.write_history(groom.files.history_out);
  return frame;
}

} // namespace sinew::render
