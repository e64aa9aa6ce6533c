#include "shape.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace sinew::render {

Geometry geometry(const Shape &shape, const sinew_points &points) {
  Geometry made = shape.indices.empty() ? Geometry::curves(points, shape.counts)
                                        : Geometry::mesh(points, shape.counts, shape.indices);
  for (const auto &[name, info, values, labels] : shape.attributes) {
    if (info.width) {
      made.set_numbers(info.domain, name.c_str(), values, info.width);
    } else {
      made.set_text(info.domain, name.c_str(), labels, Indices(values.begin(), values.end()));
    }
  }
  return made;
}

size_t sum(const Indices &counts) { return std::accumulate(counts.begin(), counts.end(), size_t{0}); }

bool faces_fit(const Shape &mesh, size_t point_count) {
  const auto is_point = [&](int32_t index) { return index >= 0 && size_t(index) < point_count; };
  return !mesh.indices.empty() && sum(mesh.counts) == mesh.indices.size() &&
         std::all_of(mesh.counts.begin(), mesh.counts.end(), [](int32_t count) { return count >= 0; }) &&
         std::all_of(mesh.indices.begin(), mesh.indices.end(), is_point);
}

void reverse_faces(Shape &mesh) {
  auto corner = mesh.indices.begin();
  for (const int count : mesh.counts) {
    std::reverse(corner, corner + count);
    corner += count;
  }
}

void append_faces(Shape &joined, const Shape &mesh, size_t first_point) {
  for (const int32_t index : mesh.indices)
    joined.indices.push_back(static_cast<int32_t>(first_point) + index);
  joined.counts.insert(joined.counts.end(), mesh.counts.begin(), mesh.counts.end());
}

SegmentEnds::SegmentEnds(const std::string &name, const Indices &counts, const std::string &basis, bool is_pinned) {
  const int step = basis == "bezier" ? 3 : 1, skipped = basis == "bezier" || basis == "linear" || is_pinned ? 0 : 1;
  for (const int count : counts) {
    const int ends = (count - 2 * skipped - 1) / step + 1;
    if (ends < 2 || (count - 1) % step) {
      throw Error(SINEW_INVALID_ARGUMENT,
                  "'" + name + "' has a " + basis + " curve of " + std::to_string(count) + " points");
    }
    const size_t first_point = end_of_point.size(), first_end = point_of_end.size();
    for (int end = 0; end < ends; end++)
      point_of_end.push_back(first_point + skipped + end * step);
    for (int point = 0; point < count; point++) {
      end_of_point.push_back(first_end + std::clamp((point - skipped + step / 2) / step, 0, ends - 1));
    }
  }
}

std::vector<double> picked(const std::vector<double> &values, size_t width, const std::vector<size_t> &indices) {
  std::vector<double> all;
  all.reserve(indices.size() * width);
  for (const size_t at : indices)
    all.insert(all.end(), &values[at * width], &values[at * width] + width);
  return all;
}

Attribute text_attribute(const std::string &name, uint32_t domain, const std::vector<std::string> &texts) {
  Attribute made{name, {0, domain}, {}, {}};
  std::map<std::string, size_t> known;
  for (const std::string &label : texts) {
    const auto [entry, is_new] = known.emplace(label, known.size());
    if (is_new)
      made.labels.push_back(label);
    made.values.push_back(entry->second);
  }
  return made;
}

} // namespace sinew::render
