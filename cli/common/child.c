// SPDX-License-Identifier: GPL-2.0-or-later
#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

static volatile sig_atomic_t caught_signal;
static struct termios terminal_modes;
static int terminal_flags = -1; /* while no child has the terminal */

static void catch_signal(int number)
{
	caught_signal = number;
}

void defer_interrupts(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM };
	struct sigaction action = { .sa_handler = catch_signal };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaction(numbers[i], &action, NULL);
}

void check_interrupt(pid_t child)
{
	if (!caught_signal)
		return;
	if (child)
		kill_child(child);
	exit(EXIT_SIGNAL_BASE + caught_signal);
}

bool run_child(char *const *argv)
{
	pid_t child;
	int status;

	return !posix_spawnp(&child, argv[0], NULL, NULL, argv, environ) &&
	       waitpid(child, &status, 0) == child && !status;
}

static pid_t fork_child(char *const *argv, int input, int output, int errors)
{
	pid_t parent = getpid(), child = input < 0 || output < 0 || errors < 0 ? -1 : fork();

	if (child < 0)
		fail("cannot start %s: %s", argv[0], strerror(errno));
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() == parent && dup2(input, STDIN_FILENO) >= 0 &&
	    dup2(output, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0)
		execvp(argv[0], argv);
	fprintf(stderr, "cannot run %s: %s\n", argv[0], strerror(errno));
	_exit(EXIT_NOT_FOUND);
}

char *read_line_from_child(char *const *argv)
{
	FILE *output = tmpfile();
	pid_t child = fork_child(argv, STDIN_FILENO, output ? fileno(output) : -1, STDERR_FILENO);
	char line[PATH_MAX];
	int status;
	bool good = waitpid(child, &status, 0) == child && !status && !fseek(output, 0, SEEK_SET) &&
		    fgets(line, sizeof(line), output);

	fclose(output);
	return good ? format_text("%.*s", (int)strcspn(line, "\n"), line) : NULL;
}

static int open_log(const char *path)
{
	return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

pid_t start_child(char *const *argv, const char *log_path)
{
	int log = open_log(log_path), nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	pid_t child = fork_child(argv, nothing, log, log);

	close(log);
	close(nothing);
	return child;
}

/* A child that is killed cannot do this itself. */
static void restore_terminal(void)
{
	if (terminal_flags < 0)
		return;
	tcsetattr(STDIN_FILENO, TCSANOW, &terminal_modes);
	fcntl(STDIN_FILENO, F_SETFL, terminal_flags);
	terminal_flags = -1;
}

pid_t start_child_on_terminal(char *const *argv, const char *log_path)
{
	int log = open_log(log_path);
	pid_t child;

	if (!tcgetattr(STDIN_FILENO, &terminal_modes))
		terminal_flags = fcntl(STDIN_FILENO, F_GETFL);
	child = fork_child(argv, STDIN_FILENO, STDOUT_FILENO, log);
	close(log);
	return child;
}

bool reap_child(pid_t child)
{
	if (!waitpid(child, NULL, WNOHANG))
		return false;
	restore_terminal();
	return true;
}

void kill_child(pid_t child)
{
	kill(child, SIGKILL);
	while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
		;
	restore_terminal();
}
