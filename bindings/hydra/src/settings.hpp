// The primvars of the procedural itself: its inputs, its files and the parameters of Sinew's tables.
#pragma once

#include "files.hpp"
#include "scene.hpp"

namespace sinew::hydra {

// What is set of one table.
struct Table {
  const char *kind;
  std::map<std::string, VtValue> values = {};

  Params params() const;
  // Of a text or a choice, with its default.
  std::string text(const std::string &name) const;
  std::vector<std::string> names(const std::string &name) const;
  // Every text and name, set or by default. The attributes that the library reads are among them.
  std::vector<std::string> words() const;

  bool operator==(const Table &other) const { return values == other.values; }
};

struct Settings {
  // Empty if not given.
  SdfPath hair, rest_skin, skin, rest_guides, guides;
  VtArray<SdfPath> colliders;
  Table context{"context"}, deform{"guide_deform"}, collider{"collider"}, dodge{"dodge"};
  render::FileSettings files;
  // In place of the host's.
  std::optional<double> frame;

  explicit Settings(const Prim &procedural);
};

// These two take any settings, so that a faulty procedural still watches its inputs.
SdfPathVector targets_of(const Prim &procedural);
bool names_files_by_frame(const Prim &procedural);

} // namespace sinew::hydra
