// Moves an array from its file through the library, holding as little of it as its layout allows.
#pragma once

#include <memory>

#include "cli/input_file.hpp"
#include "cli/plan.hpp"
#include "cli/status_line.hpp"

namespace upsweep::cli {

// Receives results by their place in the plan's result, as it is stored.
using result_sink = std::function<void(std::int64_t first, std::int64_t count, const std::byte*)>;

struct sink_traits {
  bool seekable = true;
  std::int64_t bytes_held = 0;
};

class pipeline {
 public:
  // Refuses a job that would not fit in memory. The arguments must outlive this. A mask is laid
  // out as the input is.
  pipeline(const request& asked, const plan& job, input_file& in, sink_traits sink,
           input_file* mask = nullptr);

  void run(const result_sink& sink);

 private:
  using buffer = std::unique_ptr<std::byte[]>;  // NOLINT(*-c-arrays): a vector would zero it

  // A file, and what is held of it.
  struct source {
    input_file& file;
    buffer untransposed{};
    buffer elements{};
  };

  void choose_strips(bool can_seek);
  [[nodiscard]] std::int64_t results_per_slab() const;
  void check_memory(std::int64_t bytes) const;
  void run_by_slabs(const result_sink& sink);
  void stream_strip(std::int64_t slab, std::int64_t column, std::int64_t columns,
                    const result_sink& sink);
  void load(std::int64_t first, std::int64_t count, std::int64_t place);
  void read(input_file& from, std::int64_t first, std::int64_t count, std::byte* elements);
  void compute(std::int64_t slabs, std::int64_t rows, std::int64_t columns);
  void continue_column(std::int64_t column, std::int64_t rows, std::int64_t columns,
                       upsweep_scanner* scanner);
  void submit(upsweep_call call) const;
  void deliver(std::int64_t first, std::int64_t count, const std::byte* results,
               const result_sink& sink);
  void advance(std::int64_t elements);

  const request& asked_;
  const plan& job_;
  input_file& file_;
  // A slab that is too large to hold goes through in strips of columns, so many rows at a time.
  std::int64_t strip_columns_ = 0;
  std::int64_t strip_rows_ = 0;
  std::int64_t slabs_at_once_ = 1;
  std::vector<source> sources_;  // the input, and any mask
  buffer separate_out_;
  std::byte* out_ = nullptr;
  status_line status_;
  std::int64_t elements_moved_ = 0;
};

}  // namespace upsweep::cli
