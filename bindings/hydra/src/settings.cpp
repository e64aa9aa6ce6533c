#include "settings.hpp"

#include <pxr/base/work/threadLimits.h>
#include <pxr/usd/sdf/assetPath.h>

#include <algorithm>

namespace sinew::hydra {
namespace {

constexpr char PREFIX[] = "sinew:";
constexpr double MOST_THREADS = 1024;

// By their names without the prefix.
std::map<std::string, VtValue> own_primvars(const Prim &procedural) {
  std::map<std::string, VtValue> all;
  const HdPrimvarsSchema primvars = procedural.primvars();
  TfTokenVector names = primvars.GetPrimvarNames();
  // Hydra gives relationships when asked by name, but does not list them.
  for (const char *input : {"hair", "rest_skin", "skin", "rest_guides", "guides", "colliders"}) {
    names.emplace_back(std::string(PREFIX) + input);
  }
  for (const TfToken &name : names) {
    if (!TfStringStartsWith(name, PREFIX))
      continue;
    const auto source = primvars.GetPrimvar(name).GetFlattenedPrimvarValue();
    if (source)
      all[name.GetString().substr(sizeof PREFIX - 1)] = source->GetValue(0);
  }
  return all;
}

std::optional<std::string> text_in(const VtValue &value) {
  if (value.IsHolding<std::string>())
    return value.UncheckedGet<std::string>();
  if (value.IsHolding<TfToken>())
    return value.UncheckedGet<TfToken>().GetString();
  if (!value.IsHolding<SdfAssetPath>())
    return std::nullopt;
  const auto &asset = value.UncheckedGet<SdfAssetPath>();
  return asset.GetResolvedPath().empty() ? asset.GetAssetPath() : asset.GetResolvedPath();
}

double number_in(const VtValue &value, const std::string &name) {
  // By its shortest decimal, or a float that is written as a limit could fall outside it.
  if (value.IsHolding<float>() && std::isfinite(value.UncheckedGet<float>())) {
    return TfStringToDouble(TfStringify(value.UncheckedGet<float>()));
  }
  const VtValue number = VtValue::Cast<double>(value);
  require(!number.IsEmpty(), "'" + name + "' cannot be a " + value.GetTypeName());
  return number.UncheckedGet<double>();
}

std::string path_in(const VtValue &value, const std::string &name) {
  const auto text = text_in(value);
  require(text.has_value(), "'" + name + "' needs a string or an asset");
  return *text;
}

VtArray<SdfPath> targets_in(const VtValue &value, const std::string &name) {
  require(value.IsHolding<VtArray<SdfPath>>(), "'" + name + "' needs to be a relationship");
  return value.UncheckedGet<VtArray<SdfPath>>();
}

SdfPath target_in(const VtValue &value, const std::string &name) {
  const VtArray<SdfPath> targets = targets_in(value, name);
  require(targets.size() <= 1, "'" + name + "' takes one target");
  return targets.empty() ? SdfPath() : targets[0];
}

void take(Settings &settings, const std::string &name, const VtValue &value) {
  for (Table *table : {&settings.context, &settings.deform, &settings.collider, &settings.dodge}) {
    const std::string prefix = table->kind + std::string(":");
    if (!TfStringStartsWith(name, prefix))
      continue;
    table->values[name.substr(prefix.size())] = value;
    return;
  }
  if (name == "hair")
    settings.hair = target_in(value, name);
  else if (name == "rest_skin")
    settings.rest_skin = target_in(value, name);
  else if (name == "skin")
    settings.skin = target_in(value, name);
  else if (name == "rest_guides")
    settings.rest_guides = target_in(value, name);
  else if (name == "guides")
    settings.guides = target_in(value, name);
  else if (name == "colliders")
    settings.colliders = targets_in(value, name);
  else if (name == "capture_file")
    settings.files.capture = path_in(value, name);
  else if (name == "history_file")
    settings.files.history = path_in(value, name);
  else if (name == "write_capture")
    settings.files.writes_capture = number_in(value, name) != 0;
  else if (name == "write_history")
    settings.files.writes_history = number_in(value, name) != 0;
  else if (name == "start_frame")
    settings.files.start_frame = std::lround(number_in(value, name));
  else if (name == "frame")
    settings.frame = number_in(value, name);
  else
    require(false, "'" + (PREFIX + name) + "' is unknown; a parameter is named as in 'sinew:dodge:threshold'");
}

double number_or_zero(const Table &table, const std::string &name) {
  const auto found = table.values.find(name);
  return found == table.values.end() ? 0 : number_in(found->second, name);
}

} // namespace

Params Table::params() const {
  Params made(kind);
  for (const auto &[name, value] : values) {
    if (const auto word = text_in(value)) {
      made.set_text(name.c_str(), *word);
    } else if (value.IsHolding<VtStringArray>() || value.IsHolding<VtTokenArray>()) {
      made.set_names(name.c_str(), names(name));
    } else {
      made.set(name.c_str(), number_in(value, name));
    }
  }
  return made;
}

std::string Table::text(const std::string &name) const {
  if (const auto found = values.find(name); found != values.end())
    return text_in(found->second).value_or("");
  for (const sinew_param_info &row : parameters(kind)) {
    if (row.name == name)
      return row.default_text;
  }
  return "";
}

std::vector<std::string> Table::names(const std::string &name) const {
  const auto found = values.find(name);
  if (found == values.end())
    return {};
  if (const auto word = text_in(found->second))
    return {*word};
  const auto strings = found->second.GetWithDefault<VtStringArray>();
  std::vector<std::string> all(strings.begin(), strings.end());
  for (const TfToken &token : found->second.GetWithDefault<VtTokenArray>())
    all.push_back(token);
  return all;
}

std::vector<std::string> Table::words() const {
  std::vector<std::string> all;
  for (const sinew_param_info &row : parameters(kind)) {
    if (row.value_type == SINEW_TEXT)
      all.push_back(text(row.name));
    if (row.value_type != SINEW_NAMES)
      continue;
    for (const std::string &name : names(row.name))
      all.push_back(name);
  }
  return all;
}

Settings::Settings(const Prim &procedural) {
  for (const auto &[name, value] : own_primvars(procedural))
    take(*this, name, value);
  // The library judges the names and values before anything is made of them.
  for (const Table *table : {&context, &deform, &collider, &dodge})
    table->params();
  require(!hair.IsEmpty(), "'hair' lacks a target");
  files.is_temporal = number_or_zero(dodge, "temporal") != 0;
  const double wanted = number_or_zero(context, "threads");
  context.values["threads"] = std::min<double>(wanted ? wanted : MOST_THREADS, WorkGetConcurrencyLimit());
}

SdfPathVector targets_of(const Prim &procedural) {
  SdfPathVector all;
  for (const auto &[name, value] : own_primvars(procedural)) {
    for (const SdfPath &target : value.GetWithDefault<VtArray<SdfPath>>())
      all.push_back(target);
  }
  return all;
}

bool names_files_by_frame(const Prim &procedural) {
  const auto all = own_primvars(procedural);
  return std::any_of(all.begin(), all.end(), [](const auto &entry) {
    return TfStringEndsWith(entry.first, "_file") && TfStringContains(text_in(entry.second).value_or(""), "#");
  });
}

} // namespace sinew::hydra
