// A chain of pendulums joined by springs. Its kernels and its region are the progress points.
//
//   rocprof-sys-causal -- ./causal-kokkos [STEPS]
#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {
constexpr int COUNT = 100000;
constexpr double STEP = 0.01;

using Values = Kokkos::View<double *>;

void advance(const Values &angle, const Values &speed) {
    Kokkos::parallel_for(
        "accelerate", Kokkos::RangePolicy<>(1, COUNT - 1), KOKKOS_LAMBDA(int i) {
            double gravity = -sin(angle(i));
            speed(i) += STEP * (gravity + angle(i - 1) + angle(i + 1) - 2 * angle(i));
        });
    Kokkos::parallel_for(
        "move", COUNT, KOKKOS_LAMBDA(int i) { angle(i) += STEP * speed(i); });
}

double kineticEnergy(const Values &speed) {
    double energy = 0;
    Kokkos::parallel_reduce(
        "energy", COUNT, KOKKOS_LAMBDA(int i, double &sum) { sum += speed(i) * speed(i) / 2; }, energy);
    return energy;
}
} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): Kokkos throws only when it cannot go on
int main(int count, char **words) {
    Kokkos::ScopeGuard kokkos(count, words);
    long steps = count > 1 ? std::strtol(words[1], nullptr, 10) : 8000;
    Values angle("angle", COUNT), speed("speed", COUNT);
    Kokkos::deep_copy(angle, 1.0);
    double energy = 0;
    for (long step = 0; step < steps; step++) {
        Kokkos::Profiling::pushRegion("step");
        advance(angle, speed);
        energy = kineticEnergy(speed);
        Kokkos::Profiling::popRegion();
    }
    std::printf("kinetic energy %.3f\n", energy);
}
