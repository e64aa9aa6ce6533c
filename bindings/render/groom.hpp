// One frame of a groom at render time: guide deform and then dodge, for each motion key. It knows no renderer.
#pragma once

#include "files.hpp"
#include "shape.hpp"

namespace sinew::render {

// All shapes are in one space.
struct Groom {
  // At rest if the groom is deformed, and else in motion.
  Shape hair;
  std::optional<Shape> rest_skin, skin, rest_guides, guides, collider;
  double frame = 0;
  // Of the motion keys, in frames from `frame`.
  std::vector<double> times{0};
  Params deform_params{"guide_deform"}, collider_params{"collider"}, dodge_params{"dodge"};
  // The attribute that directs the dodge, if one does.
  std::string tangents;
  Files files;

  bool is_deformed() const { return rest_skin || !files.capture_in.empty() || !files.capture_out.empty(); }
};

struct Key {
  Points points;
  // Those of the hair's that the capture transforms.
  std::vector<Attribute> attributes;
};

struct Frame {
  std::vector<Key> keys;
  // The key nearest to the frame, for what a renderer takes only once.
  size_t central_key = 0;
  // The most curves of any key that found no way out.
  size_t uncleared = 0;
};

Frame evaluate(const Context &context, const Groom &groom);

} // namespace sinew::render
