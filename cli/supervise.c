/* Starts a job's ranks and sees that nothing of the job outlives the launcher.
 *
 *     launcher -- supervisor -- ranks -- whatever they start
 *
 * A process that gets SIGKILL cannot clean up, so there are two, and each does it when the other
 * dies. Both are subreapers: orphans of the job come to them, even from another session. The ranks
 * stay in the launcher's process group, where the terminal reaches them; the supervisor leaves it,
 * and so survives a signal to the group. */
#include "cli.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "placement.h"

enum { GRACE_SECONDS = 2, STRAGGLER_SECONDS = 10, RELAY_NANOSECONDS = 250000000 };

typedef struct job {
    char *const *command;
    placement plan;
    sigset_t awaited;  /* blocked in both processes, and taken with sigwaitinfo */
    sigset_t original; /* the caller's mask, which the ranks get */
    pid_t launcher;
    pid_t ranks[MFL_MAX_RANKS]; /* 0 once reaped */
    int running;
    int first_failure; /* a wait status; 0 while there is none */
    int first_done;    /* the first rank to exit with 0; -1 while there is none */
    sigset_t relayed;  /* the signals that the launcher has had */
} job;

/* ---- Descendants ---- */

static pid_t parent_of(pid_t process) {
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/stat", (int)process);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *name_end = strrchr(text, ')'); /* "pid (any name) S parent ..." */
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

/* A child's id cannot be reused until we reap it, so this never hits a stranger. */
static int kill_children(void) {
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    int killed = 0;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && parent_of(process) == getpid())
            killed += kill(process, SIGKILL) == 0;
    }
    closedir(processes);
    return killed;
}

/* Each generation that dies hands us the next. */
static void end_descendants(void) {
    while (waitpid(-1, NULL, WNOHANG) >= 0) {
        int killed = kill_children();
        if (!killed)
            return;
        while (killed--)
            wait(NULL);
    }
}

/* ---- A rank ---- */

/* Returns only on failure, with errno set. */
static void become_rank(const job *self, int rank, pid_t supervisor) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != supervisor)
        return;
    if (rank > 0 && !freopen("/dev/null", "r", stdin))
        return;
    if (!placement_apply(&self->plan, rank))
        return;
    sigprocmask(SIG_SETMASK, &self->original, NULL);
    execvp(self->command[0], self->command);
}

/* ---- The supervisor ---- */

static int start_rank(job *self, int rank) {
    int errors[2]; /* closed by a successful exec; otherwise it carries errno */
    if (pipe2(errors, O_CLOEXEC) != 0)
        return cli_error(CLI_FAILED, "starting rank %d: %s", rank, strerror(errno));
    const pid_t supervisor = getpid();
    const pid_t child = fork();
    if (child == 0) {
        become_rank(self, rank, supervisor);
        _exit(write(errors[1], &errno, sizeof errno) < 0 ? CLI_FAILED : CLI_USAGE);
    }
    int error = errno;
    close(errors[1]);
    const bool started = child > 0 && read(errors[0], &error, sizeof error) == 0;
    close(errors[0]);
    if (!started)
        return cli_error(child < 0 ? CLI_FAILED : CLI_USAGE, "cannot start \"%s\" as rank %d: %s",
                         self->command[0], rank, strerror(error));
    self->ranks[rank] = child;
    self->running++;
    return CLI_OK;
}

static void signal_ranks(const job *self, int number) {
    for (int rank = 0; rank < self->plan.ranks; rank++)
        if (self->ranks[rank])
            kill(self->ranks[rank], number);
}

/* The launcher queues, rather than sends, a signal that the ranks have had already. */
static void pass_on(job *self, const siginfo_t *received) {
    if (received->si_pid != self->launcher)
        return;
    sigaddset(&self->relayed, received->si_signo);
    if (received->si_code != SI_QUEUE)
        signal_ranks(self, received->si_signo);
}

/* The signal to the whole job that explains a rank's wait status, or 0. One that went to the
 * process group can end a rank before the launcher has relayed it, hence the short wait. */
static int job_signal(job *self, int status) {
    const int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    if (number <= 0 || number == SIGCHLD || sigismember(&self->awaited, number) != 1)
        return 0;
    sigset_t wanted;
    siginfo_t received;
    sigemptyset(&wanted);
    sigaddset(&wanted, number);
    if (!sigismember(&self->relayed, number) &&
        sigtimedwait(&wanted, &received, &(struct timespec){.tv_nsec = RELAY_NANOSECONDS}) > 0)
        pass_on(self, &received);
    return sigismember(&self->relayed, number) ? number : 0;
}

static void note_exit(job *self, pid_t process, int status) {
    int rank = 0;
    while (rank < self->plan.ranks && self->ranks[rank] != process)
        rank++;
    if (rank == self->plan.ranks)
        return; /* an adopted orphan */
    self->ranks[rank] = 0;
    self->running--;
    if (status == 0 && self->first_done < 0 && !self->first_failure) {
        self->first_done = rank;
        alarm(STRAGGLER_SECONDS);
    }
    if (status == 0 || status == self->first_failure)
        return;
    const int number = self->first_failure ? 0 : job_signal(self, status);
    if (number)
        cli_say("the job was ended by signal %d (%s)", number, strsignal(number));
    else if (WIFSIGNALED(status))
        cli_say("rank %d (pid %d) was killed by signal %d (%s)", rank, (int)process,
                WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        cli_say("rank %d (pid %d) exited with status %d", rank, (int)process, WEXITSTATUS(status));
    if (!self->first_failure) {
        self->first_failure = status;
        alarm(GRACE_SECONDS);
    }
}

/* Pending SIGCHLDs merge into the earliest, whose sender is the likely cause of the others. */
static void reap(job *self, pid_t earliest) {
    int status;
    if (waitpid(earliest, &status, WNOHANG) > 0)
        note_exit(self, earliest, status);
    for (pid_t process; (process = waitpid(-1, &status, WNOHANG)) > 0;)
        note_exit(self, process, status);
}

static int watch_ranks(job *self) {
    while (self->running) {
        if (getppid() != self->launcher)
            return CLI_FAILED;
        siginfo_t received;
        const int number = sigwaitinfo(&self->awaited, &received);
        if (number == SIGCHLD)
            reap(self, received.si_pid);
        else if (number == SIGALRM && self->first_failure)
            return cli_error(CLI_FAILED, "ending the %d rank%s still running %d s later",
                             self->running, self->running == 1 ? "" : "s", GRACE_SECONDS);
        else if (number == SIGALRM && received.si_code == SI_KERNEL)
            cli_say("rank %d exited with status 0; the %d rank%s still running %d s later may be "
                    "waiting for it",
                    self->first_done, self->running, self->running == 1 ? "" : "s",
                    STRAGGLER_SECONDS);
        else if (number > 0)
            pass_on(self, &received);
    }
    return self->first_failure ? CLI_FAILED : CLI_OK;
}

static int supervise(job *self) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGCHLD); /* wakes watch_ranks, which then looks at its parent */

    /* Neither a closed stderr nor writing to it from the background may stop the clean-up. */
    sigset_t everything;
    sigfillset(&everything);
    sigprocmask(SIG_SETMASK, &everything, NULL);

    int status = CLI_OK;
    for (int rank = 0; rank < self->plan.ranks && status == CLI_OK; rank++)
        status = start_rank(self, rank);
    setpgid(0, 0);
    if (status == CLI_OK)
        status = watch_ranks(self);
    signal_ranks(self, SIGKILL);
    end_descendants();
    return status;
}

/* ---- The launcher ---- */

static bool came_from_keyboard(const siginfo_t *received) {
    return received->si_code == SI_KERNEL &&
           (received->si_signo == SIGINT || received->si_signo == SIGQUIT);
}

static int relay_signals(const job *self, pid_t supervisor) {
    int status = 0;
    while (waitpid(supervisor, &status, WNOHANG) == 0) {
        siginfo_t received;
        const int number = sigwaitinfo(&self->awaited, &received);
        if (number <= 0 || number == SIGCHLD)
            continue;
        if (came_from_keyboard(&received)) /* the terminal has signalled the ranks itself */
            sigqueue(supervisor, number, (union sigval){0});
        else
            kill(supervisor, number);
    }
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    end_descendants();
    return cli_error(CLI_FAILED, "the job's supervisor was killed by signal %d", WTERMSIG(status));
}

int cli_start_ranks(int ranks, char *const *command) {
    static const int awaited[] = {SIGCHLD, SIGALRM, SIGHUP,  SIGINT,
                                  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    if (ranks < 1 || ranks > MFL_MAX_RANKS)
        return cli_error(CLI_USAGE, "%d ranks; a job has from 1 to %d", ranks, MFL_MAX_RANKS);
    job self = {.command = command, .launcher = getpid(), .first_done = -1};
    CLI_TRY(placement_create(ranks, &self.plan));

    signal(SIGCHLD, SIG_DFL); /* an inherited SIG_IGN would discard the exit statuses */
    sigemptyset(&self.relayed);
    sigemptyset(&self.awaited);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&self.awaited, awaited[i]);
    sigprocmask(SIG_BLOCK, &self.awaited, &self.original);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    fflush(NULL);
    const pid_t supervisor = fork();
    if (supervisor == 0)
        _exit(supervise(&self));
    const int status = supervisor > 0
                           ? relay_signals(&self, supervisor)
                           : cli_error(CLI_FAILED, "starting the job: %s", strerror(errno));
    sigprocmask(SIG_SETMASK, &self.original, NULL);
    placement_destroy(&self.plan);
    return status;
}
