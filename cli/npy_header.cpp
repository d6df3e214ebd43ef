#include "cli/npy_header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <stdexcept>

namespace upsweep::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char swapped_order = native_order == '<' ? '>' : '<';

[[noreturn]] void refuse(const std::string& cause) { throw std::runtime_error(cause); }

// Text from the file, made fit for a one-line message.
std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 24;
  std::string shown = "'";
  for (const char c : text.substr(0, longest)) shown += c >= ' ' && c <= '~' ? c : '?';
  return shown + (text.size() > longest ? "...'" : "'");
}

[[noreturn]] void refuse_other_format(std::string_view start) {
  constexpr auto npz = "a .npz or other zip archive; unzip it and name one of its .npy files"sv;
  constexpr auto pickle = "a Python pickle; write the array with numpy.save"sv;
  constexpr std::array<std::array<std::string_view, 2>, 10> formats{{
      {"PK\3\4", npz},
      {"PK\5\6", npz},
      {"\x80\2", pickle},
      {"\x80\3", pickle},
      {"\x80\4", pickle},
      {"\x80\5", pickle},
      {"cnumpy", pickle},
      {"\x1f\x8b", "compressed with gzip; decompress it first"},
      {"\x89HDF", "an HDF5 file; write the array with numpy.save"},
      {"MATLAB", "a MATLAB file; write the array with numpy.save"},
  }};
  for (const auto& [signature, description] : formats) {
    if (start.starts_with(signature)) refuse("not a .npy file: it is " + std::string(description));
  }
  refuse("not a .npy file: it starts with " + excerpt(start));
}

std::string_view describe_kind(char kind) {
  switch (kind) {
    case 'O':
      return "pickled Python objects";
    case 'c':
    case 'f':
      return "long doubles";
    case 'S':
    case 'U':
      return "strings";
    case 'M':
    case 'm':
      return "times of an unknown unit";
    case 'V':
      return "raw bytes";
    default:
      return "an unknown type";
  }
}

[[noreturn]] void refuse_type(const std::string& what) {
  refuse(
      "holds " + what +
      "; only bool, integers, float16 to float64, complex64, complex128 and times are supported");
}

// Any of NumPy's spellings, without the byte order. Null if it is none of our types.
const element_type* type_called(std::string_view code) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 16> spellings{{
      {"b1", " ? bool bool_ "},
      {"i1", " b byte int8 "},
      {"u1", " B ubyte uint8 "},
      {"i2", " h short int16 "},
      {"u2", " H ushort uint16 "},
      {"i4", " i intc int32 "},
      {"u4", " I uintc uint32 "},
      {"i8", " l q n p int int_ intp long longlong int64 "},
      {"u8", " L Q N P uint uintp ulong ulonglong uint64 "},
      {"f2", " e half float16 "},
      {"f4", " f single float32 "},
      {"f8", " d double float float64 "},
      {"c8", " F csingle complex64 "},
      {"c16", " D cdouble complex complex128 "},
      {"m8", " m timedelta64 "},
      {"M8", " M datetime64 "},
  }};
  if (code.find(' ') != std::string_view::npos) return nullptr;
  const std::string word = ' ' + std::string(code) + ' ';
  for (const auto& [usual, others] : spellings) {
    if (code == usual || others.find(word) != std::string_view::npos)
      return find_type(usual[0], usual == "c16" ? 16 : usual[1] - '0');
  }
  return nullptr;
}

// Such as [ns] or [25D].
bool is_unit(std::string_view text) {
  constexpr std::string_view names = " Y] M] W] D] h] m] s] ms] us] ns] ps] fs] as] ";
  const std::size_t name = text.find_first_not_of("0123456789", 1);
  return name <= 10 && text.find(' ') == std::string_view::npos &&
         names.find(' ' + std::string(text.substr(name)) + ' ') != std::string_view::npos;
}

// Reads the one Python literal that a header may be, without recursion.
class dictionary_parser {
 public:
  explicit dictionary_parser(std::string_view text) : rest_(text) {}

  npy_header parse() && {
    std::vector<std::string_view> missing{"descr", "fortran_order", "shape"};
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      if (std::erase(missing, key) == 0) {
        refuse("malformed header: the key " + excerpt(key) + " is unknown or repeated");
      }
      expect(":");
      if (key == "descr") parse_type();
      if (key == "fortran_order") parse_order();
      if (key == "shape") parse_shape();
      if (!accept(",") && !rest_.starts_with('}')) unexpected("',' or '}'");
    }
    skip_spaces();
    if (!rest_.empty()) unexpected("only spaces after '}'");
    if (!missing.empty()) refuse("malformed header: it lacks the key " + excerpt(missing[0]));
    return std::move(header_);
  }

 private:
  void parse_type() {
    if (accept("[") || accept("(")) refuse_type("a structured array");
    const std::string_view descr = quoted();
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    const std::string_view unit = code.substr(std::min(code.find('['), code.size()));
    const element_type* type = type_called(code.substr(0, code.size() - unit.size()));
    if (type == nullptr || (!unit.empty() && !(type->is_time() && is_unit(unit)))) {
      const bool is_code = !code.empty() && (code[0] != 'f' || code == "f12" || code == "f16");
      const bool has_order = code.size() < descr.size();
      refuse_type(std::string(describe_kind(is_code && has_order ? code[0] : '?')) + " (" +
                  excerpt(descr) + ")");
    }
    header_.type = *type;
    header_.unit = unit;
    header_.byte_swapped = descr[0] == swapped_order && type->width > 1;
  }

  void parse_order() {
    header_.column_major = accept("True");
    if (!header_.column_major && !accept("False")) unexpected("True or False");
  }

  void parse_shape() {
    expect("(");
    std::int64_t product = 1;
    while (!accept(")")) {
      const std::int64_t length = parse_length();
      if (length > max_elements / product) refuse_size();
      product *= std::max<std::int64_t>(length, 1);
      header_.shape.push_back(length);
      if (header_.shape.size() > max_dimensions) refuse("absurd shape: more than 64 dimensions");
      const bool may_close = header_.shape.size() > 1;  // (3) is not a tuple
      if (!accept(",") && !(may_close && rest_.starts_with(')'))) unexpected("','");
    }
  }

  std::int64_t parse_length() {
    if (accept("-")) refuse("absurd shape: a length is negative");
    std::int64_t length = 0;
    const char* first = rest_.data();
    const auto [end, error] = std::from_chars(first, first + rest_.size(), length);
    if (error == std::errc::result_out_of_range) refuse_size();
    // Python 2 would read a leading zero as octal.
    if (error != std::errc{} || (length > 0 && rest_[0] == '0')) unexpected("a length");
    rest_.remove_prefix(static_cast<std::size_t>(end - first));
    accept("L");  // Python 2's long integers
    return length;
  }

  std::string_view quoted() {
    skip_spaces();
    const bool opens = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t close = opens ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (close == std::string_view::npos) unexpected("a string");
    const std::string_view text = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return text;
  }

  // Not '\r', which shows that a copy in text mode has shifted the data.
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) unexpected(excerpt(token));
  }

  [[noreturn]] void unexpected(const std::string& wanted) const {
    refuse("malformed header: expected " + wanted + " but found " +
           (rest_.empty() ? "its end" : excerpt(rest_)));
  }

  [[noreturn]] static void refuse_size() { refuse("absurd shape: more than 2^58 elements"); }

  std::string_view rest_;
  npy_header header_;
};

std::string read_exactly(const byte_source& read, std::size_t size) {
  std::string bytes(size, '\0');
  if (read(bytes.data(), size) < size) refuse("truncated: it ends inside its header");
  return bytes;
}

// Returns the major version.
int read_signature(const byte_source& read) {
  std::string start(magic.size(), '\0');
  start.resize(read(start.data(), start.size()));
  if (start.empty()) refuse("not a .npy file: it is empty");
  if (!magic.starts_with(start)) refuse_other_format(start);
  const std::string version = read_exactly(read, 2);
  const int major = static_cast<unsigned char>(version[0]);
  const int minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    refuse("format version " + std::to_string(major) + "." + std::to_string(minor) +
           " is unknown; 1.0, 2.0 and 3.0 are supported");
  }
  return major;
}

}  // namespace

std::int64_t npy_header::elements() const {
  std::int64_t product = 1;
  for (const std::int64_t length : shape) product *= length;
  return product;
}

npy_header read_npy_header(const byte_source& read) {
  const std::string field = read_exactly(read, read_signature(read) == 1 ? 2 : 4);
  std::size_t size = 0;
  for (std::size_t i = 0; i < field.size(); ++i) {
    size |= std::size_t{static_cast<unsigned char>(field[i])} << (8 * i);
  }
  if (size > max_header_bytes) {
    refuse("its header claims " + std::to_string(size) + " bytes, past the limit of 1 MiB");
  }
  npy_header header = dictionary_parser(read_exactly(read, size)).parse();
  const std::int64_t elements = header.elements();
  if (elements <= 1 || std::count(header.shape.begin(), header.shape.end(), elements) > 0) {
    header.column_major = false;
  }
  return header;
}

std::string format_npy_header(const npy_header& header) {
  const char order = header.byte_swapped ? swapped_order : native_order;
  std::string text = "{'descr': '";
  text += header.type.width == 1 ? '|' : order;
  text += header.type.kind + std::to_string(header.type.width) + header.unit;
  text += header.column_major ? "', 'fortran_order': True" : "', 'fortran_order': False";
  text += ", 'shape': (";
  for (std::size_t i = 0; i < header.shape.size(); ++i) {
    text += (i > 0 ? ", " : "") + std::to_string(header.shape[i]);
  }
  text += header.shape.size() == 1 ? ",), }" : "), }";

  // NumPy leaves room for the slowest axis to grow to 21 digits, then aligns the data.
  if (!header.shape.empty()) {
    const std::int64_t slowest = header.column_major ? header.shape.back() : header.shape.front();
    text.append(21 - std::to_string(slowest).size(), ' ');
  }
  constexpr std::size_t preamble = magic.size() + 4;
  text.append(64 - (preamble + text.size() + 1) % 64, ' ') += '\n';
  const std::string version_and_size{1, 0, static_cast<char>(text.size() & 0xFF),
                                     static_cast<char>(text.size() >> 8)};
  return std::string(magic) + version_and_size + text;
}

}  // namespace upsweep::cli
