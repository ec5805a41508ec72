#include "particles.h"

#include <cmath>
#include <utility>

// They start at rest, on a spiral.
System::System(std::size_t count) : particles(count) {
  for (std::size_t i = 0; i < count; i++) {
    double angle = 0.1 * i;
    particles[i].x = angle * std::cos(angle);
    particles[i].y = angle * std::sin(angle);
  }
}

void System::add(std::unique_ptr<Force> force) {
  forces.push_back(std::move(force));
}

void System::step(double dt) {
  for (const auto &force : forces)
    force->accelerate(particles);
  for (Particle &each : particles) {
    each.vx += dt * each.ax;
    each.vy += dt * each.ay;
    each.x += dt * each.vx;
    each.y += dt * each.vy;
    each.ax = each.ay = 0;
  }
}

double System::kinetic_energy() const {
  double sum = 0;
  for (const Particle &each : particles)
    sum += each.vx * each.vx + each.vy * each.vy;
  return sum / 2;
}
