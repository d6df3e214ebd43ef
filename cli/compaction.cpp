// The subcommands whose results have a length that depends on the data. They hold whole arrays.

#include <cstring>
#include <memory>

#include "cli/commands.hpp"
#include "cli/input_file.hpp"
#include "cli/memory.hpp"
#include "cli/output_file.hpp"
#include "cli/plan.hpp"
#include "cli/row_major_walk.hpp"

namespace upsweep::cli {
namespace {

// One line of elements, in memory.
class held_line {
 public:
  // `path` is that of the file for which it is needed.
  held_line(const std::string& path, const element_type& type, std::int64_t size)
      : type_(type), size_(size) {
    require_memory(path, "holding its arrays", size * type.width);
    bytes_.reset(new std::byte[static_cast<std::size_t>(size * type.width)]);
  }

  // In row-major order.
  static held_line of(input_file& file) {
    const npy_header& header = file.header();
    held_line stored(file.path(), header.type, header.elements());
    file.read(0, stored.size_, stored.at(0));
    if (!header.column_major) return stored;
    held_line turned(file.path(), header.type, stored.size_);
    row_major_walk walk(header.shape, 0);
    for (std::int64_t i = 0; i < stored.size_; ++i)
      std::memcpy(turned.at(i), stored.at(walk.next()),
                  static_cast<std::size_t>(header.type.width));
    return turned;
  }

  [[nodiscard]] std::byte* at(std::int64_t i) const { return bytes_.get() + i * type_.width; }
  [[nodiscard]] std::string text_at(std::int64_t i) const { return format_number(at(i), type_); }
  [[nodiscard]] upsweep_array array() const {
    return {at(0), type_.id, 1, &size_, nullptr, 0, 0, 0};
  }

 private:
  element_type type_;
  std::int64_t size_;
  std::unique_ptr<std::byte[]> bytes_;  // NOLINT(*-c-arrays): a vector would zero it
};

// Each file is read before the next is opened, so both may come through the standard input.
struct held_inputs {
  input_file file;
  held_line in = held_line::of(file);
  std::optional<held_line> marks;
  element_type marks_type = file.header().type;

  explicit held_inputs(const request& asked) : file(asked.input) {
    file.check_replaceable_by(asked.output);
    if (!asked.marks) return;
    input_file other(*asked.marks);
    other.check_replaceable_by(asked.output);
    if (other.header().elements() != file.header().elements()) {
      throw std::runtime_error(other.path() + ": it has " +
                               std::to_string(other.header().elements()) + " elements, and " +
                               file.path() + " has " + std::to_string(file.header().elements()));
    }
    marks = held_line::of(other);
    marks_type = other.header().type;
  }
};

std::int64_t run_and_count(upsweep_call call, const request& asked, const held_inputs& given,
                           const held_line& out) {
  std::int64_t found = 0;
  const upsweep_array count{&found, UPSWEEP_INT64, 0, nullptr, nullptr, 0, 0, 0};
  call.algorithm = asked.algorithm;
  call.in = given.in.array();
  if (given.marks) call.marks = given.marks->array();
  call.out = out.array();
  call.count = &count;
  call.backend = asked.backend.id;
  call.threads = asked.threads;
  if (upsweep_run(&call) != UPSWEEP_OK) throw std::runtime_error(library_error());
  return found;
}

}  // namespace

void write_selection(const request& asked) {
  require_available(asked.backend);
  const held_inputs given(asked);
  npy_header result{given.file.header().type, {given.file.header().elements()}};
  result.unit = given.file.header().unit;
  const bool keeps_all = asked.algorithm == UPSWEEP_PARTITION;
  const held_line apart(asked.input, result.type, keeps_all ? result.elements() : 0);
  const held_line& results = keeps_all ? apart : given.in;
  const std::int64_t kept = run_and_count(UPSWEEP_CALL_INIT, asked, given, results);
  if (!keeps_all) result.shape = {kept};

  const std::string header = format_npy_header(result);
  const std::int64_t bytes = result.elements() * result.type.width;
  const bool prints_count = keeps_all && is_replaceable(asked.output);
  output_file out(asked.output, std::ssize(header) + bytes);
  out.write(0, header.data(), std::ssize(header));
  out.write(std::ssize(header), results.at(0), bytes);
  out.commit();
  if (prints_count) print_line(std::to_string(kept));
}

void print_runs(const request& asked) {
  require_available(asked.backend);
  const held_inputs given(asked);
  upsweep_call call = UPSWEEP_CALL_INIT;
  plan job;
  job.result.type = *find_type('i', 8);
  if (given.marks) {
    // As for one run, which is never empty.
    job = make_plan(asked, {given.file.header().type, {1}});
    call.op = asked.op;
    call.skip_missing = asked.skips_missing ? 1 : 0;
    call.accumulator = job.accumulator;
    call.init_type = job.init.type;
    call.init = asked.init ? &job.init.value : nullptr;
  }
  const std::int64_t runs =
      run_and_count(call, asked, given, held_line(asked.input, job.result.type, 0));
  const held_line keys(asked.input, given.marks_type, runs);
  std::memset(keys.at(0), 0,
              static_cast<std::size_t>(keys.at(runs) - keys.at(0)));  // so that it counts as used
  const held_line results(asked.input, job.result.type, runs);
  const upsweep_array keys_out = keys.array();
  call.keys_out = &keys_out;
  run_and_count(call, asked, given, results);
  for (std::int64_t k = 0; k < runs; ++k) print_line(keys.text_at(k) + " " + results.text_at(k));
}

}  // namespace upsweep::cli
