#include "files.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>

#include "shape.hpp"

namespace sinew::render {
namespace {

std::string file_name(std::string pattern, std::string name, long frame) {
  for (size_t first; (first = pattern.find('#')) != std::string::npos;) {
    const size_t length = std::min(pattern.find_first_not_of('#', first), pattern.size()) - first;
    char digits[32];
    std::snprintf(digits, sizeof digits, "%0*ld", static_cast<int>(std::min<size_t>(length, 20)), frame);
    pattern.replace(first, length, digits);
  }
  std::replace_if(name.begin(), name.end(), [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  const std::string token = "<name>";
  for (size_t first; (first = pattern.find(token)) != std::string::npos;)
    pattern.replace(first, token.size(), name);
  return pattern;
}

// The whole frame that a dodge counts a time to.
long whole_frame(double time) { return std::lround(std::ceil(time - 0.5)); }

} // namespace

Files files_at(const FileSettings &settings, const std::string &curves, double frame) {
  const auto &[capture, history, writes_capture, writes_history, is_temporal, start_frame] = settings;
  require(!writes_capture || !capture.empty(), "'write_capture' needs a 'capture_file'");
  require(is_temporal || (!writes_history && history.empty()), "a history needs 'temporal'");
  require(!is_temporal || history.find('#') != std::string::npos,
          "'temporal' needs a 'history_file' with # for the frame");
  const long whole = whole_frame(frame);
  Files files;
  (writes_capture ? files.capture_out : files.capture_in) = file_name(capture, curves, whole);
  if (whole > start_frame)
    files.history_in = file_name(history, curves, whole - 1);
  if (writes_history)
    files.history_out = file_name(history, curves, whole);
  return files;
}

Bytes read_file(const std::string &path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  Bytes bytes(error ? 0 : size);
  std::ifstream file(path, std::ios::binary);
  require(!error && file.read(reinterpret_cast<char *>(bytes.data()), bytes.size()), "cannot read '" + path + "'");
  return bytes;
}

// By way of another name, so that no other render reads half a file.
void write_file(const std::string &path, const Bytes &bytes) {
  const std::string partial = path + "." + std::to_string(std::random_device()());
  std::ofstream file(partial, std::ios::binary);
  file.write(reinterpret_cast<const char *>(bytes.data()), bytes.size());
  file.close();
  std::error_code error;
  if (file)
    std::filesystem::rename(partial, path, error);
  const bool is_written = file && !error;
  if (!is_written)
    std::filesystem::remove(partial, error);
  require(is_written, "cannot write '" + path + "'");
}

} // namespace sinew::render
