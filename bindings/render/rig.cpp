#include "rig.hpp"

#include <algorithm>

namespace sinew::render {
namespace {

void check_inputs(const Groom &groom) {
  require(groom.is_deformed() || groom.collider, "there is nothing to do: give a rest skin, a capture or colliders");
  require(groom.is_deformed() || !(groom.guides || groom.rest_guides), "guides need a rest skin or a capture");
  require(groom.collider || (groom.files.history_in.empty() && groom.files.history_out.empty()),
          "a history needs colliders");
  if (!groom.is_deformed())
    return;
  require(groom.skin.has_value(), "the skin is missing");
  require(groom.rest_skin || !groom.files.capture_in.empty(), "the rest skin is missing");
  require(!groom.guides || groom.rest_guides || !groom.files.capture_in.empty(), "the rest guides are missing");
  require(!groom.rest_skin || groom.rest_skin->counts == groom.skin->counts,
          "the skin and its rest pose differ in faces");
  require(!groom.rest_guides || !groom.guides || groom.rest_guides->counts == groom.guides->counts,
          "the guides and their rest pose differ in curves or points");
}

GuideDeform load_capture(const Context &context, const Groom &groom) {
  const GuideDeform loaded(context, read_file(groom.files.capture_in));
  const sinew_guide_deform_info sizes = loaded.info();
  require(sizes.curve_count == groom.hair.counts.size() && sizes.point_count == groom.hair.at(0).count,
          "'" + groom.files.capture_in + "' is a capture of other curves");
  return loaded;
}

GuideDeform make_capture(const Context &context, const Groom &groom) {
  const auto at_rest = [](const Shape &shape) { return geometry(shape, shape.at(0)); };
  const auto guides = groom.rest_guides ? std::optional(at_rest(*groom.rest_guides)) : std::nullopt;
  const GuideDeform made(context, at_rest(groom.hair), at_rest(*groom.rest_skin), pointer(guides), groom.deform_params);
  if (!groom.files.capture_out.empty())
    write_file(groom.files.capture_out, made.save());
  return made;
}

} // namespace

Rig::Rig(Context context, const Groom &groom, std::optional<GuideDeform> kept)
    : context_(std::move(context)), groom_(groom), capture_(std::move(kept)) {
  check_inputs(groom);
  if (capture_ || !groom.is_deformed())
    return;
  capture_ = groom.files.capture_in.empty() ? make_capture(context_, groom) : load_capture(context_, groom);
}

void Rig::read_history(const std::string &path) {
  next_history_ = path.empty() ? Bytes() : read_file(path);
  if (!path.empty())
    require(!next_history_->empty(), "'" + path + "' is empty");
}

void Rig::write_history(const std::string &path) const {
  if (!path.empty())
    write_file(path, dodge_.value().save());
}

std::vector<Attribute> Rig::deform(const Pose &pose, const sinew_points_out &out) const {
  const GuidePose posed(*capture_, pose.skin.value(), pointer(pose.guides));
  posed.points(out);
  std::vector<Attribute> attributes;
  const auto names = capture_->transformed();
  for (const Attribute &rest : groom_.hair.attributes) {
    if (std::find(names.begin(), names.end(), rest.name) == names.end())
      continue;
    attributes.push_back({rest.name, rest.info, posed.attribute(rest.name.c_str()), {}});
    require(attributes.back().values.size() == rest.values.size(),
            "'" + rest.name + "' has another size in the capture");
  }
  return attributes;
}

void Rig::make_dodge(const Pose &pose, const sinew_points &hair) {
  const Collider collider(context_, geometry(*groom_.collider, pose.collider.value()), groom_.collider_params);
  // Hair and skin must be in one pose. The rest pose finds the same roots on every frame.
  const auto &rest = groom_.rest_skin;
  std::optional<Collider> skin;
  if (groom_.skin)
    skin.emplace(context_, rest ? geometry(*rest, rest->at(0)) : geometry(*groom_.skin, *pose.skin));
  dodge_.emplace(context_, geometry(groom_.hair, rest ? groom_.hair.at(0) : hair), collider, pointer(skin),
                 groom_.dodge_params);
}

Outcome Rig::evaluate(const Pose &pose, const sinew_points_out &out) {
  if (!groom_.collider)
    return {deform(pose, out)};
  Outcome outcome;
  if (capture_) {
    deformed_.resize(out.count * 3);
    outcome.attributes = deform(pose, view_out(deformed_));
  }
  const sinew_points hair = capture_ ? view(deformed_) : pose.hair.value();
  if (!dodge_)
    make_dodge(pose, hair);
  if (const auto history = std::exchange(next_history_, std::nullopt))
    history->empty() ? dodge_->forget() : dodge_->restore(*history);
  std::optional<sinew_points> tangents;
  for (const Attribute &turned : outcome.attributes) {
    if (turned.name == groom_.tangents)
      tangents = view(turned.values);
  }
  outcome.uncleared =
      dodge_->apply({&hair, pointer(pose.collider), pointer(pose.skin), pointer(tangents), nullptr, &pose.time}, out);
  return outcome;
}

} // namespace sinew::render
