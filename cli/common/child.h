/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A child process that never outlives this one. */
#ifndef CLI_COMMON_CHILD_H
#define CLI_COMMON_CHILD_H

#include <sys/types.h>

#include "cli.h"

/* From here on a signal that would end us waits for check_interrupt(). */
void defer_interrupts(void);
/* If such a signal has come, ends @child (unless 0) and exits in good order. */
void check_interrupt(pid_t child);

/* Waits for it, and returns whether it succeeded. */
bool run_child(char *const *argv);
/* Waits for it, and returns its first line of output, to be freed; NULL if it failed. */
char *read_line_from_child(char *const *argv);

/* Its input is empty, and all its output goes to @log_path. */
pid_t start_child(char *const *argv, const char *log_path);
/* Only its errors go to @log_path. Once it is gone, the terminal is as it was. */
pid_t start_child_on_terminal(char *const *argv, const char *log_path);
/* Whether it has ended; if so, it is gone. */
bool reap_child(pid_t child);
void kill_child(pid_t child);

#endif
