#include "io/request/flags.hpp"

#include <cmath>
#include <limits>

#include "io/base/words.hpp"

namespace texwarp::io {

void Flag::give(const std::string& word) const {
  try {
    take(word);
  } catch (const std::exception& error) {
    throw UsageError(text(long_name(), ": ", error.what()));
  }
}

std::vector<double> parse_numbers(const std::string& list) {
  std::vector<double> numbers;
  for (const std::string_view word : split(list, ',')) {
    const std::optional<double> number = to_number(word);
    if (!number) {
      throw UsageError(
          text("'", word, "' is not a number",
               words(word).size() > 1 || word.find_first_of("x;") != std::string_view::npos
                   ? "; a list has commas between"
                   : ""));
    }
    numbers.push_back(*number);
  }
  return numbers;
}

Index parse_count(std::string_view word) {
  const double number = to_number(word).value_or(-1);
  constexpr int most = std::numeric_limits<int>::max();
  if (number < 0 || number > most || number != std::floor(number)) {
    throw UsageError(text("'", word, "' is not a whole number from 0 to ", most));
  }
  return static_cast<Index>(number);
}

Flag switch_flag(std::string names, std::string help, bool& target) {
  return {std::move(names), "", std::move(help), [&target](const std::string&) { target = true; }};
}

FlagGroup hardware_flags(Options& options) {
  return {"Hardware",
          {{"--device", "DEVICE", "auto (default; follows TEXWARP_DEVICE), cpu, cuda or cuda:N",
            [&options](const std::string& value) { options.device = Device::named(value); }},
           {"--precision", "NAME", "exact (default), hardware (the GPU's texture filter) or fast",
            [&options](const std::string& value) { options.precision = precision_named(value); }},
           {"--threads", "N", "The most CPU threads to use (default 0: all)",
            [&options](const std::string& value) {
              options.threads = static_cast<int>(parse_count(value));
            }}}};
}

NiftiForm form_named(const std::string& name) {
  for (const auto& [each, form] : {std::pair{"sform", NiftiForm::sform},
                                   {"qform", NiftiForm::qform},
                                   {"itk", NiftiForm::itk}}) {
    if (name == each) {
      return form;
    }
  }
  throw UsageError(text("'", name, "' is not sform, qform or itk"));
}

Flag nifti_form_flag(std::optional<NiftiForm>& form) {
  return {"--xform", "FORM", "Where a NIfTI's sform and qform disagree: sform, qform or itk",
          [&form](const std::string& value) { form = form_named(value); }};
}

Flag format_flag(const Format*& format) {
  return {"--format", "NAME", "dicom: the output is a new folder, with a series of slices",
          [&format](const std::string& value) { format = &format_named(value); }};
}

Flag saturate_flag(bool& saturate) {
  return switch_flag("--saturate", "Let -u cut off the values that its type cannot hold", saturate);
}

Flag data_files_flag(DataFiles& data_files) {
  return {"--external-data", "", "Let a header read data files outside its own folder",
          [&data_files](const std::string&) { data_files = DataFiles::anywhere; }};
}

}  // namespace texwarp::io
