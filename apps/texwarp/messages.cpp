#include "messages.hpp"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <locale>

namespace texwarp::cli {
namespace {

/// C0, DEL and C1; Unicode's Bidi_Control; and its separators of lines and paragraphs.
bool is_control(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0x61C || c == 0x200E || c == 0x200F ||
         (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

std::string spelled(const char* prefix, int digits, std::uint32_t code) {
  return text(prefix, std::hex, std::setfill('0'), std::setw(digits), code);
}

std::string line_of(const char* kind, const std::string& message) {
  return text(errors_go_to_terminal() ? erase_line : "", "texwarp: ", kind, ": ",
              printable(message), '\n');
}

}  // namespace

std::string printable(std::string_view characters) {
  const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::u8string bytes(characters.begin(), characters.end());
  const char8_t* const end = bytes.data() + bytes.size();
  std::string shown;
  for (const char8_t *at = bytes.data(), *next = at; at < end; at = next) {
    std::mbstate_t state{};
    char32_t code = 0;
    char32_t* decoded = &code;
    utf8.in(state, at, end, next, &code, &code + 1, decoded);
    if (*at == '\n' || *at == '\r' || *at == '\t') {
      shown += ' ';
    } else if (decoded == &code || (is_control(code) && code < 0x80)) {
      shown += spelled("\\x", 2, *at);
      next = at + 1;
    } else if (is_control(code)) {
      shown += spelled("\\u", 4, code);
    } else {
      shown.append(at, next);
    }
  }
  return shown;
}

std::string error_line(const std::string& message) { return line_of("error", message); }
void print_warning(const std::string& message) { std::cerr << line_of("warning", message); }
void print_note(const std::string& message) { std::cerr << line_of("note", message); }

std::string timing_line(std::string_view step, double milliseconds, const std::string& remark) {
  return text(std::left, std::setw(10), step, std::right, std::fixed, std::setprecision(1),
              std::setw(8), milliseconds, " ms", remark.empty() ? "" : "  ", printable(remark),
              "\n");
}

std::string sampling_lines(const JobTimes& times) {
  return timing_line("prefilter", times.prefilter_ms, "") +
         timing_line("sample", times.resample_ms - times.prefilter_ms, times.path);
}

bool errors_go_to_terminal() {
  const char* kind = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe)
  return isatty(STDERR_FILENO) == 1 && kind != nullptr && std::string_view(kind) != "dumb";
}

void clear_progress() { std::cerr << (errors_go_to_terminal() ? erase_line : ""); }

}  // namespace texwarp::cli
