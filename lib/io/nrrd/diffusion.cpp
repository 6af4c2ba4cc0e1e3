#include "io/nrrd/nrrd_keys.hpp"

#include <algorithm>
#include <iomanip>
#include <map>

#include "io/base/memory.hpp"
#include "io/base/vectors.hpp"
#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

constexpr std::string_view b_value_key = "DWMRI_b-value";
constexpr std::string_view gradient_key = "DWMRI_gradient_";
constexpr std::string_view matrix_key = "DWMRI_B-matrix_";
constexpr std::string_view repeat_key = "DWMRI_NEX_";

bool holds_direction(const KeyValue& entry) {
  return entry.key.starts_with(gradient_key) || entry.key.starts_with(matrix_key);
}

Vector unit_or_zero(const Vector& v) { return length(v) > 0 ? unit(v) : v; }

std::vector<double> numbers_in(const KeyValue& entry, std::size_t count) {
  const std::vector<double> numbers = to_numbers(words(entry.value));
  // The bound keeps squares and sums of the numbers finite.
  if (numbers.size() != count ||
      !std::ranges::all_of(numbers, [](double x) { return std::abs(x) < 1e50; })) {
    throw Flaw(entry.key, " needs ", count, count == 1 ? " number" : " numbers", ", not '",
               entry.value, "'");
  }
  return numbers;
}

/// The result's `b_value` is relative to the other frames', and its direction is in the measurement
/// frame.
Gradient weighting_in(const KeyValue& entry) {
  if (entry.key.starts_with(gradient_key)) {
    const std::vector<double> g = numbers_in(entry, 3);
    const Vector direction{g[0], g[1], g[2]};
    return {dot(direction, direction), direction};
  }
  // A B-matrix is nearly g g^T, so power iteration from its longest row quickly converges to g.
  const std::vector<double> b = numbers_in(entry, 6);
  const Square matrix{{{b[0], b[1], b[2]}, {b[1], b[3], b[4]}, {b[2], b[4], b[5]}}};
  Vector direction = std::ranges::max(matrix, {}, [](const Vector& row) { return length(row); });
  for (int power = 0; power < 32; ++power) {
    direction = unit_or_zero(matrix * direction);
  }
  return {b[0] + b[3] + b[5], direction};
}

std::string numbered(std::string_view key, Index frame) {
  return text(key, std::setw(4), std::setfill('0'), frame);
}

/// Whether they are equal, apart from the rounding error of a rotation and its inverse.
bool is_same_weighting(const Gradient& a, const Gradient& b) {
  return a.b_value == b.b_value && length(a.direction - b.direction) < 1e-9;
}

}  // namespace

bool is_diffusion_series(const NrrdFields& fields) {
  return fields.value_of(b_value_key) != nullptr &&
         std::ranges::any_of(fields.keys, holds_direction);
}

std::vector<Gradient> decode_gradients(const fs::path& path, const NrrdFields& fields,
                                       const ImageHeader& header) {
  std::map<Index, const KeyValue*> stated;
  std::map<Index, double> repeats;
  for (const KeyValue& entry : fields.keys) {
    const Index frame = to_whole_number(split(entry.key, '_').back()).value_or(-1);
    if (holds_direction(entry)) {
      if (frame < 0 || frame >= header.frames()) {
        throw Flaw("it has ", entry.key, ", but ", header.frames(), " frames");
      }
      stated[frame] = &entry;
    } else if (entry.key.starts_with(repeat_key)) {
      repeats[frame] = numbers_in(entry, 1)[0];
    }
  }
  expect_memory(static_cast<double>(header.frames()) * sizeof(Gradient),
                text(path.string(), ": its table of gradients"));
  std::vector<Gradient> gradients;
  double repeats_left = 0;
  for (Index frame = 0; frame < header.frames(); ++frame) {
    if (const auto entry = stated.find(frame); entry != stated.end()) {
      gradients.push_back(weighting_in(*entry->second));
      repeats_left = repeats.contains(frame) ? repeats[frame] - 1 : 0;
    } else if (repeats_left-- >= 1) {
      gradients.push_back(gradients.back());
    } else {
      throw Flaw("it has ", header.frames(), " frames, but no ", numbered(gradient_key, frame));
    }
  }
  // The stated b-value is that of the longest gradient. Others scale with their squared length.
  const double nominal =
      numbers_in({std::string(b_value_key), *fields.value_of(b_value_key)}, 1)[0];
  const double largest = std::ranges::max(gradients, {}, &Gradient::b_value).b_value;
  for (Gradient& gradient : gradients) {
    // Snap to integers, or gradients rounded to a few digits would split a shell: 999.9993, 1000.
    const double b_value = largest > 0 ? nominal * gradient.b_value / largest : 0;
    const bool nearly_whole = std::abs(b_value - std::round(b_value)) <= 2e-5 * b_value;
    gradient = {nearly_whole ? std::round(b_value) : b_value,
                unit_or_zero(header.basis.to_lps * gradient.direction)};
  }
  return gradients;
}

void encode_gradients(const ImageHeader& header, const NrrdNotes* source, NrrdFields& fields,
                      std::vector<std::string>& warnings) {
  const Basis basis = basis_of(fields);
  const bool had_any = source != nullptr && !source->gradients.empty();
  if (had_any ? basis == source->basis &&
                    std::ranges::equal(header.gradients, source->gradients, is_same_weighting)
              : header.gradients.empty()) {
    return;
  }
  if (std::ranges::any_of(
          fields.keys, [](const KeyValue& entry) { return entry.key.starts_with(matrix_key); })) {
    warnings.emplace_back("of each B-matrix, only the b-value and the main direction are kept");
  }
  std::erase_if(fields.keys, [](const KeyValue& entry) {
    return holds_direction(entry) || entry.key.starts_with(repeat_key) ||
           entry.key == b_value_key || entry.key == "modality";
  });
  if (header.gradients.empty()) {
    return;
  }
  const double nominal = std::ranges::max(header.gradients, {}, &Gradient::b_value).b_value;
  fields.keys.push_back({"modality", "DWMRI"});
  fields.keys.push_back({std::string(b_value_key), shortest_text(nominal)});
  // Other tools treat a frame with a lower b-value than this as unweighted.
  constexpr double least_b_value = 50;
  const Affine to_frame = Affine::from_linear(basis.to_lps).inverse();
  Index frame = 0;
  Index undirected = 0;
  for (const Gradient& gradient : header.gradients) {
    const double scale = gradient.b_value > 0 ? std::sqrt(gradient.b_value / nominal) : 0;
    const Vector g = scale * unit_or_zero(to_frame(gradient.direction));
    undirected += length(g) == 0 && gradient.b_value > least_b_value ? 1 : 0;
    fields.keys.push_back({numbered(gradient_key, frame++), joined(g, " ", shortest_text<double>)});
  }
  if (undirected > 0) {
    warnings.push_back(text("NRRD cannot hold a b-value without a direction, so ", undirected,
                            " frames get 0; .nii.gz keeps theirs"));
  }
}

}  // namespace texwarp::io
