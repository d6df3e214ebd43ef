// Runs jobs on wide numbers.

#include <memory>

#include "engine/any_lines.hpp"
#include "engine/conversions.hpp"
#include "engine/wide.hpp"
#include "engine/wide_numbers.hpp"
#include "upsweep/backend/cpu/backend.hpp"
#include "upsweep/backend/serial/backend.hpp"

namespace upsweep::detail {
namespace {

// As `with_type`, for wide numbers too.
template <class Visit>
void with_any_type(element_type type, const Visit& visit) {
  if (type == long_double_type) return visit.template operator()<long double>();
  if (!type.is_complex) return with_type(type, visit);
  if (has_long_parts(type)) return visit.template operator()<widest_complex>();
  type.index == number_index<float> ? visit.template operator()<std::complex<float>>()
                                    : visit.template operator()<std::complex<double>>();
}

// A real number takes the real part.
template <class To, class From>
To narrowed(const From& value) {
  if constexpr (complex_number<From> && !complex_number<To>) {
    return convert<To>(value.real());
  } else {
    return convert<To>(value);
  }
}

// In both, the number need not be aligned.
widest_complex number_at(element_type type, const void* address) {
  widest_complex found;
  with_any_type(type, [&]<class T>() {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), address, sizeof(T));
    if constexpr (std::same_as<T, bool>) bytes[0] = std::byte{bytes[0] != std::byte{}};
    found = convert<widest_complex>(bit_cast<T>(bytes));
  });
  return found;
}

void store_number(element_type type, void* address, widest_complex value) {
  with_any_type(type, [&]<class T>() {
    const T stored = narrowed<T>(value);
    std::memcpy(address, &stored, sizeof(T));
  });
}

template <class T>
constexpr element_type wide_type_of = std::same_as<T, long double> ? long_double_type : type_of<T>;

// A sequence whose offsets may be codes.
template <class T>
class wide_input {
 public:
  using value_type = T;

  std::int64_t size;
  std::int64_t stride;

  explicit wide_input(const job& call)
      : size(call.in.size),
        stride(call.in.stride),
        call_(call),
        elements_(call.is_masked() ? call.steps->terms : call.in),
        stand_in_(narrowed<T>(wide_identity(call))),
        exact_(elements_.type == wide_type_of<T> && !call.is_masked() && call.in.shape == nullptr
                   ? reinterpret_cast<const T*>(elements_.address())
                   : nullptr),
        skips_(elements_.coding.skips_missing) {}

  [[nodiscard]] T at_offset(std::int64_t offset) const {
    const T x = exact_ != nullptr ? exact_[offset] : converted(offset);
    if constexpr (complex_number<T>) return skips_ && is_missing(x) ? stand_in_ : x;
    return skips_ && is_nan(x) ? stand_in_ : x;
  }
  T operator[](std::int64_t i) const { return at_offset(i * stride); }

 private:
  [[nodiscard, gnu::noinline]] T converted(std::int64_t offset) const {
    if (call_.in.shape != nullptr) offset = place_of(*call_.in.shape, offset);
    if (call_.is_masked()) {
      const joint_places at = call_.steps->joint.places_of(call_.in.origin + offset);
      if (*call_.steps->gains.address(at.gain) == std::byte{}) return stand_in_;
      offset = at.term;
    }
    const void* const address = elements_.address(offset);
    if (elements_.type == wide_type_of<T>) return *static_cast<const T*>(address);
    if (elements_.type == type_of<std::complex<float>>)
      return narrowed<T>(*static_cast<const std::complex<float>*>(address));
    if (elements_.type == long_double_type)
      return narrowed<T>(*static_cast<const long double*>(address));
    return narrowed<T>(number_at(elements_.type, address));
  }

  const job& call_;
  const operand& elements_;
  T stand_in_;
  const T* exact_;
  bool skips_;
};

template <class T>
struct wide_output {
  using value_type = T;

  struct element {
    const wide_output& array;
    std::int64_t offset;

    void operator=(T value) const {  // NOLINT(misc-unconventional-assign-operator)
      if (array.exact == nullptr) return array.store(offset, value);
      array.exact[offset] = value;
    }
  };

  const operand& line;
  std::int64_t size = line.size;
  std::int64_t stride = line.stride;
  T* exact = line.type == wide_type_of<T> ? reinterpret_cast<T*>(line.address()) : nullptr;

  [[nodiscard]] element at_offset(std::int64_t offset) const { return {*this, offset}; }
  element operator[](std::int64_t i) const { return at_offset(i * stride); }

  [[gnu::noinline]] void store(std::int64_t offset, T value) const {
    if constexpr (integer<T>) {
      converter_for(type_of<T>, line.type)(&value, line.address(offset), 1);
    } else if (line.type == type_of<std::complex<float>>) {
      ::new (line.address(offset)) std::complex<float>(convert<std::complex<float>>(value));
    } else if (line.type == long_double_type) {
      ::new (line.address(offset)) long double(narrowed<long double>(value));
    } else {
      store_number(line.type, line.address(offset), convert<widest_complex>(value));
    }
  }
};

// Real extremes are those of complex numbers with no imaginary part.
template <class Visit>
void with_wide_arithmetic(const job& call, const Visit& visit) {
  if (call.accumulator == long_double_type && call.op == operator_index<plus>)
    return visit(make_arithmetic<long double>(plus{}));
  if (call.accumulator == long_double_type && call.op == operator_index<multiplies>)
    return visit(product_arithmetic<long double>{});
  if (has_long_parts(call.accumulator)) return with_complex_arithmetic<long double>(call, visit);
  call.accumulator.index == number_index<float> ? with_complex_arithmetic<float>(call, visit)
                                                : with_complex_arithmetic<double>(call, visit);
}

template <class Arithmetic>
carry_for<Arithmetic>& carry_of(const job& call) {
  static_assert(sizeof(carry_for<Arithmetic>) <= sizeof(carry_space));
  return *static_cast<carry_for<Arithmetic>*>(call.before);
}

template <class Arithmetic>
void run_on_host(const job& call, Arithmetic op) {
  using number = typename combined<Arithmetic>::type;
  carry_for<Arithmetic>& before = carry_of<Arithmetic>(call);
  if constexpr (is_search<Arithmetic>) op.first_index = before.position();
  const wide_input<number> in(call);
  const wide_output<std::conditional_t<is_search<Arithmetic>, std::int64_t, number>> out{call.out};
  // Threads would add little to `long double` but time to compile.
  if constexpr (!one_of<number, long double, widest_complex>) {
    if (call.where.on == &cpu_driver)
      return run_typed<generic_backend>(call.where.threads, call, in, out, op, before);
  }
  run_typed<backend<serial>>(serial{}, call, in, out, op, before);
}

// It takes one accumulator, in a search's state at most.
template <class Arithmetic>
void run_on_device(job call, const Arithmetic& op) {
  alignas(double) std::array<std::byte, sizeof(indexed<std::complex<double>>)> state{};
  if constexpr (!is_search<Arithmetic>) {
    const auto& init = carry_of<Arithmetic>(call).level(0);
    call.has_init = init.has_value();
    store_number(call.accumulator, state.data(),
                 init ? convert<widest_complex>(op.lower(*init)) : wide_identity(call));
  }
  call.before = state.data();
  run(call);
}

}  // namespace

void start_wide_carry(const job& call, const job_options& options) {
  with_wide_arithmetic(call, [&]<class Arithmetic>(const Arithmetic& op) {
    auto* const before = &carry_of<Arithmetic>(call);
    if (options.init == nullptr && (Arithmetic::ordered || is_search<Arithmetic>))
      return (void)std::construct_at(before);
    std::array<std::byte, sizeof(widest_complex)> rounded;
    store_number(
        call.accumulator, rounded.data(),
        options.init != nullptr ? number_at(options.init_type, options.init) : wide_identity(call));
    const auto init = number_at(call.accumulator, rounded.data());
    std::construct_at(before, op.lift(narrowed<typename combined<Arithmetic>::type>(init), 0));
  });
}

void run_wide(const job& call) {
  with_wide_arithmetic(call, [&](const auto& op) {
    call.where.on->is_device() ? run_on_device(call, op) : run_on_host(call, op);
  });
}

}  // namespace upsweep::detail
