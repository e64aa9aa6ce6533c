// Turns a recipe into the shapes and parameters that the library takes.
#pragma once

#include "groom.hpp"
#include "recipe.hpp"

namespace sinew::hydra {

// Only its rest poses have points.
render::Groom groom_of(const Recipe &recipe);

// An attribute that was made from `primvar` of `curves`, laid out as that is.
VtValue as_primvar(const Input &curves, const Primvar &primvar, const Attribute &attribute);

} // namespace sinew::hydra
