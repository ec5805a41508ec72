/* With an array for each member, only the two that are used are loaded.

   Flags: -O2 */
#pragma perfmodel size(n = 8000000)

void move(int n, double x[restrict n], const double vx[n], double dt) {
  for (int i = 0; i < n; i++)
    x[i] += dt * vx[i];
}
