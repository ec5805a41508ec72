#include "particles.h"

#include <cmath>

namespace {

// Between all pairs.
class Gravity : public Force {
public:
  explicit Gravity(double softening) : softening(softening) {}

  void accelerate(std::vector<Particle> &particles) const override {
    for (std::size_t i = 1; i < particles.size(); i++) {
      Particle &a = particles[i];
      for (std::size_t j = 0; j < i; j++) {
        Particle &b = particles[j];
        double dx = b.x - a.x, dy = b.y - a.y;
        double squared = dx * dx + dy * dy + softening;
        double pull = 1 / (squared * std::sqrt(squared));
        a.ax += pull * dx;
        a.ay += pull * dy;
        b.ax -= pull * dx;
        b.ay -= pull * dy;
      }
    }
  }

private:
  double softening;
};

// Between neighbours in the list.
class Springs : public Force {
public:
  explicit Springs(double stiffness) : stiffness(stiffness) {}

  void accelerate(std::vector<Particle> &particles) const override {
    for (std::size_t i = 1; i < particles.size(); i++) {
      Particle &a = particles[i - 1], &b = particles[i];
      double fx = stiffness * (b.x - a.x), fy = stiffness * (b.y - a.y);
      a.ax += fx;
      a.ay += fy;
      b.ax -= fx;
      b.ay -= fy;
    }
  }

private:
  double stiffness;
};

} // namespace

std::unique_ptr<Force> make_gravity(double softening) {
  return std::make_unique<Gravity>(softening);
}

std::unique_ptr<Force> make_springs(double stiffness) {
  return std::make_unique<Springs>(stiffness);
}
