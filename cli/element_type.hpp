// The types of element that the command reads and writes, under NumPy's names.
#pragma once

#include <array>
#include <string_view>

#include "upsweep/upsweep.h"

namespace upsweep::cli {

struct element_type {
  upsweep_type id;
  std::string_view name;
  char kind;  // as in a .npy header: b, i, u, f, c, or for times m or M
  int width;

  [[nodiscard]] constexpr bool is_time() const { return id == UPSWEEP_TIME64; }
  [[nodiscard]] constexpr bool is_inexact() const { return kind == 'f' || kind == 'c'; }
};

inline constexpr std::array<element_type, 16> element_types{{
    {UPSWEEP_BOOL, "bool", 'b', 1},
    {UPSWEEP_INT8, "int8", 'i', 1},
    {UPSWEEP_INT16, "int16", 'i', 2},
    {UPSWEEP_INT32, "int32", 'i', 4},
    {UPSWEEP_INT64, "int64", 'i', 8},
    {UPSWEEP_UINT8, "uint8", 'u', 1},
    {UPSWEEP_UINT16, "uint16", 'u', 2},
    {UPSWEEP_UINT32, "uint32", 'u', 4},
    {UPSWEEP_UINT64, "uint64", 'u', 8},
    {UPSWEEP_FLOAT16, "float16", 'f', 2},
    {UPSWEEP_FLOAT32, "float32", 'f', 4},
    {UPSWEEP_FLOAT64, "float64", 'f', 8},
    {UPSWEEP_COMPLEX64, "complex64", 'c', 8},
    {UPSWEEP_COMPLEX128, "complex128", 'c', 16},
    {UPSWEEP_TIME64, "timedelta64", 'm', 8},
    {UPSWEEP_TIME64, "datetime64", 'M', 8},
}};

// Null if there is none.
constexpr const element_type* find_type(char kind, int width) {
  for (const element_type& type : element_types) {
    if (type.kind == kind && type.width == width) return &type;
  }
  return nullptr;
}

}  // namespace upsweep::cli
