// The GPU emulator for Julia's stand-in of CUDA.jl. What it makes lasts as long as the process.

#include <cstring>
#include <new>

#include "tests/emulator/device.hpp"
#include "tests/emulator/streams.hpp"

namespace emulator = upsweep::emulator;

extern "C" {

emulator::stream* emulated_stream() { return new emulator::stream; }

void emulated_wait(emulator::stream* on) { emulator::synchronize(on); }

void* emulated_allocate(std::size_t bytes) {
  void* const memory = ::operator new(bytes, std::align_val_t{256});
  emulator::fill_with_garbage(memory, bytes);
  emulator::make_reachable(memory, bytes);
  return memory;
}

void emulated_upload(emulator::stream* on, void* to, const char* from, std::size_t bytes) {
  emulator::enqueue(on, [to, values = std::vector(from, from + bytes)] {
    std::memcpy(to, values.data(), values.size());
  });
}

}  // extern "C"
