#include "io/request/resampler.hpp"

namespace texwarp::io {

void ResampleArguments::check() const {
  transform.check();
  grid.check(transform);
  if (sampling.options.outside == Outside::keep &&
      (!grid.reference || !grid.spacing.empty() || !grid.size.empty() || grid.fit)) {
    throw UsageError("--outside keep needs --reference, whose grid and values it keeps");
  }
}

std::vector<FlagGroup> resample_flags(ResampleArguments& a) {
  const FlagGroup files{"Files",
                        {format_flag(a.format),
                         {"-u,--type", "TYPE",
                          "Of the output: uint8 to uint64, int8 to int64, float32 or float64\n"
                          "(default: that of the input)",
                          [&a](const std::string& value) { a.type = element_type_named(value); }},
                         saturate_flag(a.saturate),
                         {"--values", "KIND",
                          "What the channels are: vectors, which turn with the image, or channels",
                          [&a](const std::string& value) {
                            if (value != "vectors" && value != "channels") {
                              throw UsageError(text("'", value, "' is not vectors or channels"));
                            }
                            a.values = value == "vectors" ? Values::vectors : Values::channels;
                          }},
                         series_flag(a.input.series),
                         nifti_form_flag(a.input.form),
                         data_files_flag(a.input.data_files)}};
  FlagGroup transform = transform_flags(a.transform);
  transform.flags.push_back(switch_flag(
      "--modulate", "Scale values by the change of volume, so that totals are kept", a.modulate));
  return {files, grid_flags(a.grid), transform, sampling_flags(a.sampling),
          hardware_flags(a.sampling.options)};
}

}  // namespace texwarp::io
