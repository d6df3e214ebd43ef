#include "cli/pipeline.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cli/memory.hpp"
#include "cli/row_major_walk.hpp"

namespace upsweep::cli {
namespace {

// In elements: enough to share among threads, and at most 16 MiB.
constexpr std::int64_t piece = std::int64_t{1} << 20;

// A slab of up to this many bytes, in and out, is held whole, which is the fastest way.
constexpr std::int64_t most_slab_bytes = std::int64_t{96} << 20;
// Each line of a strip has a scanner, of some 400 bytes, and a call for each piece.
constexpr std::int64_t widest_strip = std::int64_t{1} << 16;
constexpr std::int64_t largest_strip_piece = 4 * piece;

template <std::size_t Width>
void gather(const std::byte* from, row_major_walk walk, std::int64_t count, std::byte* to) {
  for (std::int64_t i = 0; i < count; ++i, to += Width) {
    std::memcpy(to, from + walk.next() * std::int64_t{Width}, Width);
  }
}

}  // namespace

pipeline::pipeline(const request& asked, const plan& job, input_file& in, sink_traits sink,
                   input_file* mask)
    : asked_(asked), job_(job), file_(in) {
  sources_.push_back({in});
  if (mask != nullptr) sources_.push_back({*mask});
  const int read_bytes = in.header().type.width + (mask != nullptr ? 1 : 0);
  const bool can_seek = in.seekable() && (mask == nullptr || mask->seekable());
  const element_type& type = in.header().type;
  const bool in_place = asked.scans() && type.id == job.result.type.id;
  const std::int64_t slab = job.length * job.width;
  const int element_bytes = read_bytes + (asked.scans() && !in_place ? job.result.type.width : 0);
  if (slab > (job.width == 1 ? piece : most_slab_bytes / element_bytes))
    choose_strips(sink.seekable && (can_seek || job.transposes));
  const std::int64_t slabs_in_piece = piece / std::max<std::int64_t>({slab, job.width, 1});
  slabs_at_once_ = std::min(std::max<std::int64_t>(slabs_in_piece, 1), job.slabs);

  const bool streams = strip_columns_ > 0;
  const std::int64_t in_count = streams ? strip_rows_ * strip_columns_ : slabs_at_once_ * slab;
  const std::int64_t out_count = asked.scans() ? in_count
                                 : streams     ? strip_columns_
                                               : slabs_at_once_ * job.width;
  const std::int64_t in_bytes = in_count * read_bytes;
  const std::int64_t out_bytes = in_place ? 0 : out_count * job.result.type.width;
  const std::int64_t whole_bytes = job.transposes ? job.length * read_bytes : 0;
  // These devices' copy may be in host memory too.
  const int copies = asked.backend.takes_buffers() ? 2 : 1;
  // The bound keeps the sum inside 63 bits.
  check_memory(copies * std::min(in_bytes + out_bytes, 8 * max_elements) + whole_bytes +
               sink.bytes_held);

  const auto allocate = [](std::int64_t bytes) {
    return buffer(new std::byte[static_cast<std::size_t>(bytes)]);
  };
  for (source& each : sources_) {
    each.untransposed = allocate(whole_bytes / read_bytes * each.file.header().type.width);
    each.elements = allocate(in_count * each.file.header().type.width);
  }
  separate_out_ = allocate(out_bytes);
  out_ = in_place ? sources_[0].elements.get() : separate_out_.get();
}

// Leaves them unset if the slab cannot be taken in the order in which it comes.
void pipeline::choose_strips(bool can_seek) {
  if (!can_seek && (asked_.reverse || job_.width > widest_strip)) return;
  // Whole lines need no scanners, and are best while each row of a strip is worth a read.
  if (can_seek && job_.length <= largest_strip_piece / 1024) {
    strip_rows_ = job_.length;
    strip_columns_ = std::min(job_.width, largest_strip_piece / job_.length);
    return;
  }
  strip_columns_ = std::min(job_.width, can_seek ? widest_strip / 4 : widest_strip);
  strip_rows_ = std::clamp(256 * strip_columns_, piece, largest_strip_piece) / strip_columns_;
}

std::int64_t pipeline::results_per_slab() const {
  return asked_.scans() ? job_.length * job_.width : job_.width;
}

void pipeline::check_memory(std::int64_t bytes) const {
  const char* work = job_.transposes  ? "flattening a Fortran-order array"
                     : job_.width > 1 ? "working along this axis from or to a pipe"
                     : asked_.reverse ? "a reverse scan from or to a pipe"
                                      : "holding the results";
  require_memory(file_.path(), work, bytes);
}

void pipeline::run(const result_sink& sink) {
  if (job_.result.elements() == 0) return;
  for (source& each : sources_) {
    if (job_.transposes) read(each.file, 0, job_.length, each.untransposed.get());
  }
  if (strip_columns_ > 0) {
    for (std::int64_t slab = 0; slab < job_.slabs; ++slab) {
      for (std::int64_t column = 0; column < job_.width; column += strip_columns_)
        stream_strip(slab, column, std::min(strip_columns_, job_.width - column), sink);
    }
  } else {
    run_by_slabs(sink);
  }
  status_.erase();
}

void pipeline::run_by_slabs(const result_sink& sink) {
  const std::int64_t slab = job_.length * job_.width;
  for (std::int64_t first = 0; first < job_.slabs; first += slabs_at_once_) {
    const std::int64_t slabs = std::min(slabs_at_once_, job_.slabs - first);
    load(first * slab, slabs * slab, 0);
    compute(slabs, job_.length, job_.width);
    deliver(first * results_per_slab(), slabs * results_per_slab(), out_, sink);
  }
}

void pipeline::stream_strip(std::int64_t slab, std::int64_t column, std::int64_t columns,
                            const result_sink& sink) {
  std::vector<std::unique_ptr<upsweep_scanner, void (*)(upsweep_scanner*)>> scanners;
  while (strip_rows_ < job_.length && std::ssize(scanners) < columns) {
    if (!scanners.emplace_back(upsweep_scanner_create(), upsweep_scanner_destroy))
      throw std::bad_alloc();
  }
  for (std::int64_t done = 0; done < job_.length; done += strip_rows_) {
    const std::int64_t rows = std::min(strip_rows_, job_.length - done);
    const std::int64_t first_row = asked_.reverse ? job_.length - done - rows : done;
    const std::int64_t first = (slab * job_.length + first_row) * job_.width + column;
    // The rows of a strip as wide as the slab lie together.
    const std::int64_t stretches = columns == job_.width ? 1 : rows;
    const std::int64_t count = rows * columns / stretches;
    for (std::int64_t k = 0; k < stretches; ++k) load(first + k * job_.width, count, k * count);
    if (scanners.empty()) compute(1, rows, columns);
    for (std::int64_t k = 0; const auto& scanner : scanners)
      continue_column(k++, rows, columns, scanner.get());
    for (std::int64_t k = 0; asked_.scans() && k < stretches; ++k)
      deliver(first + k * job_.width, count, out_ + k * count * job_.result.type.width, sink);
  }
  if (!asked_.scans()) deliver(slab * job_.width + column, columns, out_, sink);
}

// To the element `place` of each source's buffer.
void pipeline::load(std::int64_t first, std::int64_t count, std::int64_t place) {
  for (source& each : sources_) {
    const int width = each.file.header().type.width;
    std::byte* const elements = each.elements.get() + place * width;
    if (!job_.transposes) {
      read(each.file, first, count, elements);
      continue;
    }
    constexpr std::array by_width{gather<1>, gather<2>, gather<4>, gather<8>, gather<16>};
    by_width.at(static_cast<std::size_t>(std::countr_zero(static_cast<unsigned>(width))))(
        each.untransposed.get(), row_major_walk(file_.header().shape, first), count, elements);
    advance(count);
  }
}

void pipeline::read(input_file& from, std::int64_t first, std::int64_t count, std::byte* elements) {
  for (std::int64_t done = 0; done < count; done += piece) {
    const std::int64_t part = std::min(piece, count - done);
    from.read(first + done, part, elements + done * from.header().type.width);
    advance(part);
  }
}

void pipeline::compute(std::int64_t slabs, std::int64_t rows, std::int64_t columns) {
  const std::array shape{slabs, rows, columns};
  const std::array reduced_shape{slabs, columns};
  upsweep_call call = UPSWEEP_CALL_INIT;
  call.in.rank = 3, call.in.shape = shape.data();
  call.out.rank = 2, call.out.shape = reduced_shape.data();
  call.axis = 1;
  submit(call);
}

void pipeline::continue_column(std::int64_t column, std::int64_t rows, std::int64_t columns,
                               upsweep_scanner* scanner) {
  upsweep_call call = UPSWEEP_CALL_INIT;
  call.in.rank = 1, call.in.shape = &rows, call.in.strides = &columns;
  call.in.offset = call.out.offset = column;
  call.scanner = scanner;
  submit(call);
}

// `call.out` is given as a reduction's.
void pipeline::submit(upsweep_call call) const {
  if (asked_.scans()) call.out = call.in;
  upsweep_array mask = call.in;
  mask.data = sources_.back().elements.get(), mask.type = UPSWEEP_BOOL;
  call.mask = sources_.size() > 1 ? &mask : nullptr;
  call.skip_missing = asked_.skips_missing ? 1 : 0;
  call.in.data = sources_[0].elements.get();
  call.out.data = out_;
  call.algorithm = asked_.algorithm;
  call.op = asked_.op;
  call.in.type = file_.header().type.id;
  call.out.type = job_.result.type.id;
  call.lines = UPSWEEP_ALONG_AXIS;
  call.reverse = asked_.reverse ? 1 : 0;
  call.accumulator = job_.accumulator;
  call.init_type = job_.init.type;
  call.init = asked_.init ? &job_.init.value : nullptr;
  call.backend = asked_.backend.id;
  call.threads = asked_.threads;
  if (upsweep_run(&call) != UPSWEEP_OK) throw std::runtime_error(library_error());
}

void pipeline::deliver(std::int64_t first, std::int64_t count, const std::byte* results,
                       const result_sink& sink) {
  for (std::int64_t done = 0; done < count; done += piece) {
    const std::int64_t part = std::min(piece, count - done);
    sink(first + done, part, results + done * job_.result.type.width);
    advance(part);
  }
}

void pipeline::advance(std::int64_t elements) {
  elements_moved_ += elements;
  const std::int64_t total =
      file_.header().elements() * std::ssize(sources_) * (job_.transposes ? 2 : 1) +
      job_.result.elements();
  const double share = static_cast<double>(elements_moved_) / static_cast<double>(total);
  status_.show("upsweep: " + std::to_string(static_cast<int>(100 * share)) + "%");
}

}  // namespace upsweep::cli
