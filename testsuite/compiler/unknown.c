// An instruction that the machine's table lacks costs what its class does, and lowers confidence.
// { dg-options known "-O3 -march=haswell" }
// { dg-options unknown "-O3 -march=haswell -Pmachine=sandybridge" }
// { dg-require * "x86-64" }

void axpy(double *restrict y, const double *x, double s) {
  // { dg-loop known "confidence == 'high'" }
  // { dg-loop unknown "confidence == 'medium' and status == 'modelled' and ecm.t_ol >= 1 / 4" }
  // { dg-loop unknown "any('missing from the machine' in text for text in assumptions)" }
  for (int i = 0; i < 1000; i++)
    y[i] += s * x[i];
}
