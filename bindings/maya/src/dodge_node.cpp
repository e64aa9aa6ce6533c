// sinewDodge: bends a groom out of a collider.
#include "host.hpp"
#include "node.hpp"
#include "parameters.hpp"

namespace sinew_maya {
namespace {

struct DodgeAttributes : Schema {
  MObject now = time();
  MObject groom = data("inGroom", Id::shape, 0);
  MObject collider = data("inCollider", Id::shape, 0);
  MObject skin = data("inSkin", Id::shape, 0);
  Parameters parameters{*this, "dodge", Parameters::Keys::all, {"debug_output"}};
  MObject temporal = parameters.attribute("temporal");
  MObject out_shape = data("outShape", Id::shape, output);
  MObject uncleared = numeric("outUncleared", MFnNumericData::kInt, output);
  MObject state = data("outState", Id::state, output | hidden);
};

sinew::Collider collider_in(const sinew::Context &context, const Shape &shape, const Points &pose) {
  return shape.collider(context, shape.layout->geometry(pose));
}

class DodgeNode : public SimulatingNode {
public:
  explicit DodgeNode(const DodgeAttributes &attributes)
      : SimulatingNode(attributes, attributes.state, attributes.temporal), attributes_(attributes) {}

private:
  void evaluate(MDataBlock &block) override {
    const SharedShape groom = input_shape(block, attributes_.groom), skin = input_shape(block, attributes_.skin),
                      collider = input_shape(block, attributes_.collider);
    if (!groom || !collider) return pass_through(block);
    const double frame = input_frame(block, attributes_.now);
    const bool temporal = input(block, attributes_.temporal).asBool();
    Values values = attributes_.parameters.read(block, Parameters::Which::fixed);

    const size_t curves = groom->layout->fingerprint;
    values.fingerprint.add(thread_limit()).add(curves).add(collider->layout->fingerprint);
    values.fingerprint.add(skin ? skin->layout->fingerprint : 0);
    const Interruptible interruptible(false);
    if (!dodge_ || origin_ != values.fingerprint.value) {
      make(*groom, *collider, skin.get(), values.params);
      origin_ = values.fingerprint.value;
    }
    dodge_->set(attributes_.parameters.read(block, Parameters::Which::animatable).params);
    // The data block's history is the one for this evaluation context, and outlasts a change of parameters.
    const auto history = history_of(block, curves);
    history && temporal ? dodge_->restore(history->bytes) : dodge_->forget();

    const sinew_points points = sinew::view(groom->points), obstacle = sinew::view(collider->points),
                       scalp = skin ? sinew::view(skin->points) : sinew_points{};
    auto bent = std::make_shared<Shape>(Shape{groom->layout, Points(groom->points.size())});
    const size_t uncleared = dodge_->apply({&points, &obstacle, skin ? &scalp : nullptr, nullptr, nullptr, &frame},
                                           sinew::view_out(bent->points));
    write(block, bent, uncleared, temporal ? std::make_shared<State>(State{frame, curves, dodge_->save()}) : nullptr);
  }

  std::shared_ptr<const State> history_of(MDataBlock &block, size_t curves) const {
    const auto history = StateData::read(block.outputValue(attributes_.state));
    return history && history->origin == curves ? history : nullptr;
  }

  void make(const Shape &groom, const Shape &collider, const Shape *skin, const sinew::Params &params) {
    // Hair and skin must be in one pose.
    const bool at_rest = !groom.layout->rest.empty() && (!skin || !skin->layout->rest.empty());
    const auto pose = [&](const Shape &shape) -> const Points & { return at_rest ? shape.modelled() : shape.points; };
    context_ = shared_context();
    const auto scalp = skin ? std::optional(collider_in(*context_, *skin, pose(*skin))) : std::nullopt;
    dodge_ = sinew::Dodge(*context_, groom.layout->geometry(pose(groom)),
                          collider_in(*context_, collider, collider.modelled()), skin ? &*scalp : nullptr, params);
  }

  void write(MDataBlock &block, SharedShape groom, size_t uncleared, std::shared_ptr<const State> history) const {
    ShapeData::write(block.outputValue(attributes_.out_shape), std::move(groom));
    block.outputValue(attributes_.uncleared).setInt(static_cast<int>(uncleared));
    StateData::write(block.outputValue(attributes_.state), std::move(history));
  }

  void pass_through(MDataBlock &block) override { write(block, input_shape(block, attributes_.groom), 0, nullptr); }

  const DodgeAttributes &attributes_;
  std::shared_ptr<const sinew::Context> context_;
  std::optional<sinew::Dodge> dodge_;
  size_t origin_ = 0;
};

} // namespace

NodeType dodge_type() { return node_type<DodgeNode, DodgeAttributes>("sinewDodge", Id::dodge); }

} // namespace sinew_maya
