#include "scene.hpp"

#include <pxr/imaging/hd/extComputationInputComputationSchema.h>
#include <pxr/imaging/hd/extComputationPrimvarsSchema.h>
#include <pxr/imaging/hd/extComputationSchema.h>
#include <pxr/imaging/hdsi/extComputationPrimvarPruningSceneIndex.h>

namespace sinew::hydra {
namespace {

// A filter observes its input. Procedurals are updated side by side, when no observer may be added to the scene.
class Unobserved : public HdSceneIndexBase {
public:
  explicit Unobserved(HdSceneIndexBaseRefPtr input) : input_(std::move(input)) {}
  HdSceneIndexPrim GetPrim(const SdfPath &path) const override { return input_->GetPrim(path); }
  SdfPathVector GetChildPrimPaths(const SdfPath &path) const override { return input_->GetChildPrimPaths(path); }

private:
  HdSceneIndexBaseRefPtr input_;
};

} // namespace

void Scene::begin(const HdSceneIndexBaseRefPtr &input, const Dependencies &dirtied) {
  if (!computed_)
    computed_ = HdSiExtComputationPrimvarPruningSceneIndex::New(TfCreateRefPtr(new Unobserved(input)));
  earlier_values_.clear();
  for (auto &[key, value] : values_) {
    const auto dirt = dirtied.find(key.first);
    if (dirt == dirtied.end() || !dirt->second.Intersects(key.second))
      earlier_values_.emplace(key, std::move(value));
  }
  values_.clear();
}

Prim Scene::prim(const SdfPath &path, const TfToken &type, const std::string &role) const {
  const HdSceneIndexPrim found = path.IsPrimPath() ? computed_->GetPrim(path) : HdSceneIndexPrim();
  require(bool(found.dataSource), "'" + role + "' names " + quoted(path) + ", which is not in the scene");
  require(found.primType == type, "'" + role + "' needs a " + type.GetString() + ", and " + quoted(path) + " is none");
  return {path, found.dataSource};
}

VtValue Scene::value(const Prim &prim, const HdDataSourceLocator &locator) {
  return remembered(prim.path, locator, prim.source(locator));
}

VtValue Scene::primvar(const Prim &prim, const TfToken &name) {
  return remembered(prim.path, HdPrimvarsSchema::GetDefaultLocator().Append(name),
                    prim.primvars().GetPrimvar(name).GetFlattenedPrimvarValue());
}

VtValue Scene::remembered(const SdfPath &path, const HdDataSourceLocator &locator,
                          const HdSampledDataSourceHandle &source) {
  if (!source)
    return {};
  const auto [entry, is_new] = values_.try_emplace({path, locator});
  if (is_new) {
    const auto earlier = earlier_values_.find(entry->first);
    entry->second = earlier == earlier_values_.end() ? source->GetValue(0) : earlier->second;
  }
  return entry->second;
}

void watch(const HdSceneIndexBaseRefPtr &input, const SdfPath &path, Dependencies &dependencies) {
  if (!path.IsPrimPath())
    return;
  // The resolver tells of a new prim only to those that watch its parent's children.
  for (const SdfPath &ancestor : path.GetAncestorsRange()) {
    const SdfPath parent = ancestor.GetParentPath();
    if (parent.IsAbsoluteRootPath() || input->GetPrim(parent).dataSource) {
      dependencies[parent].insert(HdGpGenerativeProcedural::GetChildNamesDependencyKey());
      break;
    }
  }
  // It forgets who watched a removed prim, and takes note again only of a path that was left out in between.
  const HdContainerDataSourceHandle data = input->GetPrim(path).dataSource;
  if (!data || dependencies[path].Contains(HdDataSourceLocator::EmptyLocator()))
    return;
  dependencies[path] = HdDataSourceLocatorSet::UniversalSet();

  const auto watch_source = [&](const HdPathDataSourceHandle &source) {
    if (source)
      watch(input, source->GetTypedValue(0), dependencies);
  };
  const auto computed = HdExtComputationPrimvarsSchema::GetFromParent(data);
  for (const TfToken &name : computed.GetExtComputationPrimvarNames()) {
    watch_source(computed.GetExtComputationPrimvar(name).GetSourceComputation());
  }
  const auto upstream = HdExtComputationSchema::GetFromParent(data).GetInputComputations();
  for (const TfToken &name : upstream.GetNames())
    watch_source(upstream.Get(name).GetSourceComputation());
}

} // namespace sinew::hydra
