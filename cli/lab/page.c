// SPDX-License-Identifier: GPL-2.0-or-later
/* The trials as one page: the table, and a chart for each curve with a line for each drive. */
#include <math.h>
#include <string.h>

#include "common/gnuplot.h"
#include "lab.h"

/* The curve of @other that belongs on one chart with @curve of @trial, or NULL. */
static json_object *matching_curve(json_object *other, json_object *trial, json_object *curve)
{
	json_object *candidate;

	if (!json_object_equal(member(other, "parameters"), member(trial, "parameters")))
		return NULL;
	for_each_item(candidate, member(other, "curves"))
		if (!strcmp(text_of(candidate, "title"), text_of(curve, "title")) &&
		    json_object_array_length(member(candidate, "points")))
			return candidate;
	return NULL;
}

static bool is_first_of_chart(json_object *trials, json_object *trial, json_object *curve)
{
	json_object *other;

	for_each_item(other, trials)
		if (matching_curve(other, trial, curve))
			return matching_curve(other, trial, curve) == curve;
	return false;
}

static double coordinate_of(json_object *point, size_t axis)
{
	return json_object_get_double(json_object_array_get_idx(point, axis));
}

/* Over every curve of that title, so that the charts compare at a glance. */
static void print_y_range(FILE *script, json_object *trials, json_object *curve)
{
	bool logarithmic = json_object_get_boolean(member(curve, "logarithmic"));
	double low = logarithmic ? INFINITY : 0, high = 0;
	json_object *trial, *point;

	for_each_item(trial, trials) {
		for_each_item(point, member(matching_curve(trial, trial, curve), "points")) {
			if (!logarithmic || coordinate_of(point, 1) > 0)
				low = fmin(low, coordinate_of(point, 1));
			high = fmax(high, coordinate_of(point, 1));
		}
	}
	if (logarithmic && high > 0)
		fprintf(script, "set logscale y 10\nset yrange [%g:%g]\n", low / 2, high * 2);
	else if (high > 0)
		fprintf(script, "set yrange [%g:%g]\n", low, high * 1.05);
}

static void print_setting(FILE *script, const char *name, const char *text)
{
	fprintf(script, "set %s ", name);
	print_gnuplot_text(script, text);
	fputc('\n', script);
}

static void print_lines(FILE *script, json_object *trials, json_object *trial, json_object *curve)
{
	json_object *other, *line, *point;
	size_t count = 0;

	fputs("set format '%.10g'\nplot ", script);
	for_each_item(other, trials) {
		if (!matching_curve(other, trial, curve))
			continue;
		fprintf(script, "'-' with lines linewidth 2 linecolor '#%s' title ",
			chart_colour(count++));
		print_gnuplot_text(script, text_of(other, "drive"));
		fputs(", ", script);
	}
	fputc('\n', script);
	for_each_item(other, trials) {
		line = matching_curve(other, trial, curve);
		for_each_item(point, member(line, "points"))
			fprintf(script, "%g %g\n", coordinate_of(point, 0),
				coordinate_of(point, 1));
		fputs(line ? "e\n" : "", script);
	}
}

static void print_chart(FILE *page, json_object *trials, json_object *trial, json_object *curve)
{
	char *title = trial_label(trials, trial, text_of(curve, "title"));
	FILE *script = begin_chart();

	print_setting(script, "title", title);
	print_setting(script, "xlabel", text_of(curve, "x_label"));
	print_setting(script, "ylabel", text_of(curve, "y_label"));
	print_y_range(script, trials, curve);
	print_lines(script, trials, trial, curve);
	fputs("<figure>\n", page);
	end_chart(script, page);
	fputs("</figure>\n", page);
	free(title);
}

static void print_table(FILE *page, json_object *results)
{
	struct table table = tabulate(results);

	fputs("<table>", page);
	for (size_t i = 0; i < table.cells.count; i++) {
		fputs(i % table.column_count ? "" : "\n<tr>", page);
		fputs(i < table.column_count ? "<th>" : "<td>", page);
		print_html_text(page, table.cells.items[i]);
	}
	fputs("\n</table>\n", page);
	free_words(&table.cells);
}

static void print_paragraph(FILE *page, char *text)
{
	fputs("<p>", page);
	print_html_text(page, text);
	fputc('\n', page);
	free(text);
}

void write_lab_page(FILE *page, json_object *results)
{
	json_object *trials = member(results, "trials"), *trial, *curve;
	char *title = format_text("ssdemu lab %s", text_of(results, "scenario"));
	struct words failures = list_failures(results);

	begin_page(page, title);
	print_paragraph(page, format_text("%s. Emulated by ssdemu " SSDEMU_VERSION
					  " under Linux %s, with --via %s and --clock %s.",
					  text_of(results, "about"), text_of(results, "kernel"),
					  text_of(results, "via"), text_of(results, "clock")));
	print_table(page, results);
	for (size_t i = 0; i < failures.count; i++)
		print_paragraph(page, format_text("Failed: %s", failures.items[i]));
	fputs("<main>\n", page);
	for_each_item(trial, trials)
		for_each_item(curve, member(trial, "curves"))
			if (is_first_of_chart(trials, trial, curve))
				print_chart(page, trials, trial, curve);
	fputs("</main>\n", page);
	free_words(&failures);
	free(title);
}
