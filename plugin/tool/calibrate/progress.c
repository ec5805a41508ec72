#include "tool/calibrate/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 50 };

void pm_show_progress(pm_progress *bar, double done) {
  int percent = done >= 1 ? 100 : (int)(100 * done);
  if (percent < bar->drawn)
    return;
  int filled = percent * WIDTH / 100;
  if (isatty(STDERR_FILENO)) {
    fputs("\rCalibrating [", stderr);
    for (int i = 0; i < WIDTH; i++)
      fputc(i < filled ? '#' : ' ', stderr);
    fprintf(stderr, "] %3d%%%s", percent, percent == 100 ? "\n" : "");
  } else {
    fputs(bar->drawn ? "" : "Calibrating [", stderr);
    for (int i = bar->drawn ? (bar->drawn - 1) * WIDTH / 100 : 0; i < filled; i++)
      fputc('#', stderr);
    fputs(percent == 100 ? "] 100%\n" : "", stderr);
  }
  bar->drawn = percent + 1;
}
