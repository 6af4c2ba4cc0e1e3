#include "conformance/harness/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "conformance/harness/tolerances.hpp"
#include "reference/function.hpp"
#include "reference/positions.hpp"

namespace texwarp::test {
namespace {

using reference::Sample;
using Source = Sample::Source;

struct Element {
  Cell cell;
  Index channel;
  /// In the input.
  Vector index;
  Exact expected;
  double tolerance;
};

/// Gathers the wrong elements of one output.
class Tally {
 public:
  Tally(const char* label, const Array& output, Rounding rounding)
      : label_(label), output_(output), rounding_(rounding) {}

  /// Conversion is monotonic, so an integer may be one level off only where the reference is
  /// within the tolerance of a rounding tie.
  void expect(const Element& element) {
    const Exact got = output_.at(element.cell, element.channel);
    const ElementType type = output_.view.type;
    const Exact low = reference::convert(element.expected - element.tolerance, type, rounding_);
    const Exact high = reference::convert(element.expected + element.tolerance, type, rounding_);
    const Exact error = std::abs(got - element.expected);
    ++count_;
    if (std::isfinite(error)) {
      largest_ = std::max(largest_, error);
      squares_ += error * error;
    }
    // Whether a sum with an infinite term is infinite or NaN depends on its order.
    const bool spoiled = !std::isfinite(element.expected) && element.tolerance > 0;
    const bool right = std::isnan(low) ? std::isnan(got) : low <= got && got <= high;
    if (!right && !(spoiled && !std::isfinite(got))) {
      record(element, got, std::isfinite(error) ? error : HUGE_VALL);
    }
  }

  void report(std::ostream& out) const {
    if (wrong_ > 0) {
      out << "\n  " << label_ << ": " << wrong_ << " of " << count_ << " wrong (" << unwritten_
          << " still poison), within";
      for (const reference::Interval& axis : box_) {
        out << ' ' << axis.low << ".." << axis.high;
      }
      out << "\n    first: " << first_ << "\n    worst: " << worst_;
    }
    if (const Index damaged = output_.view.data != nullptr ? output_.damaged_guards() : 0) {
      out << "\n  " << label_ << ": " << damaged << " bytes outside the view were written";
    }
  }

  [[nodiscard]] double largest() const { return static_cast<double>(largest_); }
  [[nodiscard]] double rms() const {
    return static_cast<double>(std::sqrt(squares_ / std::max<Index>(count_, 1)));
  }

 private:
  void record(const Element& e, Exact got, Exact error) {
    unwritten_ += got == poison_of(output_.view.type) ? 1 : 0;
    for (int axis = 0; axis < max_rank; ++axis) {
      box_[axis].include(e.cell[axis]);
    }
    if (++wrong_ > 1 && error <= worst_error_) {
      return;
    }
    std::ostringstream out;
    out.precision(15);
    out << '(' << e.cell[0] << ' ' << e.cell[1] << ' ' << e.cell[2] << ") channel " << e.channel
        << " from index (" << e.index[0] << ' ' << e.index[1] << ' ' << e.index[2] << "): got "
        << got << ", expected " << e.expected;
    out.precision(3);
    out << " +- " << e.tolerance << ", off by " << error;
    worst_ = out.str();
    worst_error_ = error;
    first_ = wrong_ == 1 ? worst_ : first_;
  }

  const char* label_;
  const Array& output_;
  Rounding rounding_;
  Index count_ = 0;
  Index wrong_ = 0;
  Index unwritten_ = 0;
  Exact largest_ = 0;
  Exact squares_ = 0;
  Exact worst_error_ = 0;
  std::array<reference::Interval, max_rank> box_;
  std::string first_;
  std::string worst_;
};

class Judge {
 public:
  Judge(const Job& job, const Result& result)
      : job_(job),
        result_(result),
        space_(job.points_are_indices ? Geometry{job.image.size()} : job.image.view.geometry),
        mapping_(job.image.view.geometry, job.transform, job.grid),
        function_(job.image.view, job.options,
                  mapping_.index_matrix().value_or(reference::identity)),
        range_(reference::range_of(job.image.view, job.options.fill)),
        tolerance_(range_ * job.tolerance.value_or(exact_tolerance())),
        values_("values", result.values, job.options.rounding),
        gradients_("gradients", result.gradients, Rounding::nearest),
        hessians_("hessians", result.hessians, Rounding::nearest) {}

  Verdict verdict() {
    reference::for_each_cell(result_.values.size(), [&](const Cell& cell) {
      const Vector index = index_of(cell);
      const Sample sample = function_.at(index);
      expect_values(cell, index, sample);
      if (job_.derivatives > 0) {
        expect_derivatives(cell[0], index, sample.source);
      }
    });
    std::ostringstream faults;
    for (const Tally* tally : {&values_, &gradients_, &hessians_}) {
      tally->report(faults);
    }
    return {faults.str(), values_.largest() / range_, values_.rms() / range_};
  }

 private:
  [[nodiscard]] double exact_tolerance() const {
    const bool truncates =
        job_.options.rounding == Rounding::truncate && !reference::is_integer(job_.image.view.type);
    const double snap = job_.computes_in_double() ? double_snap : float_snap;
    if (reference::is_discrete(job_.options, job_.rank())) {
      return truncates ? snap : 0;
    }
    double share = job_.computes_in_double() ? double_tolerance : float_tolerance;
    if (!job_.computes_in_double() && !mapping_.index_matrix()) {
      // The amplitude of the data is half its range.
      share += job_.rank() * deformed_position_error * derivative_gain / 2;
    }
    return share + (job_.options.rounding == Rounding::truncate ? snap : 0);
  }

  [[nodiscard]] Vector index_of(const Cell& cell) const {
    if (!job_.points) {
      return mapping_(cell);
    }
    Vector point{};
    for (int axis = 0; axis < job_.rank(); ++axis) {
      point[axis] = static_cast<double>(job_.points->at({axis, cell[0], 0}));
    }
    return space_.index_at(point);
  }

  /// Any channel that is within the tolerance of the largest may win.
  [[nodiscard]] Exact winner(const Sample& sample, Exact got) const {
    const Index best = reference::argmax(sample.values);
    const bool tied =
        tolerance_ > 0 && got >= 0 && got < std::ssize(sample.values) &&
        sample.values[static_cast<Index>(got)] >= sample.values[best] - 2 * tolerance_;
    return tied ? std::floor(got) : best;
  }

  void expect_values(const Cell& cell, const Vector& index, const Sample& sample) {
    for (Index channel = 0; channel < result_.values.view.channels; ++channel) {
      Element element{cell, channel, index, sample.values[channel], 0};
      if (sample.source == Source::kept) {
        element.expected = job_.entry == Entry::in_place ? job_.image.at(cell, channel)
                                                         : poison_of(job_.output_type);
      } else if (sample.source == Source::fill) {
        // The fill may pass through a float on its way.
        const auto rounded = static_cast<float>(element.expected);
        const bool passed =
            !job_.computes_in_double() && result_.values.at(cell, channel) == rounded;
        element.expected = passed ? rounded : element.expected;
      } else if (job_.options.argmax) {
        element.expected = winner(sample, result_.values.at(cell));
      } else {
        element.tolerance = tolerance_;
      }
      values_.expect(element);
    }
  }

  /// The chain rule: sums the derivatives along the indices, for those along `coordinates`.
  void expect_derivative(Tally& tally, const Cell& cell, const Vector& index, Source source,
                         const std::vector<int>& coordinates) {
    const int rank = job_.rank();
    std::vector<double> sums(job_.image.view.channels);
    double tolerance = 0;
    for (int term = 0; term < (coordinates.size() == 1 ? rank : rank * rank); ++term) {
      std::array<int, max_rank> orders{};
      double factor = 1;
      double gain = 1;
      for (int digits = term; const int coordinate : coordinates) {
        ++orders[digits % rank];
        factor *= space_.to_index()[digits % rank][coordinate];
        gain *= derivative_gain;
        digits /= rank;
      }
      if (factor != 0 && source == Source::interpolated) {
        const std::vector<double> derivative = function_.derivative(index, orders);
        for (std::size_t channel = 0; channel < sums.size(); ++channel) {
          sums[channel] += factor * derivative[channel];
        }
        tolerance += std::abs(factor) * gain * tolerance_;
      }
    }
    for (Index channel = 0; channel < std::ssize(sums); ++channel) {
      const Exact expected = source == Source::kept ? poison_of(job_.output_type) : sums[channel];
      tally.expect({cell, channel, index, expected, tolerance});
    }
  }

  void expect_derivatives(Index point, const Vector& index, Source source) {
    for (int a = 0; a < job_.rank(); ++a) {
      expect_derivative(gradients_, {a, point, 0}, index, source, {a});
      for (int b = 0; b < job_.rank() && job_.derivatives > 1; ++b) {
        expect_derivative(hessians_, {a, b, point}, index, source, {a, b});
      }
    }
  }

  const Job& job_;
  const Result& result_;
  reference::Space space_;
  reference::GridMapping mapping_;
  reference::Function function_;
  double range_;
  double tolerance_;
  Tally values_;
  Tally gradients_;
  Tally hessians_;
};

}  // namespace

Verdict judge(const Job& job, const Result& result) { return Judge(job, result).verdict(); }

}  // namespace texwarp::test
