/* Runs a counting program, with a folder for its processes to leave their counts in. */
#include "tool/record/record.h"

#include "tool/common/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const sentinel = &PM_SPOOL_SENTINEL[1]; /* without its slash */
static const int passed_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
static volatile sig_atomic_t child, interrupt;

/* A terminal has sent its signals to the program too. */
static void pass_on(int number, siginfo_t *info, void *context) {
  (void)context;
  interrupt = number;
  if (child > 0 && info->si_code <= 0)
    kill(child, number);
}

/* Returns the status of WORDS as waitpid has it; or -1, with errno set. */
static int run(char *const *words) {
  struct sigaction before[PM_COUNT_OF(passed_signals)];
  for (size_t i = 0; i < PM_COUNT_OF(passed_signals); i++)
    if (sigaction(passed_signals[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
      sigaction(passed_signals[i],
                &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO}, NULL);
  signal(SIGCHLD, SIG_DFL); /* if it is ignored, the status is lost */
  pid_t started = 0;
  int status = -1, failure = posix_spawnp(&started, words[0], NULL, NULL, words, environ);
  child = started;
  if (!failure && TEMP_FAILURE_RETRY(waitpid(started, &status, 0)) < 0)
    failure = errno;
  child = 0;
  for (size_t i = 0; i < PM_COUNT_OF(passed_signals); i++)
    sigaction(passed_signals[i], &before[i], NULL);
  errno = failure;
  return failure ? -1 : status;
}

static pm_dump_fault read_dump(const pm_workshop *shop, const char *name, pm_dumps *dumps) {
  int file = open(pm_workshop_path(shop, name), O_RDONLY | O_CLOEXEC);
  struct stat status;
  void *bytes = file >= 0 && fstat(file, &status) == 0 && status.st_size
                    ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                    : MAP_FAILED;
  pm_dump_fault fault = PM_DUMP_UNFINISHED;
  if (bytes != MAP_FAILED) {
    fault = pm_add_dump(shop->arena, dumps, bytes, (size_t)status.st_size);
    munmap(bytes, (size_t)status.st_size);
  }
  if (file >= 0)
    close(file);
  return fault;
}

/* Returns what is wrong with the dumps, or NULL. */
static const char *read_dumps(const pm_workshop *shop, const char *program, pm_dumps *dumps) {
  pm_arena *arena = shop->arena;
  if (access(pm_workshop_path(shop, sentinel), F_OK) != 0)
    return pm_format(arena,
                     "a process could not write its counts to %s; is the disk full? TMPDIR "
                     "names another place",
                     shop->folder);
  uint32_t faults[PM_DUMP_FOREIGN + 1] = {0}, started = 0;
  DIR *folder = opendir(shop->folder);
  for (const struct dirent *entry; folder && (entry = readdir(folder));)
    if (*entry->d_name != '.' && !pm_equal(entry->d_name, sentinel))
      faults[read_dump(shop, entry->d_name, dumps)]++;
  if (folder)
    closedir(folder);
  PM_EACH(count, dumps->started)
    started = *count > started ? *count : started;
  if (faults[PM_DUMP_UNFINISHED])
    return "a process that counts has crashed, was killed, or is still running";
  if (faults[PM_DUMP_FOREIGN])
    return "the program was built with another release of the plugin; build it again";
  if (!dumps->count)
    return pm_format(arena,
                     "%s has counted nothing; compile it with -fplugin=perfmodel.so "
                     "-fplugin-arg-perfmodel-record, and with -flto link it so too",
                     program);
  if (started < dumps->ranks)
    return pm_format(arena,
                     "only %u of %u ranks have left counts; on several hosts, set TMPDIR to a "
                     "folder that they share, and have mpirun pass on " PM_SPOOL_VARIABLE,
                     started, dumps->ranks);
  return NULL;
}

int pm_run_counting(const pm_command *command, uint32_t status, pm_dumps *dumps) {
  pm_arena *arena = command->arena;
  pm_workshop shop;
  pm_strings words = {0};
  PM_APPEND(arena, words, command->operands);
  PM_PUSH(arena, words);
  if (!pm_workshop_open(&shop, arena))
    return PM_EXIT_BAD_INPUT;
  if (!pm_workshop_write(&shop, sentinel, "")) {
    pm_workshop_close(&shop);
    return PM_EXIT_BAD_INPUT;
  }
  setenv(PM_SPOOL_VARIABLE, pm_real_path(arena, shop.folder), 1);
  int ending = run((char *const *)words.at);
  const char *problem =
      ending < 0  ? pm_format(arena, "cannot run %s: %s", *words.at, strerror(errno))
      : interrupt ? pm_format(arena, "%s was stopped: %s", *words.at, strsignal(interrupt))
      : WIFSIGNALED(ending) ? pm_format(arena, "%s was killed by signal %d (%s)", *words.at,
                                        WTERMSIG(ending), strsignal(WTERMSIG(ending)))
      : WEXITSTATUS(ending) != (int)status
          ? pm_format(arena,
                      "%s has failed with status %d; if that is its usual one, give --status %d",
                      *words.at, WEXITSTATUS(ending), WEXITSTATUS(ending))
          : read_dumps(&shop, *words.at, dumps);
  pm_workshop_close(&shop);
  if (problem)
    pm_report("%s\nperfmodel: no run was recorded, and %s is as it was", problem, command->output);
  if (interrupt) /* so that a shell ends its loop of runs */
    raise(interrupt);
  return !problem ? PM_EXIT_DONE : ending < 0 ? PM_EXIT_BAD_INPUT : PM_EXIT_CHECK_FAILED;
}
