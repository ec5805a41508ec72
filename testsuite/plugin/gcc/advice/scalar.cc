// { dg-options O3 "-O3 -Pwarn=none" }
#include <vector>

struct filter {
  std::vector<double> taps;
  double step(double) const;
  void smooth();
  void apply();
};

void filter::smooth() {
  // { dg-loop * "scalar.id == 'carried-dependence' and 'taps[i - 1] reads' in scalar.text" }
  for (std::size_t i = 1; i < taps.size(); i++)
    taps[i] += taps[i - 1] / 2;
}

void filter::apply() {
  // { dg-loop * "scalar.id == 'call' and 'step' in scalar.text and '_Z' not in scalar.text" }
  for (double &tap : taps)
    tap = step(tap);
}
