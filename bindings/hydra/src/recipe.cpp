#include "recipe.hpp"

#include <pxr/imaging/hd/basisCurvesSchema.h>
#include <pxr/imaging/hd/meshSchema.h>
#include <pxr/imaging/hd/tokens.h>

#include <algorithm>

#include "primvars.hpp"

namespace sinew::hydra {
namespace {

// Prims under one moving transform differ by a matrix that only rounding changes.
constexpr double MATRIX_TOLERANCE = 1e-9;

using Words = std::vector<std::string>;

const TfToken &rest_name() {
  static const TfToken name("rest");
  return name;
}

Input read_topology(Scene &scene, const Prim &prim) {
  const auto read = [&](const HdDataSourceLocator &topology, const TfToken &name, auto fallback) {
    return scene.value(prim, topology.Append(name)).GetWithDefault(fallback);
  };
  Input input;
  input.path = prim.path;
  if (HdMeshSchema::GetFromParent(prim.data)) {
    const auto &mesh = HdMeshTopologySchema::GetDefaultLocator();
    input.counts = read(mesh, HdMeshTopologySchemaTokens->faceVertexCounts, VtIntArray());
    input.indices = read(mesh, HdMeshTopologySchemaTokens->faceVertexIndices, VtIntArray());
    input.is_clockwise = read(mesh, HdMeshTopologySchemaTokens->orientation, TfToken()) == HdTokens->leftHanded;
  } else {
    const auto &curves = HdBasisCurvesTopologySchema::GetDefaultLocator();
    const auto &names = *HdBasisCurvesTopologySchemaTokens;
    input.counts = read(curves, names.curveVertexCounts, VtIntArray());
    const bool is_linear = read(curves, names.type, TfToken()) == HdTokens->linear;
    input.basis = is_linear ? HdTokens->linear : read(curves, names.basis, TfToken());
    input.is_pinned = read(curves, names.wrap, TfToken()) == HdTokens->pinned;
  }
  return input;
}

// A mirror turns a mesh inside out.
void face_by(Input &input, const GfMatrix4d &matrix) { input.is_clockwise ^= matrix.GetDeterminant() < 0; }

// The library has the last word on a pattern, so all that start like it count.
bool is_named(const Words &words, const std::string &name) {
  return std::any_of(words.begin(), words.end(), [&](const std::string &word) {
    const size_t wildcard = word.find_first_of("*?");
    return wildcard == std::string::npos ? word == name : !name.compare(0, wildcard, word, 0, wildcard);
  });
}

Primvar read_primvar(Scene &scene, const Prim &prim, const TfToken &name, bool is_captured) {
  const HdPrimvarSchema primvar = prim.primvars().GetPrimvar(name);
  const auto interpolation = primvar.GetInterpolation();
  const auto size = primvar.GetElementSize();
  return {name, interpolation ? interpolation->GetTypedValue(0) : HdPrimvarSchemaTokens->constant,
          scene.primvar(prim, name), size ? size->GetTypedValue(0) : 1, is_captured};
}

// Only those that the library may read, so that an animated colour costs no capture.
std::vector<Primvar> read_painted(Scene &scene, const Prim &curves, const Words &captured, const Words &others,
                                  bool with_all_that_turn = false) {
  std::vector<Primvar> all;
  for (const TfToken &name : curves.primvars().GetPrimvarNames()) {
    const bool is_captured = is_named(captured, name), is_read = is_captured || is_named(others, name);
    if (name == HdTokens->points || !(is_read || with_all_that_turn))
      continue;
    Primvar primvar = read_primvar(scene, curves, name, is_captured);
    if (primvar.value.IsEmpty() || primvar.interpolation == HdPrimvarSchemaTokens->constant)
      continue;
    if (is_read || (can_turn(primvar.value) && name != HdTokens->displayColor))
      all.push_back(std::move(primvar));
  }
  return all;
}

// From a prim of its own, or else from the `rest` primvar of the moving one, which is in the space of the hair.
std::optional<Input> read_rest(Scene &scene, const std::optional<Prim> &own, const std::optional<Prim> &moving,
                               const Prim &hair, const Words &painted) {
  if (!own && (!moving || scene.primvar(*moving, rest_name()).IsEmpty()))
    return std::nullopt;
  const Prim &prim = own ? *own : *moving;
  Input input = read_topology(scene, prim);
  input.points = points_of(scene.primvar(prim, own ? HdTokens->points : rest_name()), prim.path);
  if (own)
    input.matrix = Motion(prim, hair).matrix(0);
  face_by(input, input.matrix);
  input.primvars = read_painted(scene, prim, painted, {});
  return input;
}

Input read_moving(Scene &scene, const Prim &prim, const Prim &hair, std::vector<Motion> &motions) {
  Input input = read_topology(scene, prim);
  face_by(input, motions.emplace_back(prim, hair).matrix(0));
  return input;
}

// Ribbons must turn with their curves.
void turn_normals(Scene &scene, const Prim &hair, Table &deform) {
  if (read_painted(scene, hair, {HdTokens->normals}, {}).empty())
    return;
  const Words names = deform.names("transform_normals");
  VtStringArray all(names.begin(), names.end());
  all.push_back(HdTokens->normals);
  deform.values["transform_normals"] = all;
}

std::vector<Primvar> captured_only(std::vector<Primvar> all) {
  all.erase(std::remove_if(all.begin(), all.end(), [](const Primvar &one) { return !one.is_captured; }), all.end());
  return all;
}

} // namespace

bool Primvar::operator==(const Primvar &other) const {
  const auto fields = [](const Primvar &one) {
    return std::tie(one.name, one.interpolation, one.element_size, one.value);
  };
  return fields(*this) == fields(other);
}

bool Input::has_shape_of(const Input &other) const {
  const auto fields = [](const Input &one) {
    return std::tie(one.counts, one.indices, one.is_clockwise, one.basis, one.is_pinned, one.points, one.point_count);
  };
  return fields(*this) == fields(other) && GfIsClose(matrix, other.matrix, MATRIX_TOLERANCE);
}

Recipe::Recipe(Scene &scene, const Prim &procedural, double host_frame)
    : settings(procedural), frame(settings.frame.value_or(host_frame)) {
  require(std::isfinite(frame) || !names_files_by_frame(procedural), "the host tells no frame: set 'sinew:frame'");
  if (!std::isfinite(frame))
    frame = 0;
  files = render::files_at(settings.files, settings.hair.GetString(), frame);

  const TfToken &curves = HdPrimTypeTokens->basisCurves, &mesh = HdPrimTypeTokens->mesh;
  const auto given = [&](const SdfPath &path, const TfToken &type, const char *role) {
    return path.IsEmpty() ? std::nullopt : std::optional(scene.prim(path, type, role));
  };
  hair_prim = scene.prim(settings.hair, curves, "hair");
  const auto skin_prim = given(settings.skin, mesh, "skin"), guides_prim = given(settings.guides, curves, "guides");
  if (skin_prim)
    skin = read_moving(scene, *skin_prim, hair_prim, motions.skin);
  if (guides_prim)
    guides = read_moving(scene, *guides_prim, hair_prim, motions.guides);
  rest_skin = read_rest(scene, given(settings.rest_skin, mesh, "rest_skin"), skin_prim, hair_prim, {});
  rest_guides = read_rest(scene, given(settings.rest_guides, curves, "rest_guides"), guides_prim, hair_prim,
                          settings.deform.words());

  hair = read_topology(scene, hair_prim);
  Words captured;
  if (rest_skin || !settings.files.capture.empty()) {
    const VtValue rest = scene.primvar(hair_prim, rest_name());
    hair.points = points_of(rest.IsEmpty() ? scene.primvar(hair_prim, HdTokens->points) : rest, hair.path);
    turn_normals(scene, hair_prim, settings.deform);
    captured = settings.deform.words();
    captured.insert(captured.end(), {"guides", "weights", "skin_weight", "guide_u"});
  } else {
    motions.hair.emplace_back(hair_prim, hair_prim);
    hair.point_count = motions.hair[0].points(0).size();
  }
  // Only a saved capture itself knows what it transforms.
  hair.primvars =
      read_painted(scene, hair_prim, captured, settings.colliders.empty() ? Words() : settings.dodge.words(),
                   !files.capture_in.empty());

  const TfToken section(settings.dodge.text("collider_attribute"));
  for (const SdfPath &path : settings.colliders) {
    const Prim prim = scene.prim(path, mesh, "colliders");
    Input &collider = colliders.emplace_back(read_moving(scene, prim, hair_prim, motions.colliders));
    collider.point_count = points_of(scene.primvar(prim, HdTokens->points), path).size();
    if (section.IsEmpty())
      continue;
    Primvar &names = collider.primvars.emplace_back(read_primvar(scene, prim, section, false));
    if (names.value.IsEmpty())
      names.value = path.GetName();
  }
}

bool Recipe::has_capture_of(const Recipe &other) const {
  const auto fields = [](const Recipe &one) {
    return std::tie(one.settings.context, one.settings.deform, one.files.capture_in, one.files.capture_out,
                    one.rest_skin, one.rest_guides);
  };
  return fields(*this) == fields(other) && hair.has_shape_of(other.hair) &&
         captured_only(hair.primvars) == captured_only(other.hair.primvars);
}

bool Recipe::has_rig_of(const Recipe &other) const {
  const auto fields = [](const Recipe &one) {
    return std::tie(one.settings.collider, one.settings.dodge, one.hair.primvars, one.skin, one.guides, one.colliders);
  };
  return has_capture_of(other) && fields(*this) == fields(other);
}

} // namespace sinew::hydra
