// SPDX-License-Identifier: GPL-2.0-or-later
/* The review as one page that needs no other file. */
#include <string.h>

#include "common/files.h"
#include "review.h"

/* Where on a chart a published key of the profile belongs. */
enum end { FIRST_POINT, LAST_POINT };

struct mark {
	const char *key;
	enum end at;
	bool is_latency; /* in ns, on a chart of IOPS */
};

struct axis {
	const char *label;
	double unit;
	bool logarithmic;
};

struct chart {
	const char *curve, *title;
	struct axis x, y;
	struct mark marks[2];
	const char *dots; /* a curve to draw faintly behind */
};

#define DEPTH                          \
	{                              \
		"queue depth", 1, true \
	}
#define BLOCK                                 \
	{                                     \
		"block size, KiB", 1024, true \
	}
#define READS                 \
	{                     \
		"reads, %", 1 \
	}
#define SECONDS              \
	{                    \
		"seconds", 1 \
	}
#define SPEED               \
	{                   \
		"MB/s", 1e6 \
	}
#define KILO_IOPS                    \
	{                            \
		"thousand IOPS", 1e3 \
	}
#define DEGREES                \
	{                      \
		"degrees C", 1 \
	}

/* clang-format off */
static const struct chart charts[] = {
	{ "cache", "SLC cache: one long sequential write", { "GB written", 1e9 }, SPEED,
	  { { "seq_write", FIRST_POINT }, { "seq_write_after_cache", LAST_POINT } } },
	{ "degradation_mean", "Degradation: 4 KiB random writes at depth 32", { "minutes", 60 },
	  KILO_IOPS, { { "steady_write", LAST_POINT } }, "degradation" },
	{ "trim_iops", "Random reads, with a TRIM of 32 GiB at 5 s", SECONDS, KILO_IOPS },
	{ "trim_max_us", "The slowest of those reads", SECONDS, { "ms", 1e3, true } },
	{ "seq_read", "Sequential read, 128 KiB", DEPTH, SPEED, { { "seq_read", LAST_POINT } } },
	{ "seq_write", "Sequential write, 128 KiB, mean of 40 s", DEPTH, SPEED },
	{ "rand_read", "Random read, 4 KiB", DEPTH, KILO_IOPS,
	  { { "read_latency", FIRST_POINT, true }, { "rand_read", LAST_POINT } } },
	{ "rand_write", "Random write, 4 KiB, mean of 40 s", DEPTH, KILO_IOPS,
	  { { "write_latency", FIRST_POINT, true } } },
	{ "block_read", "Random read at depth 4", BLOCK, SPEED },
	{ "block_write", "Random write at depth 4", BLOCK, SPEED },
	{ "mixed_seq", "Mixed sequential, two threads", READS, SPEED },
	{ "mixed_rand", "Mixed 4 KiB random, four threads", READS, SPEED },
	{ "read_heat", "Heat, reading", SECONDS, DEGREES },
	{ "write_heat", "Heat, writing", SECONDS, DEGREES },
	{ "write_heat_speed", "Speed during that write", SECONDS, SPEED },
	{ "synced_writes", "4 KiB writes, each synced", { "writers", 1, true }, { "IOPS", 1, true },
	  { { "sync_latency", FIRST_POINT, true } } },
};
/* clang-format on */

static json_object *curve_of(json_object *drive, const char *name)
{
	return name ? member(member(drive, "curves"), name) : NULL;
}

static double coordinate(json_object *curve, size_t index, size_t axis)
{
	return json_object_get_double(
		json_object_array_get_idx(json_object_array_get_idx(curve, index), axis));
}

static void print_data(FILE *script, const struct chart *chart, const char *block, size_t drive,
		       json_object *curve)
{
	fprintf(script, "$%s%zu << END\n", block, drive);
	for (size_t i = 0; i < json_object_array_length(curve); i++)
		fprintf(script, "%g %g\n", coordinate(curve, i, 0) / chart->x.unit,
			coordinate(curve, i, 1) / chart->y.unit);
	fputs("END\n", script);
}

/* Returns whether the drive has any mark on this chart. */
static bool print_marks(FILE *script, const struct chart *chart, size_t index, json_object *drive)
{
	json_object *curve = curve_of(drive, chart->curve);
	bool any = false;

	fprintf(script, "$marks%zu << END\n", index);
	for (const struct mark *mark = chart->marks; mark < chart->marks + 2 && mark->key; mark++) {
		double value =
			json_object_get_double(member(member(drive, "published"), mark->key));
		size_t point = mark->at == FIRST_POINT ? 0 : json_object_array_length(curve) - 1;

		if (value > 0)
			fprintf(script, "%g %g\n", coordinate(curve, point, 0) / chart->x.unit,
				(mark->is_latency ? NS_PER_S / value : value) / chart->y.unit);
		any |= value > 0;
	}
	fputs("END\n", script);
	return any;
}

static void print_drive(FILE *script, FILE *plot, const struct chart *chart, size_t index,
			json_object *drive)
{
	const char *colour = chart_colour(index);
	json_object *curve = curve_of(drive, chart->curve), *dots = curve_of(drive, chart->dots);

	if (!curve)
		return;
	if (dots) {
		print_data(script, chart, "dots", index, dots);
		fprintf(plot, "$dots%zu with lines linecolor '#c8%s' notitle, ", index, colour);
	}
	if (print_marks(script, chart, index, drive))
		fprintf(plot,
			"$marks%zu with points pointtype 6 pointsize 1.3 linewidth 2 linecolor '#%s' notitle, ",
			index, colour);
	print_data(script, chart, "line", index, curve);
	fprintf(plot, "$line%zu with lines linewidth 2.5 dashtype %zu linecolor '#%s' title ",
		index, 1 + index / CHART_COLOURS, colour);
	print_gnuplot_text(plot, drive_name(drive));
	fputs(", ", plot);
}

static void print_chart(FILE *page, const struct chart *chart, json_object *results)
{
	FILE *script = begin_chart();
	char *plot_text;
	size_t size;
	FILE *plot = open_text_stream(&plot_text, &size);
	json_object *drive;

	fprintf(script, "set title '%s'\nset xlabel '%s'\nset ylabel '%s'\nset format '%%.10g'\n",
		chart->title, chart->x.label, chart->y.label);
	fputs(chart->x.logarithmic ? "set logscale x 2\n" : "set xrange [0:*]\n", script);
	fputs(chart->y.logarithmic ? "set logscale y 10\n" : "set yrange [0:*]\n", script);
	for (size_t i = 0; (drive = reviewed_drive(results, i)); i++)
		print_drive(script, plot, chart, i, drive);
	fclose(plot);
	fprintf(script, "plot %s%s\n", plot_text,
		strstr(plot_text, "$marks") ?
			"keyentry with points pointtype 6 pointsize 1.3 linewidth 2 linecolor '#555555' title 'published'" :
			"");
	free(plot_text);
	fprintf(page, "<figure id=\"%s\">\n", chart->curve);
	end_chart(script, page);
	fputs("</figure>\n", page);
}

static void print_table(FILE *page, json_object *results)
{
	json_object *drive;
	char cell[32];

	fputs("<table>\n<tr><th><th>", page);
	for (size_t i = 0; (drive = reviewed_drive(results, i)); i++) {
		fputs("<th>", page);
		print_html_text(page, drive_name(drive));
	}
	for (const struct review_row *row = review_rows; row->figure; row++) {
		if (!row_is_filled(results, row))
			continue;
		fprintf(page, "\n<tr><td>%s<td>%s", row->label, row->unit);
		for (size_t i = 0; (drive = reviewed_drive(results, i)); i++) {
			format_cell(drive, row, cell);
			fprintf(page, "<td>%s", cell);
		}
	}
	fputs("\n</table>\n", page);
}

static void print_notes(FILE *page, json_object *results)
{
	json_object *drive, *text;

	for (size_t i = 0; (drive = reviewed_drive(results, i)); i++) {
		for (size_t j = 0; (text = json_object_array_get_idx(member(drive, "notes"), j));
		     j++) {
			fputs("<p>", page);
			print_html_text(page, drive_name(drive));
			fprintf(page, ": %s\n", json_object_get_string(text));
		}
	}
}

void write_review_page(json_object *results, const char *path)
{
	size_t size;
	char *text;
	FILE *page = open_text_stream(&text, &size);

	begin_page(page, "ssdemu review");
	fprintf(page,
		"<p>Simulated by ssdemu " SSDEMU_VERSION
		", the long tests at 1/%d of the size and time. "
		"Rings mark published figures; makers rate random reads on deeper queues than these. "
		"A MB is a million bytes.\n<main>\n",
		json_object_get_int(member(results, "scale")));
	for (size_t i = 0; i < ARRAY_SIZE(charts); i++)
		if (curve_of(reviewed_drive(results, 0), charts[i].curve))
			print_chart(page, &charts[i], results);
	fputs("</main>\n", page);
	print_table(page, results);
	print_notes(page, results);
	fclose(page);
	replace_file(path, text, size);
	free(text);
}
