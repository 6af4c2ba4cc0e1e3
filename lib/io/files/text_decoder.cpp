#include "io/files/decoder.hpp"

#include <cctype>
#include <charconv>
#include <cstring>
#include <utility>

#include "io/base/errors.hpp"
#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

template <class T>
std::optional<T> to_element(std::string_view word) {
  T value{};
  const char* const last = std::to_address(word.end());
  if (const auto [end, error] = std::from_chars(std::to_address(word.begin()), last, value);
      error == std::errc{} && end == last) {
    return value;
  }
  // Rarer spellings: "+3", "1e+06" for an integer, or a float that is too small for its type.
  const std::optional<double> number = to_number(word);
  const bool fits =
      number && in_range<T>(*number) && (std::is_floating_point_v<T> || to_whole_number(word));
  return fits ? std::optional(static_cast<T>(*number)) : std::nullopt;
}

class TextDecoder final : public Decoder {
 public:
  TextDecoder(InputFile file, Encoding encoding, ElementType type)
      : input_(std::move(file)), encoding_(encoding), type_(type) {}

  std::size_t read(std::span<std::byte> bytes) override {
    const std::size_t width = encoding_ == Encoding::hex ? 1 : size_of(type_);
    std::size_t done = 0;
    for (; done < bytes.size() && next_word(); done += width) {
      if (!(encoding_ == Encoding::hex ? store_byte(&bytes[done]) : store_number(&bytes[done]))) {
        throw FileError(input_.path(), "'", word_, "' in its data is not ",
                        encoding_ == Encoding::hex ? "a hexadecimal byte"
                                                   : text("a number of the type ", name(type_)));
      }
    }
    return done;
  }

 private:
  bool next_word() {
    // A double in full, without an exponent, has fewer digits than this.
    constexpr std::size_t longest_number = 1100;
    const bool hex = encoding_ == Encoding::hex;
    word_.clear();
    while (word_.size() < (hex ? 2 : longest_number) && !input_.pending().empty()) {
      const char c = input_.pending().front();
      input_.take(1);
      if (c != ',' && std::isspace(static_cast<unsigned char>(c)) == 0) {
        word_ += c;
      } else if (!hex && !word_.empty()) {
        break;
      }
    }
    if (word_.size() == longest_number) {
      throw FileError(input_.path(), "its data is not numbers as text");
    }
    return !word_.empty();
  }

  bool store_byte(std::byte* to) const {
    std::uint8_t value = 0;
    const char* const first = word_.data();
    const bool whole = std::from_chars(first, first + word_.size(), value, 16).ptr - first == 2;
    *to = std::byte{value};
    return whole;
  }

  bool store_number(std::byte* to) const {
    return visit_type(type_, [&]<class T>(T) {
      const std::optional<T> value = to_element<T>(word_);
      if (value) {
        std::memcpy(to, &*value, sizeof(T));
      }
      return value.has_value();
    });
  }

  Chunks input_;
  Encoding encoding_;
  ElementType type_;
  std::string word_;
};

}  // namespace

std::unique_ptr<Decoder> text_decoder(InputFile file, Encoding encoding, ElementType type) {
  return std::make_unique<TextDecoder>(std::move(file), encoding, type);
}

}  // namespace texwarp::io
