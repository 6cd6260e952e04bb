// SPDX-License-Identifier: GPL-2.0-or-later
#include "gnuplot.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static FILE *open_scratch(void)
{
	FILE *file = tmpfile();

	if (!file)
		fail("cannot make a temporary file: %s", strerror(errno));
	return file;
}

/* Closes @script, and returns what gnuplot wrote. */
static FILE *run_gnuplot(FILE *script)
{
	char *const argv[] = { (char[]){ "gnuplot" }, (char[]){ "--default-settings" }, NULL };
	posix_spawn_file_actions_t actions;
	FILE *output = open_scratch();
	int status = 0, error;
	pid_t child;

	rewind(script);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
	error = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		fail("cannot run gnuplot (Debian's package is gnuplot-nox): %s", strerror(error));
	if (waitpid(child, &status, 0) < 0 || status)
		fail("gnuplot failed");
	fclose(script);
	rewind(output);
	return output;
}

void check_gnuplot(void)
{
	fclose(run_gnuplot(open_scratch()));
}

FILE *begin_chart(void)
{
	FILE *script = open_scratch();

	fputs("set terminal svg size 720,430 dynamic noenhanced font 'sans-serif,13' background 'white'\n"
	      "set grid linecolor '#dddddd' dashtype solid\n"
	      "set border 3 linecolor '#555555'\n"
	      "set tics nomirror\n"
	      "set key below reverse Left samplen 2\n",
	      script);
	return script;
}

void end_chart(FILE *script, FILE *page)
{
	FILE *output = run_gnuplot(script);
	bool within = false;
	char *line = NULL;
	size_t size;

	while (getline(&line, &size, output) > 0) {
		within |= !strncmp(line, "<svg", strlen("<svg"));
		if (within)
			fputs(line, page);
	}
	free(line);
	fclose(output);
}

/* gnuplot runs what is between backquotes, and does not escape all that it puts in SVG. */
void print_gnuplot_text(FILE *script, const char *text)
{
	fputc('\'', script);
	for (; *text; text++)
		fputc(isalnum((unsigned char)*text) || strchr(" %()+,-./:_", *text) ? *text : '_',
		      script);
	fputc('\'', script);
}

void print_html_text(FILE *page, const char *text)
{
	for (; *text; text++) {
		if (strchr("&<>\"'", *text))
			fprintf(page, "&#%d;", *text);
		else
			fputc(*text, page);
	}
}

const char *chart_colour(size_t index)
{
	/* Told apart with any common kind of colour blindness. */
	static const char *const colours[CHART_COLOURS] = { "0072b2", "d55e00", "009e73", "cc79a7",
							    "e69f00", "56b4e9", "000000" };

	return colours[index % CHART_COLOURS];
}

void begin_page(FILE *page, const char *title)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width\">\n<title>",
	      page);
	print_html_text(page, title);
	fputs("</title>\n"
	      "<style>\nbody { font: 15px/1.4 sans-serif; margin: 2em auto; max-width: 1480px; padding: 0 1em }\n"
	      "main { display: grid; gap: 1em; grid-template-columns: repeat(auto-fit, minmax(min(560px, 100%), 1fr)) }\n"
	      "figure { margin: 0; max-width: 900px }\ntable { border-collapse: collapse; margin: 2em 0 }\n"
	      "td, th { border-bottom: 1px solid #ddd; padding: .2em .8em; text-align: right }\n"
	      "td:first-child { text-align: left }\n</style>\n<h1>",
	      page);
	print_html_text(page, title);
	fputs("</h1>\n", page);
}
