/* Moving the particles along x loads, and writes back, all their other members too.

   Flags: -O2 */
#pragma perfmodel size(n = 8000000)

struct particle {
  double x, y, z, vx, vy, vz, mass, charge;
};

void move(int n, struct particle p[n], double dt) {
  for (int i = 0; i < n; i++)
    p[i].x += dt * p[i].vx;
}
