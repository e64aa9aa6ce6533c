#include "child.hpp"

#include <pxr/imaging/hd/containerDataSourceEditor.h>
#include <pxr/imaging/hd/extentSchema.h>
#include <pxr/imaging/hd/overlayContainerDataSource.h>
#include <pxr/imaging/hd/primOriginSchema.h>
#include <pxr/imaging/hd/purposeSchema.h>
#include <pxr/imaging/hd/retainedDataSource.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hd/visibilitySchema.h>

#include "primvars.hpp"

namespace sinew::hydra {
namespace {

// One value of a frame's samples.
template <class T> class Sampled final : public HdTypedSampledDataSource<T> {
public:
  using Pick = std::function<T(const Sample &)>;
  HD_DECLARE_DATASOURCE(Sampled);

  T GetTypedValue(Time offset) override { return pick_(frame_->sample(offset)); }
  VtValue GetValue(Time offset) override { return VtValue(GetTypedValue(offset)); }
  bool GetContributingSampleTimesForInterval(Time start, Time end, std::vector<Time> *times) override {
    *times = frame_->recipe().motions.sample_times(start, end);
    return !times->empty();
  }

private:
  Sampled(std::shared_ptr<Frame> frame, Pick pick) : frame_(std::move(frame)), pick_(std::move(pick)) {}

  std::shared_ptr<Frame> frame_;
  Pick pick_;
};

HdDataSourceLocator primvar_locator(const TfToken &name) { return HdPrimvarsSchema::GetDefaultLocator().Append(name); }

} // namespace

HdContainerDataSourceHandle child_data(const std::shared_ptr<Frame> &frame, const Prim &procedural, double margin) {
  const HdDataSourceBaseHandle block = HdBlockDataSource::New();
  HdContainerDataSourceEditor over;
  const auto set_primvar = [&](const TfToken &name, const HdDataSourceBaseHandle &source) {
    const auto &parts = *HdPrimvarSchemaTokens;
    over.Set(primvar_locator(name), HdRetainedContainerDataSource::New(parts.primvarValue, source, parts.indices, block,
                                                                       parts.indexedPrimvarValue, block));
  };
  set_primvar(HdTokens->points, Sampled<VtVec3fArray>::New(frame, [](const Sample &sample) { return sample.points; }));
  for (const Primvar &primvar : frame->recipe().hair.primvars) {
    if (!can_turn(primvar.value))
      continue;
    set_primvar(primvar.name, Sampled<VtValue>::New(frame, [primvar](const Sample &sample) {
                  return TfMapLookupByValue(sample.primvars, primvar.name, primvar.value);
                }));
  }
  // A renderer would blur by these in place of the samples.
  over.Set(primvar_locator(HdTokens->velocities), block).Set(primvar_locator(HdTokens->accelerations), block);

  const GfVec3d pad(margin);
  const auto low = Sampled<GfVec3d>::New(frame, [pad](const Sample &sample) { return sample.bounds.GetMin() - pad; });
  const auto high = Sampled<GfVec3d>::New(frame, [pad](const Sample &sample) { return sample.bounds.GetMax() + pad; });
  over.Set(HdExtentSchema::GetDefaultLocator(), HdExtentSchema::Builder().SetMin(low).SetMax(high).Build());

  // The rest curves are hidden, so it is the procedural that says whether the hair shows.
  const auto visibility = HdVisibilitySchema::GetFromParent(procedural.data).GetVisibility();
  HdBoolDataSourceHandle shows = visibility;
  if (!visibility || visibility->GetTypedValue(0)) {
    shows = Sampled<bool>::New(frame, [](const Sample &sample) { return !sample.has_failed; });
  }
  over.Set(HdVisibilitySchema::GetDefaultLocator(), HdVisibilitySchema::Builder().SetVisibility(shows).Build());
  for (const TfToken &name : {HdPurposeSchema::GetSchemaToken(), HdPrimOriginSchema::GetSchemaToken()}) {
    const HdDataSourceBaseHandle own = procedural.data->Get(name);
    const auto container = HdContainerDataSource::Cast(own);
    // An empty container would let the hair's show through.
    over.Set(HdDataSourceLocator(name), container && !container->GetNames().empty() ? own : block);
  }
  return HdOverlayContainerDataSource::New(over.Finish(), frame->recipe().hair_prim.data);
}

HdDataSourceLocatorSet moving_locators(const Recipe &recipe) {
  HdDataSourceLocatorSet all{HdPrimvarsSchema::GetPointsLocator(), HdExtentSchema::GetDefaultLocator(),
                             HdVisibilitySchema::GetDefaultLocator()};
  for (const Primvar &primvar : recipe.hair.primvars) {
    if (can_turn(primvar.value))
      all.insert(primvar_locator(primvar.name));
  }
  return all;
}

} // namespace sinew::hydra
