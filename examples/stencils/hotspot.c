/* The temperature of a chip under a given power: a 2-D stencil of floats with a coefficient array.
   The literals 2.0 are doubles, so most of the arithmetic is too.  On a GPU with few FP64 units,
   that makes the redundant work of a ghost zone too dear.  Write 2.0f and compare the plans. */

/* Returns whichever of HEAT and NEXT has the result. */
float *hotspot(int n, int steps, float rate, float rx, float ry, float rz, const float *power,
               float *heat, float *next) {
  const float ambient = 80;
  for (int step = 0; step < steps; step++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        int cell = y * n + x;
        float here = heat[cell];
        next[cell] =
            here +
            rate * (power[cell] + ry * (heat[cell + n] + heat[cell - n] - 2.0 * here) +
                    rx * (heat[cell + 1] + heat[cell - 1] - 2.0 * here) + rz * (ambient - here));
      }
    float *done = next;
    next = heat;
    heat = done;
  }
  return heat;
}
