// A small pen font for captions, so that pictures need no font file. libgd has built-in fonts, but
// it loads some 40 more libraries, which makes every run of the command a quarter slower to start.
#pragma once

namespace texwarp::cli {

/// How much of pixel (x, y) of a 9 x 20 cell the letter covers, from 0 to 1. The font has the
/// lower case, the digits, some signs, and the capitals that name anatomical directions.
float ink(char letter, int x, int y);

}  // namespace texwarp::cli
