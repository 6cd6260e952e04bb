// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads what a trial wrote through scripts/guest/lab.sh: lines of fields between tabs. */
#include <math.h>
#include <string.h>

#include "lab.h"

#define FIELDS_MAX 5
#define LINES_MAX 1000000
#define FIGURES_MAX 64
#define CURVES_MAX 64
#define WHOLE_MAX 0x1p53

struct reader {
	json_object *figures, *curves, *failures;
	json_object *points; /* of the last curve */
	bool ended, applies;
};

static bool parse_number(const char *text, double *number)
{
	char *end;

	*number = strtod(text, &end);
	return end > text && !*end && isfinite(*number);
}

static bool read_figure(struct reader *reader, const char *name, const char *text)
{
	double value;

	if (!*name || name[variable_name_length(name)] || !parse_number(text, &value) ||
	    json_object_object_length(reader->figures) == FIGURES_MAX)
		return false;
	/* A seed or a count must be fit for a shell's arithmetic, and jq 1.7 keeps ".000000". */
	if (value >= 0 && value <= WHOLE_MAX && value == round(value))
		put_count(reader->figures, name, (uint64_t)value);
	else
		put_number(reader->figures, name, value);
	return true;
}

static void begin_curve(struct reader *reader, char *const *fields)
{
	json_object *curve = put_object(reader->curves, NULL);

	put_text(curve, "title", fields[1]);
	put_text(curve, "x_label", fields[2]);
	put_text(curve, "y_label", fields[3]);
	put_bool(curve, "logarithmic", !strcmp(fields[4], "log"));
	reader->points = put_array(curve, "points");
}

static bool read_point(struct reader *reader, const char *x_text, const char *y_text)
{
	json_object *point;
	double x, y;

	if (!reader->points || !parse_number(x_text, &x) || !parse_number(y_text, &y))
		return false;
	point = put_array(reader->points, NULL);
	put_number(point, NULL, x);
	put_number(point, NULL, y);
	return true;
}

static bool read_fields(struct reader *reader, char *const *fields, size_t count)
{
	if (!strcmp(fields[0], "figure") && count == 3)
		return read_figure(reader, fields[1], fields[2]);
	if (!strcmp(fields[0], "point") && count == 3)
		return read_point(reader, fields[1], fields[2]);
	if (!strcmp(fields[0], "curve") && count == 5 &&
	    json_object_array_length(reader->curves) < CURVES_MAX)
		begin_curve(reader, fields);
	else if (!strcmp(fields[0], "failure") && count == 2)
		put_text(reader->failures, NULL, fields[1]);
	else if (!strcmp(fields[0], "inapplicable"))
		reader->applies = false;
	else if (!strcmp(fields[0], "end"))
		reader->ended = true;
	else
		return false;
	return true;
}

static void read_line(struct reader *reader, const char *line)
{
	char *copy = format_text("%.*s", (int)strcspn(line, "\n"), line), *rest = copy;
	char *fields[FIELDS_MAX] = { strsep(&rest, "\t") };
	size_t count = 1;

	while (rest && count < FIELDS_MAX)
		fields[count++] = strsep(&rest, "\t");
	if ((rest || !read_fields(reader, fields, count)) &&
	    !json_object_array_length(reader->failures)) {
		char *text = format_text("a bad result: %.*s", (int)strcspn(line, "\n"), line);

		put_text(reader->failures, NULL, text);
		free(text);
	}
	free(copy);
}

bool read_trial_results(FILE *lines, json_object *trial)
{
	struct reader reader = { .applies = true };
	char line[1024];

	reader.figures = put_object(trial, "figures");
	reader.failures = put_array(trial, "failures");
	reader.curves = put_array(trial, "curves");
	for (size_t i = 0; lines && i < LINES_MAX && fgets(line, sizeof(line), lines); i++)
		read_line(&reader, line);
	if (!reader.ended)
		put_text(reader.failures, NULL, "the trial did not finish");
	return reader.applies || !reader.ended;
}
