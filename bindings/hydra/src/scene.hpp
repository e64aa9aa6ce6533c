// Reads Hydra's scene, and keeps large values until Hydra says that they have changed.
#pragma once

#include <pxr/imaging/hd/primvarsSchema.h>
#include <pxr/imaging/hdGp/generativeProcedural.h>

#include <map>

#include "shape.hpp"

namespace sinew::hydra {

PXR_NAMESPACE_USING_DIRECTIVE
using render::require;

using Dependencies = HdGpGenerativeProcedural::DependencyMap;
using Time = HdSampledDataSource::Time;

inline std::string quoted(const SdfPath &path) { return "'" + path.GetString() + "'"; }

struct Prim {
  SdfPath path;
  HdContainerDataSourceHandle data;

  HdPrimvarsSchema primvars() const { return HdPrimvarsSchema::GetFromParent(data); }
  HdSampledDataSourceHandle source(const HdDataSourceLocator &locator) const {
    return HdSampledDataSource::Cast(HdContainerDataSource::Get(data, locator));
  }
};

class Scene {
public:
  // Starts an update. Of the values that the last one read, those that are not `dirtied` are kept.
  void begin(const HdSceneIndexBaseRefPtr &input, const Dependencies &dirtied);

  // Computed primvars, such as the points of UsdSkel, appear as plain ones. `role` is for messages.
  Prim prim(const SdfPath &path, const TfToken &type, const std::string &role) const;

  // These are empty for what the prim lacks. An indexed primvar is flattened.
  VtValue value(const Prim &prim, const HdDataSourceLocator &locator);
  VtValue primvar(const Prim &prim, const TfToken &name);

private:
  VtValue remembered(const SdfPath &path, const HdDataSourceLocator &locator, const HdSampledDataSourceHandle &source);

  HdSceneIndexBaseRefPtr computed_;
  std::map<std::pair<SdfPath, HdDataSourceLocator>, VtValue> values_, earlier_values_;
};

// Adds all that can change the prim at `path`, or bring it into being.
void watch(const HdSceneIndexBaseRefPtr &input, const SdfPath &path, Dependencies &dependencies);

} // namespace sinew::hydra
