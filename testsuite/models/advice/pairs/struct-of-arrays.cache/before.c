/* Points in L2, of which all members are used.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 4000)

struct point {
  float x, y, z;
};

void norms(int n, float r[restrict n], const struct point p[n]) {
  for (int i = 0; i < n; i++)
    r[i] = p[i].x * p[i].x + p[i].y * p[i].y + p[i].z * p[i].z;
}
