#ifndef PARTICLES_H
#define PARTICLES_H

#include <cstddef>
#include <memory>
#include <vector>

struct Particle {
  double x, y, vx, vy, ax, ay;
};

class Force {
public:
  virtual ~Force() = default;
  virtual void accelerate(std::vector<Particle> &particles) const = 0;
};

std::unique_ptr<Force> make_gravity(double softening);
std::unique_ptr<Force> make_springs(double stiffness);

class System {
public:
  explicit System(std::size_t count);
  void add(std::unique_ptr<Force> force);
  void step(double dt);
  double kinetic_energy() const;

private:
  std::vector<Particle> particles;
  std::vector<std::unique_ptr<Force>> forces;
};

#endif
