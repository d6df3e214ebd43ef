#pragma once

#include <string>

namespace upsweep {

/// OpenCL C, or on `metal` its shading language, in place of a callable. As an operator, the text
/// defines `T op(T a, T b)`. In `mapped`, it defines `T op(X x)`, where `X` is the input's element
/// type. `T` and `X` are already defined if they are numbers; otherwise the text gives a typedef
/// with the layout of the C++ type.
template <class T>
struct source_op {
  std::string text;

  // Only so that its type can be asked for.
  template <class... Operands>
  T operator()(const Operands&... /*operands*/) const {
    static_assert(
        sizeof...(Operands) == 0,
        "upsweep: a source_op runs only on opencl and metal, and not on marks or in a scanner; "
        "pass a C++ callable");
    __builtin_unreachable();
  }
};

}  // namespace upsweep
