/* A progress bar: redrawn on a terminal, and growing along one line elsewhere. */
#include "tool/calibrate/calibration.h"

#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 50 };

void pm_show_progress(double done) {
  static int drawn; /* 1 + the percent shown */
  int percent = done >= 1 ? 100 : (int)(100 * done);
  if (percent < drawn)
    return;
  int filled = percent * WIDTH / 100;
  if (isatty(STDERR_FILENO)) {
    fputs("\rCalibrating [", stderr);
    for (int i = 0; i < WIDTH; i++)
      fputc(i < filled ? '#' : ' ', stderr);
    fprintf(stderr, "] %3d%%%s", percent, percent == 100 ? "\n" : "");
  } else {
    fputs(drawn ? "" : "Calibrating [", stderr);
    for (int i = drawn ? (drawn - 1) * WIDTH / 100 : 0; i < filled; i++)
      fputc('#', stderr);
    fputs(percent == 100 ? "] 100%\n" : "", stderr);
  }
  drawn = percent + 1;
}
