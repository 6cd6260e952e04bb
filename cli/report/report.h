/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From trials to an answer: a verdict, a table, caveats and checks, as text, JSON and a page. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "gate.h"

struct report_options {
	const char *html_path;
	struct gate gate;
	FILE *page, *junit;
};

/* A child parser, whose input is a struct report_options. */
extern const struct argp report_argp;
#define REPORT_HELP "An HTML report, and gates for CI:"

#define REPEAT_MAX 100
#define REPEAT_HELP "Run each N times, with the seeds from --seed on, and show the spread"

/* Call it once the inputs are open and before the work: it refuses outputs that cannot be made. */
void reserve_report_files(struct report_options *options);

struct report {
	/* The caller sets these. */
	const char *title, *method; /* what was asked, and how it was measured */
	const char *choice; /* see compare_trials() */
	char *const *ranked_by; /* see choose_ranked_figures() */
	bool sideways; /* see tabulate() */

	json_object *results;
	struct comparison *comparison;
	GPtrArray *ranked_figures;
	GPtrArray *verdicts, *caveats, *failures; /* sentences */
};

/* Draws the conclusions from @trials, and adds them to @results. */
void begin_report(struct report *report, json_object *results, json_object *trials,
		  const struct report_options *options);
/* The table, the verdicts and the caveats, on standard output. */
void print_report(const struct report *report);
/* Writes the files that were asked for, names the failures, and returns the exit status. */
int end_report(struct report *report, const struct report_options *options);

/* page.c */
void write_report_page(FILE *page, const struct report *report);
/* A list of sentences, in which no word is broken at a hyphen. */
void write_sentences(FILE *page, const char *class, const GPtrArray *sentences);

#endif
