#include "shapes.hpp"

#include <algorithm>

#include "primvars.hpp"

namespace sinew::hydra {
namespace {

bool is_varying(const Primvar &primvar) {
  return primvar.interpolation == HdPrimvarSchemaTokens->varying ||
         primvar.interpolation == HdPrimvarSchemaTokens->faceVarying;
}

render::SegmentEnds ends_of(const Input &curves) {
  return {curves.path.GetString(), Indices(curves.counts.begin(), curves.counts.end()), curves.basis, curves.is_pinned};
}

Attribute attribute_of(const Input &curves, const Primvar &primvar, size_t point_count) {
  const bool is_uniform = primvar.interpolation == HdPrimvarSchemaTokens->uniform;
  const uint32_t domain = is_uniform ? SINEW_PER_PRIMITIVE : SINEW_PER_POINT;
  const std::string what = "'" + primvar.name.GetString() + "' of " + quoted(curves.path);
  Attribute made;
  if (auto numbers = numbers_of(primvar.value)) {
    made = {primvar.name, {numbers->width * std::max(primvar.element_size, 1), domain}, std::move(numbers->values), {}};
  } else {
    const auto texts = texts_of(primvar.value);
    require(texts.has_value(), what + " holds neither numbers nor strings");
    made = render::text_attribute(primvar.name, domain, *texts);
  }
  const auto ends = is_varying(primvar) ? std::optional(ends_of(curves)) : std::nullopt;
  const size_t count = ends ? ends->point_of_end.size() : is_uniform ? curves.counts.size() : point_count;
  const size_t width = std::max<size_t>(made.info.width, 1);
  require(made.values.size() == count * width, what + " needs " + std::to_string(count) + " values");
  if (ends)
    made.values = render::picked(made.values, width, ends->end_of_point);
  return made;
}

// The library checks the points of what moves, if the recipe has not counted them.
size_t point_count_of(const Input &input) { return input.points.empty() ? input.point_count : input.points.size(); }

render::Shape shape_of(const Input &input) {
  render::Shape shape{{input.counts.begin(), input.counts.end()}, {input.indices.begin(), input.indices.end()}, {}, {}};
  if (!input.points.empty()) {
    const VtVec3fArray points = transformed(input.points, input.matrix);
    const float *first = points.cdata()->data();
    shape.keys.emplace_back(first, first + 3 * points.size());
  }
  return shape;
}

render::Shape curves_of(const Input &input) {
  render::Shape shape = shape_of(input);
  const size_t count = point_count_of(input);
  const bool are_positive = std::all_of(shape.counts.begin(), shape.counts.end(), [](int one) { return one > 0; });
  require(are_positive && (!count || render::sum(shape.counts) == count),
          "the vertex counts of " + quoted(input.path) + " do not fit its points");
  for (const Primvar &primvar : input.primvars)
    shape.attributes.push_back(attribute_of(input, primvar, count));
  return shape;
}

render::Shape mesh_of(const Input &input) {
  render::Shape shape = shape_of(input);
  const size_t count = point_count_of(input);
  require(render::faces_fit(shape, count ? count : SIZE_MAX),
          "the faces of " + quoted(input.path) + " do not fit its points");
  if (input.is_clockwise)
    render::reverse_faces(shape);
  return shape;
}

render::Shape joined_colliders(const std::vector<Input> &meshes, const std::string &attribute) {
  render::Shape joined;
  std::vector<std::string> sections;
  size_t first_point = 0;
  for (const Input &mesh : meshes) {
    render::append_faces(joined, mesh_of(mesh), first_point);
    first_point += mesh.point_count;
    if (attribute.empty())
      continue;
    auto names = texts_of(mesh.primvars.at(0).value).value_or(std::vector<std::string>());
    if (names.size() == 1)
      names.assign(mesh.counts.size(), std::string(names[0]));
    require(names.size() == mesh.counts.size(),
            "'" + attribute + "' of " + quoted(mesh.path) + " needs one string, or one for each face");
    sections.insert(sections.end(), names.begin(), names.end());
  }
  if (!attribute.empty())
    joined.attributes.push_back(render::text_attribute(attribute, SINEW_PER_PRIMITIVE, sections));
  return joined;
}

} // namespace

render::Groom groom_of(const Recipe &recipe) {
  const Table &dodge = recipe.settings.dodge;
  render::Groom groom;
  groom.hair = curves_of(recipe.hair);
  if (recipe.rest_skin)
    groom.rest_skin = mesh_of(*recipe.rest_skin);
  if (recipe.skin)
    groom.skin = mesh_of(*recipe.skin);
  if (recipe.rest_guides)
    groom.rest_guides = curves_of(*recipe.rest_guides);
  if (recipe.guides)
    groom.guides = curves_of(*recipe.guides);
  if (!recipe.colliders.empty())
    groom.collider = joined_colliders(recipe.colliders, dodge.text("collider_attribute"));
  groom.deform_params = recipe.settings.deform.params();
  groom.collider_params = recipe.settings.collider.params();
  groom.dodge_params = dodge.params();
  if (dodge.text("direction") == "tangent_attribute")
    groom.tangents = dodge.text("tangent_attribute");
  groom.files = recipe.files;
  return groom;
}

VtValue as_primvar(const Input &curves, const Primvar &primvar, const Attribute &attribute) {
  if (!is_varying(primvar))
    return array_like(primvar.value, attribute.values);
  return array_like(primvar.value,
                    render::picked(attribute.values, attribute.info.width, ends_of(curves).point_of_end));
}

} // namespace sinew::hydra
