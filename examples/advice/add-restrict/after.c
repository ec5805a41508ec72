/* With restrict it does, from version 12.

   Flags: -O2 */
#define N 1024

void add(float c[restrict N], const float a[restrict N], const float b[restrict N]) {
  for (int i = 0; i < N; i++)
    c[i] = a[i] + b[i];
}
