#include "primvars.hpp"

#include <pxr/base/gf/quatd.h>
#include <pxr/base/gf/quatf.h>
#include <pxr/base/gf/quath.h>
#include <pxr/base/gf/vec2d.h>
#include <pxr/base/gf/vec2f.h>
#include <pxr/base/gf/vec2i.h>
#include <pxr/base/gf/vec3i.h>
#include <pxr/base/gf/vec4d.h>
#include <pxr/base/gf/vec4f.h>
#include <pxr/base/gf/vec4i.h>

namespace sinew::hydra {
namespace {

// If `value` is an array of one of the elements, calls `use` with that array and a number of the type they consist of.
template <class Number, class... Elements, class Use> void if_array_of(const VtValue &value, Use &use) {
  ((value.IsHolding<VtArray<Elements>>() ? use(value.UncheckedGet<VtArray<Elements>>(), Number()) : void()), ...);
}

template <class Use> void if_numbers(const VtValue &value, Use use) {
  if_array_of<float, float, GfVec2f, GfVec3f, GfVec4f, GfQuatf>(value, use);
  if_array_of<double, double, GfVec2d, GfVec3d, GfVec4d, GfQuatd>(value, use);
  if_array_of<GfHalf, GfHalf, GfVec3h, GfQuath>(value, use);
  if_array_of<int, int, GfVec2i, GfVec3i, GfVec4i>(value, use);
  if_array_of<bool, bool>(value, use);
  if_array_of<unsigned char, unsigned char>(value, use);
  if_array_of<unsigned, unsigned>(value, use);
  if_array_of<int64_t, int64_t>(value, use);
}

} // namespace

std::optional<Numbers> numbers_of(const VtValue &array) {
  std::optional<Numbers> found;
  if_numbers(array, [&](const auto &elements, auto number) {
    const auto *first = reinterpret_cast<const decltype(number) *>(elements.cdata());
    const size_t width = sizeof(elements[0]) / sizeof number;
    found = Numbers{std::vector<double>(first, first + elements.size() * width), width};
  });
  return found;
}

std::optional<std::vector<std::string>> texts_of(const VtValue &value) {
  const auto listed = [](const auto &all) { return std::vector<std::string>(all.begin(), all.end()); };
  if (value.IsHolding<std::string>())
    return std::vector{value.UncheckedGet<std::string>()};
  if (value.IsHolding<TfToken>())
    return std::vector{value.UncheckedGet<TfToken>().GetString()};
  if (value.IsHolding<VtStringArray>())
    return listed(value.UncheckedGet<VtStringArray>());
  if (value.IsHolding<VtTokenArray>())
    return listed(value.UncheckedGet<VtTokenArray>());
  return std::nullopt;
}

bool can_turn(const VtValue &array) {
  bool found = false;
  if_numbers(array, [&](const auto &elements, auto number) {
    found = !std::is_integral_v<decltype(number)> && sizeof(elements[0]) >= 3 * sizeof number;
  });
  return found;
}

VtValue array_like(const VtValue &model, const std::vector<double> &values) {
  VtValue made;
  if_numbers(model, [&](const auto &elements, auto number) {
    using Number = decltype(number);
    std::decay_t<decltype(elements)> array(values.size() * sizeof number / sizeof(elements[0]));
    auto *next = reinterpret_cast<Number *>(array.data());
    for (const double value : values)
      *next++ = static_cast<Number>(value);
    made = VtValue::Take(array);
  });
  return made;
}

VtVec3fArray points_of(const VtValue &value, const SdfPath &path) {
  const auto points = VtValue::Cast<VtVec3fArray>(value).GetWithDefault<VtVec3fArray>();
  require(!points.empty(), quoted(path) + " has no points");
  return points;
}

} // namespace sinew::hydra
