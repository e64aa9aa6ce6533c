// Lets Python look into Hydra, which has no bindings: the scene indices of a renderer over a stage.
#include <pxr/external/boost/python.hpp>
#include <pxr/imaging/hdGp/generativeProceduralResolvingSceneIndex.h>
#include <pxr/imaging/hdsi/sceneGlobalsSceneIndex.h>
#include <pxr/usdImaging/usdImaging/sceneIndices.h>
#include <pxr/usdImaging/usdImaging/stageSceneIndex.h>

#include <thread>

PXR_NAMESPACE_USING_DIRECTIVE
namespace python = pxr_boost::python;

class Probe : public HdSceneIndexObserver {
public:
  explicit Probe(const UsdStagePtr &stage) {
    const UsdImagingSceneIndices indices = UsdImagingCreateSceneIndices({});
    stage_ = indices.stageSceneIndex;
    globals_ = HdsiSceneGlobalsSceneIndex::New(indices.finalSceneIndex);
    resolved_ = HdGpGenerativeProceduralResolvingSceneIndex::New(globals_);
    resolved_->AddObserver(HdSceneIndexObserverPtr(this));
    set_time(1);
    stage_->SetStage(stage);
  }

  void set_time(double frame) {
    stage_->SetTime(frame);
    globals_->SetCurrentFrame(frame);
  }
  void apply_edits() { stage_->ApplyPendingUpdates(); }
  std::string type(const std::string &path) const { return resolved_->GetPrim(SdfPath(path)).primType; }

  // A locator is written with slashes.
  VtValue value(const std::string &path, const std::string &locator, float offset) const {
    const auto found = source(path, locator);
    return found ? found->GetValue(offset) : VtValue();
  }

  python::list sample_times(const std::string &path, const std::string &locator, float start, float end) const {
    std::vector<float> times;
    python::list all;
    const auto found = source(path, locator);
    if (!found)
      throw std::invalid_argument("there is no " + locator);
    if (!found->GetContributingSampleTimesForInterval(start, end, &times))
      return all;
    for (const float time : times)
      all.append(time);
    return all;
  }

  // Each offset on a thread of its own.
  python::list values_at_once(const std::string &path, const std::string &locator, const VtFloatArray &offsets) const {
    std::vector<VtValue> values(offsets.size());
    std::vector<std::thread> threads;
    for (size_t at = 0; at < offsets.size(); at++) {
      threads.emplace_back([&, at] { values[at] = value(path, locator, offsets[at]); });
    }
    for (std::thread &thread : threads)
      thread.join();
    python::list all;
    for (const VtValue &one : values)
      all.append(one);
    return all;
  }

  // Whether a notice since `forget_notices` has told a renderer to read it again.
  bool is_dirty(const std::string &path, const std::string &locator) {
    return dirtied_[SdfPath(path)].Intersects(parsed(locator));
  }
  void forget_notices() { dirtied_.clear(); }

  void PrimsAdded(const HdSceneIndexBase &, const AddedPrimEntries &entries) override {
    for (const auto &entry : entries)
      dirtied_[entry.primPath] = HdDataSourceLocatorSet::UniversalSet();
  }
  void PrimsRemoved(const HdSceneIndexBase &, const RemovedPrimEntries &entries) override {
    for (const auto &entry : entries)
      dirtied_[entry.primPath] = HdDataSourceLocatorSet::UniversalSet();
  }
  void PrimsDirtied(const HdSceneIndexBase &, const DirtiedPrimEntries &entries) override {
    for (const auto &entry : entries)
      dirtied_[entry.primPath].insert(entry.dirtyLocators);
  }
  void PrimsRenamed(const HdSceneIndexBase &sender, const RenamedPrimEntries &entries) override {
    ConvertPrimsRenamedToRemovedAndAdded(sender, entries, this);
  }

private:
  static HdDataSourceLocator parsed(const std::string &locator) {
    const TfTokenVector names = TfToTokenVector(TfStringSplit(locator, "/"));
    return HdDataSourceLocator(names.size(), names.data());
  }
  HdSampledDataSourceHandle source(const std::string &path, const std::string &locator) const {
    return HdSampledDataSource::Cast(resolved_->GetDataSource(SdfPath(path), parsed(locator)));
  }

  UsdImagingStageSceneIndexRefPtr stage_;
  HdsiSceneGlobalsSceneIndexRefPtr globals_;
  HdSceneIndexBaseRefPtr resolved_;
  std::map<SdfPath, HdDataSourceLocatorSet> dirtied_;
};

PXR_BOOST_PYTHON_MODULE(hydra_probe) {
  python::class_<Probe, python::noncopyable>("Probe", python::init<UsdStagePtr>())
      .def("set_time", &Probe::set_time)
      .def("apply_edits", &Probe::apply_edits)
      .def("type", &Probe::type)
      .def("value", &Probe::value)
      .def("sample_times", &Probe::sample_times)
      .def("values_at_once", &Probe::values_at_once)
      .def("is_dirty", &Probe::is_dirty)
      .def("forget_notices", &Probe::forget_notices);
}
