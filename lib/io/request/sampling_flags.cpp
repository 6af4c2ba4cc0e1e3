#include "io/request/sampling_flags.hpp"

#include "io/base/words.hpp"
#include "io/request/flags.hpp"

namespace texwarp::io {

FlagGroup sampling_flags(SamplingWishes& arguments) {
  Options& options = arguments.options;
  return {
      "Interpolation",
      {{"-n,--kernel", "NAME[,...]",
        "For all axes or for each: nearest, linear, bspline2 to bspline5\n"
        "(cubic is bspline3), keys (or bicubic), keys(A),\n"
        "catmull-rom, mitchell, gaussian, label, multi-label, or a sinc of\n"
        "radius R from 2 to 5: lanczosR, hammingR, cosineR, welchR, blackmanR\n"
        "(default: cubic, or label for a label map)",
        [&arguments](const std::string& value) {
          for (const std::string_view word : split(value, ',')) {
            arguments.kernels.push_back(Kernel::named(lower_case(word)));
          }
        }},
       {"--boundary", "NAME[,...]",
        "How the samples continue: mirror, reflect, clamp, wrap or constant\n"
        "(default: mirror for B-splines, else clamp)",
        [&arguments](const std::string& value) {
          for (const std::string_view word : split(value, ',')) {
            arguments.boundaries.push_back(boundary_named(word));
          }
        }},
       {"--outside", "RULE",
        "Beyond the image: fill (default), fill-centres, extend, nearest,\n"
        "or keep (the values of the reference)",
        [&options](const std::string& value) { options.outside = outside_named(value); }},
       {"-f,--fill", "VALUE[,...]",
        "In real units, for all channels or for each; nan; or min, the input's\n"
        "lowest value (default 0, or -1024 for DICOM CT)",
        [&arguments](const std::string& value) {
          arguments.fill_with_minimum = value == "min";
          if (!arguments.fill_with_minimum) {
            arguments.fill = parse_numbers(value);
          }
        }},
       switch_flag("--antialias", "Low-pass every axis that shrinks, whatever the kernel",
                   options.antialias),
       {"--no-antialias", "", "Never low-pass (default: a shrink by more than 1.5, without -n)",
        [&arguments](const std::string&) { arguments.may_low_pass = false; }},
       switch_flag("--clip", "Keep results within the range of the input", options.clip),
       switch_flag("--argmax", "Write the number of the largest channel or frame", options.argmax),
       {"--no-prefilter", "", "Take the input as B-spline coefficients",
        [&options](const std::string&) { options.prefilter = false; }}}};
}

}  // namespace texwarp::io
