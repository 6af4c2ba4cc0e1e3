// DICOM series whose true content is known.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "cli/devices.hpp"
#include "cli/dicom_file.hpp"
#include "cli/itk_files.hpp"

namespace texwarp::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using Dicom = CommandTest;
using DicomGeometry = DeviceTest;

/// Each slice has the value z everywhere. The names run against the positions.
void save_heights(const std::string& folder, const std::vector<double>& heights,
                  DicomFile slice = {.slope = 0.25}) {
  int name = 9;
  for (const double z : heights) {
    slice.position[2] = z;
    std::ranges::fill(slice.values, static_cast<short>(z / slice.slope));
    slice.save(folder + "/" + std::to_string(name--));
  }
}

std::vector<double> first_of_each_slice(const std::string& path) {
  const ItkImage image = ItkImage::load(path);
  std::vector<double> values;
  for (std::size_t i = 0; i < image.values.size(); i += image.size[0] * image.size[1]) {
    values.push_back(image.values[i]);
  }
  return values;
}

TEST_P(DicomGeometry, UnevenSlicesGiveTheirHeightOnTheRegularGrid) {
  save_heights("ct", {0, 2.5, 5, 5.25, 12.75});
  // The range includes the fill.
  constexpr double tolerance = exact_tolerance * (1024 + 12.75);
  for (const std::string kernel : {"", "-n lanczos"}) {
    ASSERT_TRUE(warns(resample("-i ct -o out.nrrd " + kernel), "2.5 (2 times), 0.25, 7.5 mm"));
    EXPECT_LE(largest_difference(first_of_each_slice("out.nrrd"), {0, 2.5, 5, 7.5, 10, 12.5}),
              tolerance);
  }
  EXPECT_THAT(ItkImage::load("out.nrrd").spacing, ElementsAre(1, 1, 2.5));
  ASSERT_TRUE(warns(resample("-i ct -o out.nrrd -n nearest"), "unevenly"));
  EXPECT_THAT(first_of_each_slice("out.nrrd"), ElementsAre(0, 2.5, 5, 5.25, 12.75, 12.75));
}

constexpr DicomFile::Point sphere_centre{3, -2, 1};
constexpr double sphere_radius = 12;

/// 1000 inside, falling smoothly to 0 about the surface.
double sphere_at(const double* point) {
  const double distance = std::hypot(point[0] - sphere_centre[0], point[1] - sphere_centre[1],
                                     point[2] - sphere_centre[2]);
  return 500 * std::erfc((distance - sphere_radius) / 4);
}

void save_sphere(const std::string& folder, double degrees) {
  const double tilt = degrees * std::numbers::pi / 180;
  DicomFile slice{.columns = 48,
                  .rows = 56,
                  .cosines = {1, 0, 0, 0, std::cos(tilt), std::sin(tilt)},
                  .spacing = {0.9, 1.1},
                  .slope = 0.125};
  for (int k = -24; k <= 24; ++k) {
    slice.position = {-23, -25 * std::cos(tilt), k - 25 * std::sin(tilt)};
    slice.values.clear();
    for (int row = 0; row < slice.rows; ++row) {
      for (int column = 0; column < slice.columns; ++column) {
        const double value = sphere_at(slice.point_at(column, row).data());
        slice.values.push_back(static_cast<short>(std::lround(value / slice.slope)));
      }
    }
    slice.save(folder + "/" + std::to_string(k) + ".dcm");
  }
}

TEST_P(DicomGeometry, ASphereIsRoundAndInPlaceAtEitherTilt) {
  // The edge climbs 141 a millimetre, so this is a shift of 0.007 mm. It covers the stored levels
  // of 0.125, and the spline's own error on an edge 4 mm wide.
  constexpr double tolerance = 1;
  for (const auto& [degrees, flags] : {std::pair{20, ""}, {-20, ""}, {20, " --orient LPS"}}) {
    save_sphere("ct", degrees);
    ASSERT_TRUE(succeeds(resample(std::string("-i ct -f 0 -o out.nrrd") + flags)));
    const ItkImage out = ItkImage::load("out.nrrd");
    const std::vector<double> points = out.points();
    std::vector<double> truth;
    for (std::size_t i = 0; i < points.size(); i += 3) {
      truth.push_back(sphere_at(&points[i]));
    }
    EXPECT_LE(largest_difference(out.values, truth), tolerance) << degrees << flags;
    EXPECT_GT(std::ranges::max(out.values), 999);
    EXPECT_NEAR(out.axes[4] * out.axes[7] + out.axes[5] * out.axes[8], 0, 1e-9);
  }
  EXPECT_THAT(run("info ct").out, testing::ContainsRegex("DICOM.*tilt.degrees +20\n"));
}

TEST_P(DicomGeometry, PaddingBecomesTheFillBeforeThePrefilter) {
  DicomFile slice{.columns = 8, .rows = 1, .padding = -2000};
  slice.values = {-2000, -2000, -2000, -900, -900, -900, -900, -900};
  slice.save("ct/a");
  const auto result = [&](const std::string& flags) {
    EXPECT_TRUE(succeeds(resample("-i ct -o out.mha " + flags)));
    return ItkImage::load("out.mha").values;
  };
  EXPECT_THAT(result(""), ElementsAre(-1024, -1024, -1024, -900, -900, -900, -900, -900));
  // A step from -2000 would ring.
  EXPECT_THAT(result("-f min --size 19,1,1"), testing::Each(-900));
  EXPECT_EQ(
      largest_difference(result("-f nan -n linear"), {NAN, NAN, NAN, -900, -900, -900, -900, -900}),
      0);
}

TEXWARP_ON_EACH_DEVICE(DicomGeometry);

TEST_F(Dicom, AnEvenSeriesKeepsItsGridAndValues) {
  DicomFile slice{.cosines = {0, 1, 0, 0, 0, -1}, .spacing = {0.5, 0.75}, .intercept = -1024};
  std::vector<double> values;
  std::vector<double> points;
  for (int k = 0; k < 11; ++k) {
    slice.position = {7 - 1.5 * k, 2, 3};
    for (int i = 0; i < 12; ++i) {
      slice.values[i] = static_cast<short>(100 * k + i * i);
      values.push_back(slice.values[i] - 1024);
      std::ranges::copy(slice.point_at(i % 4, std::floor(i / 4.0)), std::back_inserter(points));
    }
    slice.save("a scan/IM" + std::to_string(k * 7 % 11));
  }
  ASSERT_TRUE(succeeds("resample -i 'a scan' -o out.nii.gz"));
  const ItkImage out = ItkImage::load("out.nii.gz");
  EXPECT_EQ(out.type, "short");
  EXPECT_EQ(out.values, values);
  EXPECT_EQ(out.points(), points);
}

TEST_F(Dicom, EachSliceIsScaledByItsOwnSlope) {
  for (int k = 0; k < 3; ++k) {
    DicomFile{.position = {0, 0, 1.0 * k},
              .slope = 0.5 + k,
              .intercept = -1.0 * k,
              .values = std::vector<short>(12, 7)}
        .save("pet/" + std::to_string(k));
  }
  ASSERT_TRUE(succeeds("resample -i pet -o out.nrrd -n nearest"));
  EXPECT_THAT(first_of_each_slice("out.nrrd"), ElementsAre(3.5, 9.5, 15.5));
}

TEST_F(Dicom, AnEnhancedFileGivesWhatItsFramesDoAsSingleFiles) {
  std::vector<DicomFile> frames;
  for (const double z : {5.0, 0.0, 2.5, 12.75, 5.25}) {
    DicomFile frame{.position = {1, 2, z},
                    .cosines = {1, 0, 0, 0, 0.96, 0.28},
                    .spacing = {0.5, 0.75},
                    .slope = 1 + z,
                    .intercept = -z};
    std::ranges::copy(noise(frame.values.size(), frames.size()), frame.values.begin());
    frame.save("singles/" + std::to_string(frames.size()));
    frames.push_back(frame);
  }
  DicomFile::save_enhanced(frames, "whole.dcm");
  ASSERT_TRUE(warns("resample -i singles -o want.nii", "unevenly"));
  ASSERT_TRUE(warns("resample -i whole.dcm -o out.nii", "unevenly"));
  EXPECT_TRUE(read_bytes("out.nii") == read_bytes("want.nii"));

  std::string bytes = read_bytes("whole.dcm");
  write_bytes("cut.dcm", bytes.substr(0, bytes.size() - 2));
  EXPECT_TRUE(fails(1, "info cut.dcm", "cut off"));
  bytes[bytes.find(std::string("\x28\0\x08\0IS", 6)) + 8] = '4';
  write_bytes("miscounted.dcm", bytes);
  EXPECT_TRUE(fails(1, "info miscounted.dcm", "holds 120 bytes of pixels, but declares 96"));
  frames.push_back(frames[1]);
  DicomFile::save_enhanced(frames, "twice.dcm");
  EXPECT_TRUE(
      fails(1, "info twice.dcm", "(frame 6): lies at the same position as twice.dcm (frame 2)"));
}

TEST_F(Dicom, OnlyCtIsFilledWithAir) {
  write_bytes("away.txt", "1 0 0 99\n0 1 0 0\n0 0 1 0\n");
  for (const auto& [modality, fill] : {std::pair{"CT", -1024}, {"MR", 0}}) {
    save_heights("scan", {1, 2}, {.modality = modality});
    ASSERT_TRUE(warns("resample -i scan -t lps:away.txt -o out.nrrd", "does not overlap"));
    EXPECT_THAT(ItkImage::load("out.nrrd").values, testing::Each(fill));
  }
}

TEST_F(Dicom, SeveralSeriesAreListedAndOneIsPicked) {
  save_heights("study/a", {0, 1, 2}, {.series = 2});
  save_heights("study/b", {5, 7}, {.modality = "MR", .series = 10});
  EXPECT_TRUE(fails(1, "resample -i study -o out.nii", "2 (CT, 4x3x3); 10 (MR, 4x3x2)"));
  EXPECT_TRUE(fails(1, "info study --series 3", "has no series '3'"));
  for (const std::string name : {"10", "2.25.10"}) {
    ASSERT_TRUE(succeeds("resample -i study -o out.nrrd --series " + name));
    EXPECT_THAT(first_of_each_slice("out.nrrd"), ElementsAre(5, 7));
  }
  DicomFile{.cosines = {0, 1, 0, 0, 0, -1}, .series = 2}.save("study/localiser");
  EXPECT_TRUE(fails(1, "info study --series 2", "2.1 (CT, 4x3x3); 2.2 (CT, 4x3x1)"));
  EXPECT_TRUE(succeeds("info study --series 2.1"));
}

TEST_F(Dicom, SeriesWithoutUidsAreToldByTheirNumbers) {
  save_heights("study/a", {0, 1, 2}, {.series = 2, .has_uid = false});
  save_heights("study/b", {5, 7}, {.series = 3, .has_uid = false});
  ASSERT_TRUE(succeeds("resample -i study -o out.nrrd --series 3"));
  EXPECT_THAT(first_of_each_slice("out.nrrd"), ElementsAre(5, 7));
}

TEST_F(Dicom, StrayFilesDoNoHarm) {
  save_heights("ct", {0, 1, 2});
  write_bytes("ct/LOCKFILE", "");
  write_bytes("ct/notes.txt", std::string(500, 'x'));
  write_bytes("ct/._9", std::string("\0\5\26\7", 4) + std::string(4092, '\0'));
  ItkImage::make({20, 20}, "unsigned_char").save("ct/thumbnail.png");
  fs::create_symlink("absent", "ct/link");
  fs::create_directory("ct/nothing");
  // A DICOM object that is no image: the class of a curve, and no rows or pixels.
  std::string other = read_bytes("ct/9");
  other.resize(other.find(std::string("\x28\0\2\0US", 6)));
  for (int copy = 0; copy < 2; ++copy) {
    other.replace(other.find("5.1.4.1.1.2"), 11, "5.1.4.1.1.9");
  }
  write_bytes("ct/curve.dcm", other);
  ASSERT_TRUE(succeeds("resample -i ct -o out.nrrd -n nearest"));
  EXPECT_THAT(first_of_each_slice("out.nrrd"), ElementsAre(0, 1, 2));
}

TEST_F(Dicom, ASliceCutOffAnywhereIsAnErrorThatNamesIt) {
  save_heights("ct", {0, 1, 2});
  const std::string whole = read_bytes("ct/7");
  for (std::size_t length = whole.size() - 1; length > 37; length -= 37) {
    write_bytes("ct/7", whole.substr(0, length));
    EXPECT_TRUE(fails(1, "resample -i ct -o out.nii", "ct/7: ")) << length;
  }
}

TEST_F(Dicom, WhatCannotBeStackedIsAnError) {
  save_heights("twice", {0, 1, 1, 2});
  EXPECT_TRUE(fails(1, "resample -i twice -o out.nii", "lies at the same position as twice/"));
  save_heights("crooked", {0, 2});
  DicomFile{.position = {0.5, 0, 1}}.save("crooked/aside");
  EXPECT_TRUE(fails(1, "resample -i crooked -o out.nii", "aside: lies 0.5 pixels beside"));
  DicomFile{.image_type = "ORIGINAL\\MOSAIC"}.save("mosaic.dcm");
  EXPECT_TRUE(fails(1, "resample -i mosaic.dcm -o out.nii", "is a mosaic"));
  DicomFile{.spacing = {0, 1}}.save("flat.dcm");
  EXPECT_TRUE(fails(1, "resample -i flat.dcm -o out.nii", "spacing"));
  EXPECT_TRUE(fails(2, "resample -i twice/* -o out.nii", "give -i their folder"));
  fs::create_directory("empty");
  EXPECT_TRUE(fails(1, "resample -i empty -o out.nii", "no DICOM images"));
}

TEST_F(Dicom, ASeriesIsAReferenceByItsRegularGrid) {
  save_heights("ct", {0, 2, 4, 8});
  ItkImage::make({4, 3, 9}).save("in.mha");
  ASSERT_TRUE(warns("resample -i in.mha -r ct -o out.mha", "unevenly"));
  EXPECT_THAT(ItkImage::load("out.mha").size, ElementsAre(4, 3, 5));
  EXPECT_THAT(run("info ct").out, HasSubstr("2 (2 times), 4 mm"));
}

}  // namespace
}  // namespace texwarp::test
