/* At -O2, GCC does not vectorise a loop whose arrays may overlap.

   Flags: -O2 */
#define N 1024

void add(float c[N], const float a[N], const float b[N]) {
  for (int i = 0; i < N; i++)
    c[i] = a[i] + b[i];
}
