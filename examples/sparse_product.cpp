// A sparse matrix in compressed rows times a vector, whole and then for a slice of its rows. The
// products are never stored.

#include <iostream>
#include <random>
#include <span>
#include <upsweep/functions.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

int main() try {
  constexpr std::size_t size = 100'000;
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed, cert-*): so that runs agree
  const auto number = [&] { return static_cast<double>(random() % 2001) / 1000 - 1; };
  std::vector<std::size_t> row_starts{0};
  std::vector<std::size_t> columns;
  std::vector<double> entries;
  std::vector<double> x(size);
  for (double& element : x) {
    element = number();
    for (auto left = random() % 20; left > 0; --left)
      columns.push_back(random() % size), entries.push_back(number());
    row_starts.push_back(entries.size());
  }

  const auto products = upsweep::generated(entries.size(), [&](std::int64_t i) {
    const auto k = static_cast<std::size_t>(i);
    return entries[k] * x[columns[k]];
  });
  std::vector<double> y(size);
  std::vector<double> slice(500);
  upsweep::reduce_into(upsweep::cpu{}, products, y, upsweep::by_offsets(row_starts));
  upsweep::reduce_into(upsweep::cpu{}, products, slice,
                       upsweep::by_offsets(std::span(row_starts).subspan(1000, 501)));

  // The compiler may fuse the loop's products with its sums, so the last bits can differ.
  bool agrees = std::ranges::equal(slice, std::span(y).subspan(1000, 500));
  for (std::size_t row = 0; row < size; ++row) {
    double sum = 0;
    for (std::size_t k = row_starts[row]; k < row_starts[row + 1]; ++k)
      sum += entries[k] * x[columns[k]];
    agrees = agrees && std::abs(sum - y[row]) < 1e-14;
  }
  std::cout << size << " rows " << (agrees ? "agree" : "DISAGREE") << " with the loop\n";
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
