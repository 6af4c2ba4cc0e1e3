#include "io/pictures/jpeg.hpp"
#include "io/pictures/png.hpp"
#include "io/pictures/tiff/tiff.hpp"

namespace texwarp::io {

const Format tiff_format{.name = "TIFF",
                         .extensions = ".tif .tiff",
                         .signatures = std::string_view("II*\0 MM\0* II+\0 MM\0+", 19),
                         .places = {.missing = true,
                                    .palette = true,
                                    .inverted_greys = true,
                                    .premultiplied_alpha = true},
                         .open = open_tiff,
                         .create = create_tiff,
                         .keeps_scaling = tiff_keeps_scaling};

const Format png_format{.name = "PNG",
                        .extensions = ".png",
                        .signatures = "\x89PNG",
                        .types = "uint8 uint16",
                        .places = {.palette = true},
                        .is_for_viewing = true,
                        .open = open_png,
                        .create = create_png};

const Format jpeg_format{.name = "JPEG",
                         .extensions = ".jpg .jpeg",
                         .signatures = "\xff\xd8\xff",
                         .types = "uint8",
                         .is_for_viewing = true,
                         .open = open_jpeg,
                         .create = create_jpeg};

}  // namespace texwarp::io
