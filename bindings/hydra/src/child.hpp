// The curves that the procedural makes: the hair's prim, with the points of a frame laid over it.
#pragma once

#include "frame.hpp"

namespace sinew::hydra {

// `margin` is what the extent adds around the points.
HdContainerDataSourceHandle child_data(const std::shared_ptr<Frame> &frame, const Prim &procedural, double margin);

// What of the child differs from one frame to the next, if neither the hair's prim nor the procedural's has changed.
HdDataSourceLocatorSet moving_locators(const Recipe &recipe);

} // namespace sinew::hydra
