#include "settings.hpp"

#include <list>

#include "parameters.hpp"

namespace sinew::arnold {
namespace {

// Arnold keeps the pointer.
const char **lasting_words(const Parameter &parameter) {
  static std::list<std::vector<const char *>> all;
  auto &words = all.emplace_back();
  for (const std::string &word : parameter.choices) words.push_back(word.c_str());
  words.push_back(nullptr);
  return words.data();
}

double number_of(const AtNode *node, const Parameter &parameter) {
  const AtString name = interned(parameter.name);
  if (parameter.type == Type::Bool) return AiNodeGetBool(node, name);
  if (parameter.type == Type::UInt) return AiNodeGetUInt(node, name);
  if (parameter.type == Type::Int) return AiNodeGetInt(node, name);
  // Rounding to a float must not change a default, or take a limit out of range.
  const float value = AiNodeGetFlt(node, name);
  for (const double exact : {parameter.number, parameter.range->first, parameter.range->second}) {
    if (value == static_cast<float>(exact)) return exact;
  }
  return value;
}

} // namespace

void declare_parameters(const char *node, AtList *params, AtNodeEntry *entry) {
  for (const Parameter &parameter : parameters_of(node)) {
    const char *name = parameter.name.c_str();
    switch (parameter.type) {
    case Type::Float: AiParameterFlt(name, static_cast<float>(parameter.number)); break;
    case Type::Int: AiParameterInt(name, static_cast<int>(parameter.number)); break;
    case Type::UInt: AiParameterUInt(name, static_cast<unsigned>(parameter.number)); break;
    case Type::Bool: AiParameterBool(name, parameter.number != 0); break;
    case Type::Enum: AiParameterEnum(name, static_cast<int>(parameter.number), lasting_words(parameter)); break;
    case Type::String: AiParameterStr(name, parameter.text.c_str()); break;
    case Type::Strings: AiParameterArray(name, AiArrayAllocate(0, 1, AI_TYPE_STRING)); break;
    case Type::Node: AiParameterNode(name, nullptr); break;
    case Type::Nodes: AiParameterArray(name, AiArrayAllocate(0, 1, AI_TYPE_NODE)); break;
    }
    AiMetaDataSetBool(entry, AtString(name), AtString("_triggers_reload"), true);
  }
}

Params params_of(const AtNode *node, const char *kind) {
  Params params(kind);
  for (const Parameter &parameter : parameters_of(AiNodeEntryGetName(AiNodeGetNodeEntry(node)))) {
    if (parameter.kind != kind) continue;
    const char *name = parameter.name.c_str();
    if (parameter.type == Type::Enum) {
      params.set_text(name, choice_of(node, name));
    } else if (parameter.type == Type::String) {
      params.set_text(name, string_of(node, name));
    } else if (parameter.type == Type::Strings) {
      params.set_names(name, strings_of(node, name));
    } else if (const double value = number_of(node, parameter); value != parameter.number) {
      params.set(name, value);
    }
  }
  return params;
}

std::string choice_of(const AtNode *node, const char *name) {
  const AtEnum words = AiParamGetEnum(AiNodeEntryLookUpParameter(AiNodeGetNodeEntry(node), AtString(name)));
  const char *word = AiEnumGetString(words, AiNodeGetInt(node, AtString(name)));
  if (!word) fail(std::string("'") + name + "' of '" + name_of(node) + "' is none of its choices");
  return word;
}

render::Files files_of(const AtNode *node, const std::string &curves, double frame) {
  const auto is_on = [&](const char *name) { return AiNodeGetBool(node, AtString(name)); };
  const render::FileSettings settings{string_of(node, "capture_file"), string_of(node, "history_file"),
                                      is_on("write_capture"),          is_on("write_history"),
                                      is_on("temporal"),               AiNodeGetInt(node, AtString("start_frame"))};
  return render::files_at(settings, curves, frame);
}

} // namespace sinew::arnold
