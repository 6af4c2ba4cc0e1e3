#include "io/transforms/transform_record.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>

#include "io/base/errors.hpp"
#include "io/base/memory.hpp"
#include "io/files/file.hpp"

namespace texwarp::io {
namespace {

// Deflate shrinks data by at most 1032 times.
constexpr double greatest_compression = 1100;
constexpr std::size_t longest_type_name = 256;

/// A call of HDF5 returned an error, or a file is not as HDF5 would have written it.
struct Hdf5Failure : std::exception {};

void expect_sound(bool is_sound) {
  if (!is_sound) {
    throw Hdf5Failure{};
  }
}

template <class Status>
Status succeeded(Status status) {
  expect_sound(status >= 0);
  return status;
}

class Hdf5Handle {
 public:
  explicit Hdf5Handle(hid_t id) : id_(succeeded(id)) {}
  Hdf5Handle(const Hdf5Handle&) = delete;
  Hdf5Handle& operator=(const Hdf5Handle&) = delete;
  ~Hdf5Handle() { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// While it lives, HDF5 prints no errors of this thread.
class QuietHdf5 {
 public:
  QuietHdf5() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &stream_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  QuietHdf5(const QuietHdf5&) = delete;
  QuietHdf5& operator=(const QuietHdf5&) = delete;
  ~QuietHdf5() { H5Eset_auto2(H5E_DEFAULT, printer_, stream_); }

 private:
  H5E_auto2_t printer_ = nullptr;
  void* stream_ = nullptr;
};

/// Returns `name` after checking that it is a hard link. Any other link could lead out of the file.
const char* own_member(hid_t group, const std::string& name) {
  H5L_info_t link{};
  succeeded(H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT));
  if (link.type != H5L_TYPE_HARD) {
    throw Flaw(name, " is a link, which could lead to another file");
  }
  return name.c_str();
}

/// The number of elements in a dataset. Data in other files is refused first, because a virtual
/// dataset would open its source files when asked for its size.
std::size_t checked_length(hid_t set) {
  const Hdf5Handle storage(H5Dget_create_plist(set));
  if (H5Pget_layout(storage) == H5D_VIRTUAL || H5Pget_external_count(storage) != 0) {
    throw Flaw("keeps its data in another file");
  }
  return succeeded(H5Sget_simple_extent_npoints(Hdf5Handle(H5Dget_space(set))));
}

/// Reads a variable-length string without HDF5, whose version 1.10 trusts the sizes in a heap, and
/// hangs or crashes on a damaged one. At `offset` are the string's length, the address of a global
/// heap, and the index of an object in that heap.
std::string heap_string_at(const fs::path& path, std::uint64_t offset) {
  // The bytes in the header of a heap, and of each object in it. The last 8 of them hold the size.
  constexpr std::uint64_t head = 16;
  InputFile file(path);
  const auto number = [&](std::uint64_t at, std::size_t width) {
    expect_sound(at <= file.size() && width <= file.size() - at);
    return integer_at(file, at, width, std::endian::little);
  };
  const std::uint64_t length = number(offset, 4);
  const std::uint64_t heap = number(offset + 4, 8);
  const std::uint64_t index = number(offset + 12, 4);
  std::uint64_t at = heap + head;
  // Index 0 is the free space at the end.
  for (std::uint64_t found = number(at, 2); found != index; found = number(at, 2)) {
    const std::uint64_t size = number(at + head / 2, 8);
    expect_sound(found != 0 && size <= file.size());
    at += head + (size + 7) / 8 * 8;
  }
  expect_sound(number(at + head / 2, 8) == length && length <= longest_type_name);
  file.seek(at + head);
  return file.read_up_to(length);
}

std::string read_type_name(const fs::path& path, hid_t member) {
  const Hdf5Handle set(H5Dopen2(member, own_member(member, "TransformType"), H5P_DEFAULT));
  const Hdf5Handle type(H5Dget_type(set));
  expect_sound(checked_length(set) == 1 && H5Tget_class(type) == H5T_STRING &&
               H5Tget_size(type) <= longest_type_name);
  if (succeeded(H5Tis_variable_str(type)) == 0) {
    std::array<char, longest_type_name + 1> letters{};
    succeeded(H5Dread(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, letters.data()));
    return letters.data();
  }
  const haddr_t offset = H5Dget_offset(set);
  expect_sound(offset != HADDR_UNDEF);
  return heap_string_at(path, offset);
}

std::vector<double> read_numbers(const fs::path& path, hid_t member, const std::string& list) {
  // Old files lack the "s" of "Transform".
  const bool spelt = H5Lexists(member, ("Transform" + list).c_str(), H5P_DEFAULT) > 0;
  const std::string name = (spelt ? "Transform" : "Tranform") + list;
  const Hdf5Handle set(H5Dopen2(member, own_member(member, name), H5P_DEFAULT));
  const std::size_t count = checked_length(set);
  if (count == 0) {
    return {};
  }
  // Check the type and the stored size first: HDF5 trusts the bit fields of a type, and returns
  // zeros for data that was never written.
  const Hdf5Handle type(H5Dget_type(set));
  const std::array standard{H5T_IEEE_F64LE, H5T_IEEE_F32LE, H5T_IEEE_F64BE,
                            H5T_IEEE_F32BE, H5T_STD_I64LE,  H5T_STD_I32LE};
  const double bytes = static_cast<double>(count) * static_cast<double>(H5Tget_size(type));
  expect_sound(std::ranges::any_of(standard, [&](hid_t each) { return H5Tequal(type, each) > 0; }));
  const auto stored = std::min<std::uint64_t>(H5Dget_storage_size(set), file_size(path));
  expect_sound(bytes <= greatest_compression * static_cast<double>(stored));
  expect_memory(sizeof(double) * static_cast<double>(count),
                text(path.string(), ": a transform of ", count, " parameters"));
  std::vector<double> numbers(count);
  succeeded(H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data()));
  return numbers;
}

void write_list(hid_t group, const char* name, hid_t type, hsize_t count, const void* values) {
  const Hdf5Handle space(H5Screate_simple(1, &count, nullptr));
  const Hdf5Handle set(H5Dcreate2(group, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  succeeded(H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

void write_groups(hid_t file, std::span<const TransformRecord> records) {
  const auto create = [](hid_t parent, const std::string& name) {
    return Hdf5Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  };
  const Hdf5Handle string_type(H5Tcopy(H5T_C_S1));
  succeeded(H5Tset_size(string_type, H5T_VARIABLE));
  const Hdf5Handle members = create(file, "TransformGroup");
  for (std::size_t number = 0; number < records.size(); ++number) {
    const auto& [type, parameters, fixed] = records[number];
    const Hdf5Handle member = create(members, std::to_string(number));
    const char* letters = type.c_str();
    write_list(member, "TransformType", string_type, 1, static_cast<const void*>(&letters));
    if (!records[number].is_composite()) {
      write_list(member, "TransformFixedParameters", H5T_NATIVE_DOUBLE, fixed.size(), fixed.data());
      write_list(member, "TransformParameters", H5T_NATIVE_DOUBLE, parameters.size(),
                 parameters.data());
    }
  }
}

}  // namespace

TransformRecords read_hdf5_transforms(const fs::path& path) {
  const QuietHdf5 quiet;
  try {
    const Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    const auto open = [&](hid_t parent, const std::string& name) {
      return Hdf5Handle(H5Gopen2(parent, own_member(parent, name), H5P_DEFAULT));
    };
    const Hdf5Handle members = open(file, "TransformGroup");
    H5G_info_t info{};
    succeeded(H5Gget_info(members, &info));
    TransformRecords records;
    for (hsize_t number = 0; number < info.nlinks; ++number) {
      const Hdf5Handle member = open(members, std::to_string(number));
      TransformRecord& record = records.emplace_back();
      record.type = read_type_name(path, member);
      if (!record.is_composite()) {
        record.fixed_parameters = read_numbers(path, member, "FixedParameters");
        record.parameters = read_numbers(path, member, "Parameters");
      }
    }
    return records;
  } catch (const Hdf5Failure&) {
    throw FileError(path, "is cut off or damaged, or is not an ITK transform file");
  }
}

// The file is built in memory, because HDF5 cannot close a file on disk once a write has failed.
std::string as_hdf5(const fs::path& path, std::span<const TransformRecord> records) {
  constexpr std::size_t growth = 1U << 20U;
  double count = 0;
  for (const TransformRecord& record : records) {
    count += static_cast<double>(record.parameters.size());
  }
  expect_memory(2 * sizeof(double) * count, text(path.string(), ": writing this transform"));
  const QuietHdf5 quiet;
  try {
    const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
    succeeded(H5Pset_fapl_core(access, growth, false));
    // HDF5 first tries to load a file of this name, so it is a path that cannot exist.
    const Hdf5Handle file(H5Fcreate("/dev/null/transform", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    write_groups(file, records);
    succeeded(H5Fflush(file, H5F_SCOPE_GLOBAL));
    std::string bytes(succeeded(H5Fget_file_image(file, nullptr, 0)), '\0');
    succeeded(H5Fget_file_image(file, bytes.data(), bytes.size()));
    return bytes;
  } catch (const Hdf5Failure&) {
    throw FileError(path, "HDF5 cannot write this transform");
  }
}

}  // namespace texwarp::io
