/* Three vectors of 2 MB together make the heap shrink after each step.

   Flags: -O2 */
#include <cstdio>
#include <vector>

static void step(std::vector<double> &u) {
  std::vector<double> left(u.size()), right(u.size()), flux(u.size());
  for (size_t i = 1; i + 1 < u.size(); i++) {
    left[i] = u[i] - u[i - 1];
    right[i] = u[i + 1] - u[i];
    flux[i] = right[i] - left[i];
  }
  for (size_t i = 1; i + 1 < u.size(); i++)
    u[i] += 0.25 * flux[i] + 0.01 * left[i] * right[i - 1];
}

int main() {
  std::vector<double> u(250000);
  for (size_t i = 0; i < u.size(); i++)
    u[i] = (double)(i & 7);
  for (int t = 0; t < 100; t++)
    step(u);
  std::printf("%.12f\n", u[u.size() / 2]);
}
