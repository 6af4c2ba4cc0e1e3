// The public enumerations that device code reads too.
#pragma once

namespace texwarp {

enum class ElementType {
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float16,
  float32,
  float64,
};

/// The bits of an IEEE 754 binary16 number.
struct Half {
  unsigned short bits;
};

/// How the samples `a b c` continue past their ends.
enum class Boundary {
  mirror,    ///< c b | a b c | b a
  reflect,   ///< b a | a b c | c b
  clamp,     ///< a a | a b c | c c
  wrap,      ///< b c | a b c | a b
  constant,  ///< The fill value.
  /// The default. It acts as `mirror`, but lets `Outside::automatic` mean `fill`.
  automatic,
};

/// What a position outside the image gives. The outer voxel faces lie at -0.5 (which is inside)
/// and n - 0.5 (which is not).
enum class Outside {
  extend,        ///< The image, as the boundary continues it.
  fill,          ///< The fill value past the faces.
  fill_centres,  ///< The fill value past the edge samples, 0 and n - 1.
  nearest,       ///< Past the faces, the value at the nearest sample.
  keep,          ///< Past the faces, the output element is left as it was.
  /// The default. It acts as `extend` if a boundary is set on any axis, and otherwise as `fill`.
  automatic,
};

/// How a label kernel chooses among ids whose votes are tied.
enum class LabelTies {
  nearest,   ///< The nearest sample that holds one of them decides, which favours no id.
  smallest,  ///< The smallest, as in ANTs and SimpleITK.
};

/// How a value is converted to an integer type. Every mode clamps to the type's range, and turns
/// NaN into 0.
enum class Rounding {
  nearest,    ///< Halves go to the even neighbour.
  truncate,   ///< Toward zero, as in ITK; a value within rounding error of an integer becomes it.
  half_away,  ///< To nearest, with halves away from zero, as in SciPy.
};

}  // namespace texwarp
