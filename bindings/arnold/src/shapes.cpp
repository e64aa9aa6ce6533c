#include "shapes.hpp"

#include <algorithm>

#include "motion.hpp"
#include "settings.hpp"

namespace sinew::arnold {
namespace {

Indices integers_of(const AtNode *node, const char *name) {
  const auto numbers = get(node, name).numbers();
  if (std::any_of(numbers.begin(), numbers.end(), [](double number) { return number < 0 || number > INT32_MAX; })) {
    fail("'" + std::string(name) + "' of '" + name_of(node) + "' is out of range");
  }
  return Indices(numbers.begin(), numbers.end());
}

std::vector<render::Points> read_keys(const Placed &placed, const char *name, const Sampling &sampling) {
  const Array points = get(placed.shape, name);
  if (!points.count || points.type != AI_TYPE_VECTOR) fail("'" + name_of(placed.named) + "' has no points");
  std::vector<render::Points> keys;
  for (const double time : sampling.times) {
    auto &key = keys.emplace_back(sample(placed.shape, points, time));
    const AtMatrix matrix = between(placed.transforms, sampling.space, time);
    for (size_t at = 0; at < key.size(); at += 3) {
      const AtVector moved = AiM4PointByMatrixMult(matrix, AtVector(key[at], key[at + 1], key[at + 2]));
      key[at] = moved.x, key[at + 1] = moved.y, key[at + 2] = moved.z;
    }
  }
  return keys;
}

using render::picked, render::SegmentEnds, render::text_attribute;

SegmentEnds ends_of(const AtNode *curves, const Indices &counts) {
  const bool is_pinned = AiNodeEntryLookUpParameter(AiNodeGetNodeEntry(curves), AtString("wrap_mode")) &&
                         choice_of(curves, "wrap_mode") == "pinned";
  return SegmentEnds(name_of(curves), counts, choice_of(curves, "basis"), is_pinned);
}

// Nothing for what Sinew has no use for, such as constants and matrices.
std::optional<Attribute> read_user_data(const AtNode *curves, const AtUserParamEntry *entry, size_t curve_count,
                                        const SegmentEnds &ends) {
  const std::string name = AiUserParamGetName(entry);
  const int category = AiUserParamGetCategory(entry), type = AiUserParamGetType(entry);
  // Arnold has no lists per curve, so weights may come as one long array.
  const bool is_list = category == AI_USERDEF_CONSTANT && type == AI_TYPE_ARRAY &&
                       (name == "guides" || name == "weights" || name == "guide_u");
  const bool is_varying = category == AI_USERDEF_VARYING;
  if (!is_list && !is_varying && category != AI_USERDEF_UNIFORM) return std::nullopt;
  const uint32_t domain = is_varying || (is_list && name == "guide_u") ? SINEW_PER_POINT : SINEW_PER_PRIMITIVE;
  const size_t count = is_varying ? ends.point_of_end.size()
                                  : domain == SINEW_PER_POINT ? ends.end_of_point.size() : curve_count;
  Attribute made;
  if (type == AI_TYPE_STRING) {
    made = text_attribute(name, domain, strings_of(curves, name));
  } else if (const Array array = get(curves, name); array.width()) {
    made = {name, {array.width(), domain}, array.numbers(), {}};
    if (is_list) made.info.width = std::max<size_t>(made.values.size() / count, 1);
  } else {
    return std::nullopt;
  }
  const size_t width = std::max<size_t>(made.info.width, 1);
  if (made.values.size() != count * width) {
    fail("'" + name + "' of '" + name_of(curves) + "' needs " + std::to_string(count) + " values");
  }
  if (is_varying) made.values = picked(made.values, width, ends.end_of_point);
  return made;
}

std::vector<std::string> face_names(const Placed &mesh, const std::string &attribute, size_t count) {
  const AtUserParamEntry *entry =
      attribute.empty() ? nullptr : AiNodeLookUpUserParameter(mesh.shape, interned(attribute));
  if (!entry) return std::vector(count, name_of(mesh.named));
  if (AiUserParamGetType(entry) == AI_TYPE_STRING) {
    const int category = AiUserParamGetCategory(entry);
    if (category == AI_USERDEF_CONSTANT) return std::vector(count, string_of(mesh.shape, attribute));
    const auto names = strings_of(mesh.shape, attribute);
    if (category == AI_USERDEF_UNIFORM && names.size() == count) return names;
  }
  fail("'" + attribute + "' of '" + name_of(mesh.shape) + "' needs one string, or one for each face");
}

} // namespace

render::Shape read_curves(const Placed &curves, const Sampling &sampling) {
  render::Shape shape{integers_of(curves.shape, "num_points"), {}, {}, read_keys(curves, "points", sampling)};
  const size_t point_count = shape.keys[0].size() / 3;
  // One count may stand for all curves.
  if (const int each = shape.counts.size() == 1 ? shape.counts[0] : 0) shape.counts.assign(point_count / each, each);
  if (render::sum(shape.counts) != point_count)
    fail("'num_points' of '" + name_of(curves.shape) + "' does not fit its points");
  const SegmentEnds ends = ends_of(curves.shape, shape.counts);
  for (const AtUserParamEntry *entry : user_data_of(curves.shape)) {
    if (auto read = read_user_data(curves.shape, entry, shape.counts.size(), ends)) {
      shape.attributes.push_back(std::move(*read));
    }
  }
  return shape;
}

render::Shape read_mesh(const Placed &mesh, const Sampling &sampling) {
  render::Shape shape{integers_of(mesh.shape, "nsides"), integers_of(mesh.shape, "vidxs"), {},
                      read_keys(mesh, "vlist", sampling)};
  if (shape.counts.empty()) shape.counts.assign(shape.indices.size() / 3, 3);
  if (!render::faces_fit(shape, shape.keys[0].size() / 3)) {
    fail("'nsides', 'vidxs' and 'vlist' of '" + name_of(mesh.shape) + "' do not fit together");
  }
  // A mirror turns a mesh inside out.
  if (AiM4Determinant(between(mesh.transforms, sampling.space, 0)) < 0) render::reverse_faces(shape);
  return shape;
}

render::Shape read_colliders(const std::vector<Placed> &meshes, const std::string &attribute,
                             const Sampling &sampling) {
  const auto append = [](auto &all, const auto &more) { all.insert(all.end(), more.begin(), more.end()); };
  render::Shape joined;
  joined.keys.resize(sampling.times.size());
  std::vector<std::string> names;
  for (const Placed &mesh : meshes) {
    const render::Shape shape = read_mesh(mesh, sampling);
    render::append_faces(joined, shape, joined.keys[0].size() / 3);
    for (size_t key = 0; key < joined.keys.size(); key++) append(joined.keys[key], shape.keys[key]);
    append(names, face_names(mesh, attribute, shape.counts.size()));
  }
  if (!attribute.empty()) joined.attributes.push_back(text_attribute(attribute, SINEW_PER_PRIMITIVE, names));
  return joined;
}

Array as_user_data(const AtNode *curves, const Indices &counts, const Attribute &attribute) {
  const auto values = attribute.info.domain == SINEW_PER_POINT
                          ? picked(attribute.values, attribute.info.width, ends_of(curves, counts).point_of_end)
                          : attribute.values;
  const uint8_t type = AiArrayGetType(AiNodeGetArray(curves, interned(attribute.name)));
  return Array::of(type, std::vector<float>(values.begin(), values.end()));
}

} // namespace sinew::arnold
