/* With float literals, the arithmetic is float.

   Flags: -O3 */
#pragma perfmodel size(n = 2000)

void fahrenheit(int n, float y[restrict n], const float x[n]) {
  for (int i = 0; i < n; i++)
    y[i] = 1.8f * x[i] + 32.0f;
}
