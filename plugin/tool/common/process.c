#include "tool/common/process.h"

#include "tool/common/tool.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool pm_workshop_open(pm_workshop *shop, pm_arena *arena) {
  const char *parent = getenv("TMPDIR");
  parent = parent && *parent ? parent : "/tmp";
  *shop = (pm_workshop){arena, mkdtemp(pm_format(arena, "%s/perfmodel-XXXXXX", parent))};
  return shop->folder || PM_COMPLAIN("cannot make a folder in %s: %s", parent, strerror(errno));
}

void pm_workshop_close(pm_workshop *shop) {
  DIR *folder = opendir(shop->folder);
  for (const struct dirent *entry; folder && (entry = readdir(folder));)
    unlinkat(dirfd(folder), entry->d_name, 0);
  if (folder)
    closedir(folder);
  rmdir(shop->folder);
}

const char *pm_workshop_path(const pm_workshop *shop, const char *name) {
  return pm_format(shop->arena, "%s/%s", shop->folder, name);
}

const char *pm_workshop_write(const pm_workshop *shop, const char *name, const char *text) {
  const char *path = pm_workshop_path(shop, name);
  FILE *file = fopen(path, "w");
  bool written = file && fputs(text, file) != EOF;
  if (file && fclose(file) == 0 && written)
    return path;
  pm_report("cannot write %s: %s", path, strerror(errno));
  return NULL;
}

static pm_text contents(const pm_workshop *shop, const char *path) {
  pm_text text = {.arena = shop->arena};
  pm_error ignored; /* what could be read will do */
  pm_read_file(path, &text, &ignored);
  return text;
}

pm_outcome pm_workshop_run(const pm_workshop *shop, const char *const *words) {
  const char *output = pm_workshop_path(shop, "stdout");
  const char *errors = pm_workshop_path(shop, "stderr");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors, O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  pid_t child;
  int failure = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (failure || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
    return (pm_outcome){.status = -1, .output = "", .errors = strerror(failure ? failure : errno)};
  pm_text printed = contents(shop, output);
  pm_text complaints = contents(shop, errors);
  if (WIFSIGNALED(status))
    pm_text_add(&complaints, strsignal(WTERMSIG(status)));
  if (complaints.size && complaints.bytes[complaints.size - 1] == '\n')
    complaints.bytes[--complaints.size] = '\0';
  return (pm_outcome){.started = true,
                      .succeeded = status == 0,
                      .status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                      .output = pm_text_string(&printed),
                      .errors = pm_text_string(&complaints)};
}
