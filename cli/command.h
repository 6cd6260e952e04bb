/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A subcommand. Each file beside main.c defines one. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

struct command {
	const char *name;
	/* Takes the command's own arguments, and returns the exit status. */
	int (*run)(int argc, char **argv);
	const char *summary; /* without one, the command is not for users */
	struct command *next;
};

void register_command(struct command *command);

#define DEFINE_COMMAND(...)                                           \
	__attribute__((constructor)) static void define_command(void) \
	{                                                             \
		static struct command command = { __VA_ARGS__ };      \
		register_command(&command);                           \
	}

#endif
