// The files that carry a capture and a dodge's history from one render to another.
#pragma once

#include <sinew.hpp>

namespace sinew::render {

// In a name, a run of `#` stands for the frame, and `<name>` for the name of the curves.
struct FileSettings {
  std::string capture, history;
  bool writes_capture = false, writes_history = false, is_temporal = false;
  // Up to this frame, no history is read.
  long start_frame = 1;
};

// A file that is not named is not used.
struct Files {
  std::string capture_in, capture_out, history_in, history_out;
};

Files files_at(const FileSettings &settings, const std::string &curves, double frame);

Bytes read_file(const std::string &path);
void write_file(const std::string &path, const Bytes &bytes);

} // namespace sinew::render
