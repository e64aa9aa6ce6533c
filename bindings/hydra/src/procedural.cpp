// The procedural as hdGp sees it, and its registration.
#include <pxr/imaging/hd/purposeSchema.h>
#include <pxr/imaging/hd/sceneGlobalsSchema.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hdGp/generativeProceduralPlugin.h>
#include <pxr/imaging/hdGp/generativeProceduralPluginRegistry.h>

#include "child.hpp"
#include "primvars.hpp"

namespace sinew::hydra {
namespace {

double host_frame(const HdSceneIndexBaseRefPtr &input) {
  const auto frame = HdSceneGlobalsSchema::GetFromSceneIndex(input).GetCurrentFrame();
  return frame ? frame->GetTypedValue(0) : NAN;
}

class Procedural final : public HdGpGenerativeProcedural {
public:
  using HdGpGenerativeProcedural::HdGpGenerativeProcedural;

  DependencyMap UpdateDependencies(const HdSceneIndexBaseRefPtr &input) override {
    DependencyMap all;
    try {
      const Prim own = own_prim(input);
      for (const SdfPath &target : targets_of(own))
        watch(input, target, all);
      if (names_files_by_frame(own)) {
        all[HdSceneGlobalsSchema::GetDefaultPrimPath()].insert(HdSceneGlobalsSchema::GetCurrentFrameLocator());
      }
    } catch (...) {
      report_failure(_GetProceduralPrimPath());
    }
    return all;
  }

  ChildPrimTypeMap Update(const HdSceneIndexBaseRefPtr &input, const ChildPrimTypeMap &, const DependencyMap &dirtied,
                          HdSceneIndexObserver::DirtiedPrimEntries *notices) override {
    ChildPrimTypeMap children;
    try {
      const Prim own = own_prim(input);
      const SdfPath child = own.path.AppendChild(TfToken("curves"));
      scene_.begin(input, dirtied);
      const auto frame = std::make_shared<Frame>(own.path, Recipe(scene_, own, host_frame(input)), frame_.get());
      if (notices && child_data_)
        notices->emplace_back(child, changes(frame->recipe(), dirtied));
      frame_ = frame;
      std::atomic_store(&child_data_, child_data(frame, own, half_width(frame->recipe().hair_prim)));
      children[child] = HdPrimTypeTokens->basisCurves;
    } catch (...) {
      report_failure(_GetProceduralPrimPath());
      // The last frame stays, so that mending a typing error costs no capture.
      std::atomic_store(&child_data_, HdContainerDataSourceHandle());
    }
    return children;
  }

  HdSceneIndexPrim GetChildPrim(const HdSceneIndexBaseRefPtr &, const SdfPath &) override {
    const HdContainerDataSourceHandle data = std::atomic_load(&child_data_);
    return {data ? HdPrimTypeTokens->basisCurves : TfToken(), data};
  }

private:
  Prim own_prim(const HdSceneIndexBaseRefPtr &input) {
    return {_GetProceduralPrimPath(), input->GetPrim(_GetProceduralPrimPath()).dataSource};
  }

  HdDataSourceLocatorSet changes(const Recipe &recipe, const DependencyMap &dirtied) {
    if (recipe.hair.path != frame_->recipe().hair.path)
      return HdDataSourceLocatorSet::UniversalSet();
    HdDataSourceLocatorSet all = moving_locators(recipe);
    all.insert(moving_locators(frame_->recipe()));
    if (const auto hair = dirtied.find(recipe.hair.path); hair != dirtied.end())
      all.insert(hair->second);
    if (dirtied.count(_GetProceduralPrimPath()))
      all.insert(HdPurposeSchema::GetDefaultLocator());
    return all;
  }

  // Of the widest curve. There may be a width for each point, so they are searched only when they change.
  double half_width(const Prim &hair) {
    const VtValue widths = scene_.primvar(hair, HdTokens->widths);
    if (widths != widths_) {
      widths_ = widths;
      widest_ = VtValue::Cast<double>(widths).GetWithDefault(0.0);
      for (const float width : widths.GetWithDefault<VtFloatArray>())
        widest_ = std::max<double>(widest_, width);
    }
    return widest_ / 2;
  }

  Scene scene_;
  std::shared_ptr<Frame> frame_;
  HdContainerDataSourceHandle child_data_;
  VtValue widths_;
  double widest_ = 0;
};

} // namespace
} // namespace sinew::hydra

PXR_NAMESPACE_USING_DIRECTIVE

// plugInfo.json has this name.
class SinewHairPlugin final : public HdGpGenerativeProceduralPlugin {
public:
  HdGpGenerativeProcedural *Construct(const SdfPath &path) override {
    try {
      sinew::check_version();
      return new sinew::hydra::Procedural(path);
    } catch (...) {
      sinew::hydra::report_failure(path);
      return nullptr;
    }
  }
};

TF_REGISTRY_FUNCTION(TfType) {
  HdGpGenerativeProceduralPluginRegistry::Define<SinewHairPlugin, HdGpGenerativeProceduralPlugin>();
}
