// Operands that skip, mask and encode numbers as they move.

#include "engine/gaps.hpp"
#include "cpu/simd/gap_kernels.hpp"
#include "cpu/staging.hpp"
#include "engine/host_gaps.hpp"

namespace upsweep::detail {
namespace {

// Gives a job's input as accumulators, with the identity in each gap.
class gap_reader {
 public:
  explicit gap_reader(const job& call)
      : table_(current_kernels()),
        masking_(call.is_masked() ? call.steps : nullptr),
        elements_(masking_ != nullptr ? masking_->terms : call.in),
        ties_(call.is_search()),
        // A NaN must be seen before it becomes an integer.
        is_early_(elements_.coding.skips_missing && !elements_.type.is_integer() &&
                  number_type_of(call, elements_).is_integer()),
        numbers_(is_early_ ? type_of<double> : number_type_of(call, elements_)),
        results_(is_early_ ? numbers_ : promoted_type(call.accumulator)),
        stand_in_(identity_word(results_, call.op)),
        in_(table_, elements_, numbers_) {}

  // It refers to the reader, and counts from the same element as `given`.
  [[nodiscard]] operand in_place_of(operand given) const {
    given.type = results_, given.coding = {}, given.place = memory_kind::callback;
    given.mode = {}, given.memory = const_cast<gap_reader*>(this), given.move = &move;
    if (masking_ == nullptr) given.origin = 0;
    return given;
  }

  [[nodiscard]] bool is_gap(std::int64_t offset) const {
    std::uint64_t word = 0;
    read(offset, 1, 1, reinterpret_cast<std::byte*>(&word));
    return word == stand_in_;
  }

 private:
  static void move(const void* self, std::int64_t offset, std::int64_t stride, std::int64_t count,
                   void* packed) {
    const gap_reader& reader = *static_cast<const gap_reader*>(self);
    for (std::int64_t i = 0; i < count; i += chunk_size) {
      reader.read(offset + i * stride, stride, std::min(chunk_size, count - i),
                  static_cast<std::byte*>(packed) + i * reader.results_.width);
    }
  }

  void read(std::int64_t offset, std::int64_t stride, std::int64_t count, std::byte* to) const {
    joint_places first{0, offset};
    joint_places step{0, stride};
    if (masking_ != nullptr) {
      first = masking_->joint.places_of(offset);
      step = masking_->joint.strides_of(offset, {count, stride});
    }
    const std::byte* from = to;
    if (in_.is_unconverted() && step.term == 1) {
      from = in_.place(first.term);
    } else {
      in_.copy_rows({first.term, 0, step.term, 1, count}, to, count);
    }
    if (!elements_.coding.is_plain()) {
      table_.gaps->of(numbers_).encode(std::exchange(from, to), to, count, elements_.coding, ties_,
                                       stand_in_);
    }
    if (masking_ == nullptr) return;
    std::array<std::byte, chunk_size> gathered;
    const std::byte* mask = masking_->gains.address(first.gain);
    if (step.gain != 1) copy_strided(mask, step.gain, gathered.data(), 1, count, 1);
    entry(table_.gaps->apply_mask, std::countr_zero(static_cast<unsigned>(results_.width)))(
        from, step.gain != 1 ? gathered.data() : mask, to, count, stand_in_);
  }

  const kernel_table& table_;
  const step_arrays* masking_;
  const operand& elements_;
  bool ties_;
  bool is_early_;
  element_type numbers_;
  element_type results_;
  std::uint64_t stand_in_;
  number_reader in_;
};

// Stores keys as the numbers that they stand for.
struct key_writer {
  const job& call;
  const kernel_table& table = current_kernels();
  element_type numbers = number_type_of(call, call.out);
  number_writer out{table, call.out, numbers};

  [[nodiscard]] operand in_place_of(operand given) const {
    given.type = call.accumulator, given.coding = {}, given.place = memory_kind::callback;
    given.memory = const_cast<key_writer*>(this), given.move = &move, given.origin = 0;
    return given;
  }

  static void move(const void* self, std::int64_t offset, std::int64_t stride, std::int64_t count,
                   void* packed) {
    const auto& [call, table, numbers, out] = *static_cast<const key_writer*>(self);
    constexpr std::int64_t most = 256;  // this is called deep in a small stack
    std::array<std::uint64_t, most> decoded;
    for (std::int64_t i = 0; i < count; i += most) {
      const std::int64_t length = std::min(most, count - i);
      table.gaps->of(numbers).decode_keys(static_cast<std::byte*>(packed) + i * numbers.width,
                                          decoded.data(), length);
      out.write_rows({offset + i * stride, 0, stride, 1, length},
                     reinterpret_cast<const std::byte*>(decoded.data()), length);
    }
  }
};

// Where a line has only gaps, they tie and the search finds the first. Its index becomes -1.
void disown_gaps(const job& search, const gap_reader& reader) {
  const operand& out = search.out;
  const auto check = [&](std::int64_t result, const auto& first_element) {
    std::int64_t index = 0;
    copy_strided(out.address(result), 0, &index, 0, 1, out.type.width);
    if (index == 0 && reader.is_gap(first_element())) write_host(out, result, 1, 1, &--index);
  };
  if (search.segments != nullptr) {
    for (std::int64_t k = 0; k < out.size; ++k) {
      check(k * out.stride, [&] {
        std::int64_t begin = 0;
        search.segments->read_offsets(k, 1, &begin);
        return begin * search.in.stride;
      });
    }
    return;
  }
  if (search.batch == nullptr) return check(0, [] { return 0; });
  for (std::int64_t line = 0, lines = search.batch->count(); line < lines; ++line) {
    const line_offsets at = search.batch->offsets_of(line);
    check(at.out, [&] { return at.in; });
  }
}

}  // namespace

void run_through_gaps(const job& call, bool keeps_input) {
  job plain = call;
  plain.steps = nullptr;
  std::optional<gap_reader> reader;
  std::optional<key_writer> writer;
  if (!keeps_input && (call.is_masked() || !call.in.coding.is_plain()))
    plain.in = reader.emplace(call).in_place_of(call.in);
  if (call.out.coding.as_keys) plain.out = writer.emplace(key_writer{call}).in_place_of(call.out);
  run(plain);
  if (call.is_search() && call.in.coding.skips_missing && call.in.size > 0)
    disown_gaps(call, *reader);
}

}  // namespace upsweep::detail
