// The objects that a stand-in device makes.
#pragma once

#include <span>

#include "tests/metal/stand_in/objects.hpp"
#include "tests/metal/stand_in/shaders.hpp"

namespace upsweep::stand_in {

struct device final : object {
  explicit device(device_kind given) : kind(given) {}
  number answer(message& what) override;

  device_kind kind;
};

struct buffer final : object {
  // With `borrowed`, over the caller's pages.
  buffer(device& maker, number length, number options, std::byte* borrowed = nullptr);
  number answer(message& what) override;
  void let_go() override;

  device& owner;
  std::span<std::byte> memory;
  bool is_private;
  bool is_tracked;

 private:
  std::span<std::byte> mapped_;
};

struct pipeline final : object {
  pipeline(device& maker, entry_point function) : owner(maker), entry(function) {}
  number answer(message& what) override;

  static constexpr number most_threads = 448;
  device& owner;
  entry_point entry;
};

object* new_command_queue(device& owner);

}  // namespace upsweep::stand_in
