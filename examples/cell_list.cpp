// A particle code's cell list. It drops the particles that have left the box, and finds each
// occupied cell, where its particles start, and their mass. The particles are sorted by cell.

#include <iostream>
#include <map>
#include <random>
#include <upsweep/compaction.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace {

struct particle {
  float x;
  float y;
  float mass;
};

bool is_inside(const particle& p) { return p.x >= 0 && p.x < 1 && p.y >= 0 && p.y < 1; }

constexpr int side = 64;

int cell_of(const particle& p) {
  return static_cast<int>(p.y * side) * side + static_cast<int>(p.x * side);
}

}  // namespace

int main() try {
  using upsweep::cpu, upsweep::mapped;
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed, cert-*): so that runs agree
  const auto coordinate = [&] { return static_cast<float>(random() % 1200) / 1000 - 0.1F; };
  std::vector<particle> particles(200'000);
  for (particle& p : particles)
    p = {coordinate(), coordinate(), static_cast<float>(1 + random() % 8)};
  std::ranges::sort(particles, {}, cell_of);

  std::map<int, std::pair<std::int64_t, float>> by_loop;
  for (std::int64_t kept = 0; const particle& p : particles) {
    if (is_inside(p)) by_loop.try_emplace(cell_of(p), kept++, 0).first->second.second += p.mass;
  }

  particles.resize(
      static_cast<std::size_t>(upsweep::select(cpu{}, particles, particles, is_inside)));
  std::vector<int> cells(std::size_t{side} * side);
  std::vector<std::int64_t> counts(cells.size());
  cells.resize(static_cast<std::size_t>(
      upsweep::run_lengths(cpu{}, mapped(particles, cell_of), cells, counts)));
  counts.resize(cells.size());
  std::vector<std::int64_t> starts(cells.size() + 1);
  std::vector<float> masses(cells.size());
  upsweep::offsets(cpu{}, counts, starts);
  upsweep::reduce_by_key(cpu{}, mapped(particles, cell_of), mapped(particles, &particle::mass),
                         cells, masses);

  // The masses are whole numbers, so every grouping gives the same sums.
  bool agrees = by_loop.size() == cells.size();
  for (std::size_t k = 0; k < cells.size(); ++k)
    agrees = agrees && by_loop[cells[k]] == std::pair(starts[k], masses[k]);
  std::cout << cells.size() << " cells " << (agrees ? "agree" : "DISAGREE") << " with the loop\n";
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
