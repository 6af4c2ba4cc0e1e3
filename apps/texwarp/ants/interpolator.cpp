#include "ants/interpolator.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "io/base/words.hpp"
#include "io/request/flags.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {
namespace {

constexpr int sinc_radius = 3;
constexpr double gaussian_alpha = 1;
constexpr double multi_label_alpha = 4;

double parse_positive(std::string_view what, std::string_view word) {
  const double number = to_number(word).value_or(0);
  if (!std::isfinite(number) || number <= 0) {
    throw UsageError(text(what, " must be a number above zero, not '", word, "'"));
  }
  return number;
}

void expect_at_most(std::size_t count, const Term& term) {
  if (term.parameters.size() > count) {
    throw UsageError(text(term.name, " has too many parameters (", term.parameters.size(),
                          "; it takes ", count, ")"));
  }
}

}  // namespace

Interpolator::Interpolator(const Term& term) {
  const std::map<std::string, Window> windows{{"blackmanwindowedsinc", Window::blackman},
                                              {"cosinewindowedsinc", Window::cosine},
                                              {"hammingwindowedsinc", Window::hamming},
                                              {"lanczoswindowedsinc", Window::lanczos},
                                              {"welchwindowedsinc", Window::welch}};
  const std::string name = lower_case(term.name);
  const std::vector<std::string>& parameters = term.parameters;
  if (name == "linear" || name == "nearestneighbor") {
    expect_at_most(0, term);
    kernel_ = name == "linear" ? Kernel::linear() : Kernel::nearest();
  } else if (name == "bspline") {
    expect_at_most(1, term);
    kernel_ =
        Kernel::bspline(parameters.empty() ? 3 : static_cast<int>(parse_count(parameters[0])));
    boundary_ = Boundary::mirror;
  } else if (const auto window = windows.find(name); window != windows.end()) {
    expect_at_most(0, term);
    kernel_ = Kernel::sinc(window->second, sinc_radius, Normalisation::none);
    boundary_ = Boundary::constant;
  } else if (name == "genericlabel") {
    expect_at_most(1, term);
    kernel_ = Kernel::label().with_ties(LabelTies::smallest);
    if (!parameters.empty() && lower_case(parameters[0]) != "linear") {
      print_warning(text("as in ANTs, GenericLabel uses Linear and not ", parameters[0]));
    }
  } else if (name == "gaussian" || name == "multilabel") {
    take_gaussian(term);
  } else {
    throw UsageError(text("'", term.name, "' is not Linear, NearestNeighbor, BSpline, Gaussian, ",
                          "MultiLabel, GenericLabel, or Cosine-, Welch-, Hamming-, Lanczos- or ",
                          "BlackmanWindowedSinc"));
  }
}

void Interpolator::take_gaussian(const Term& term) {
  expect_at_most(2, term);
  const std::vector<std::string>& parameters = term.parameters;
  if (!parameters.empty()) {
    for (const std::string_view word : split(parameters[0], 'x')) {
      sigmas_.push_back(parse_positive("sigma", word));
    }
  }
  const bool has_alpha = parameters.size() == 2;
  if (lower_case(term.name) == "gaussian") {
    kernel_ =
        Kernel::gaussian(1, has_alpha ? parse_positive("alpha", parameters[1]) : gaussian_alpha);
    return;
  }
  kernel_ = Kernel::multi_label(1, multi_label_alpha).with_ties(LabelTies::smallest);
  if (has_alpha && parse_positive("alpha", parameters[1]) != multi_label_alpha) {
    print_warning(text("as in ANTs, MultiLabel uses an alpha of ", multi_label_alpha, " and not ",
                       parameters[1]));
  }
}

bool Interpolator::blends() const {
  return kernel_ != Kernel::nearest() && kernel_.family() != Kernel::Family::label &&
         kernel_.family() != Kernel::Family::multi_label;
}

void Interpolator::configure(Options& options, const Geometry& grid) const {
  options.kernel = kernel_;
  options.boundary = boundary_;
  const int rank = grid.size.rank();
  if (sigmas_.size() > 1 && std::ssize(sigmas_) != rank) {
    throw UsageError(text("--interpolation: ", sigmas_.size(), " sigmas for ", rank, " axes"));
  }
  for (int axis = 0; axis < rank && !sigmas_.empty(); ++axis) {
    const double samples = sigmas_[axis % sigmas_.size()] / grid.spacing[axis];
    options.kernel[axis] =
        kernel_.family() == Kernel::Family::gaussian
            ? Kernel::gaussian(samples, kernel_.alpha())
            : Kernel::multi_label(samples, kernel_.alpha()).with_ties(kernel_.ties());
  }
}

}  // namespace texwarp::cli::ants
