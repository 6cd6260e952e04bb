// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "common/files.h"
#include "replay/blktrace.h"
#include "replay/departures.h"
#include "sim/simulation.h"

enum {
	OPTION_FAST = 0x200,
	OPTION_DEPTH,
	OPTION_ONLY,
	OPTION_FORMAT,
	OPTION_COLUMNS,
	OPTION_TIME_UNIT
};

struct replay {
	struct simulation simulation;
	struct player player;
	struct trace trace;
	struct order order;
	struct table_kind columns;
};

static const struct argp_option options[] = {
	{ "fast", OPTION_FAST, NULL, 0, "Go as fast as the drive can, not at the recorded times",
	  0 },
	{ "depth", OPTION_DEPTH, "N", 0,
	  "Requests in flight at most (default: 4096 at recorded times, or else 32)", 0 },
	{ "only", OPTION_ONLY, "DEVICE", 0,
	  "Play only this device or file of the trace, such as 8,16", 0 },
	{ "format", OPTION_FORMAT, "NAME", 0, "The trace's format, if its content fits several",
	  0 },
	{ "columns", OPTION_COLUMNS, "LIST", 0,
	  "Read any table, with these columns and units; see the example", 0 },
	{ "time-unit", OPTION_TIME_UNIT, "UNIT", 0,
	  "The unit of the times, if not the format's usual one: s, ms, us, ns, 100ns", 0 },
	{}
};

static const char *parse_format(const char *text)
{
	for (size_t i = 0; trace_format_name(i); i++)
		if (!strcasecmp(text, trace_format_name(i)))
			return trace_format_name(i);
	refuse("--format: unknown format '%s'; did you mean %s?", text,
	       ssd_nearest(text, trace_format_name));
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct replay *replay = state->input;
	struct trace_options *reading = &replay->trace.options;
	struct ssd_error error;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &replay->simulation;
		return 0;
	case OPTION_FAST:
		replay->player.fast = true;
		return 0;
	case OPTION_DEPTH:
		replay->player.depth = parse_option_count("--depth", text, PLAYER_DEPTH_MAX);
		return 0;
	case OPTION_ONLY:
		reading->only_device = text;
		return 0;
	case OPTION_FORMAT:
		reading->format_name = parse_format(text);
		return 0;
	case OPTION_COLUMNS:
		if (!parse_columns(text, &replay->columns, &error))
			refuse("--columns: %s", error.text);
		reading->columns = &replay->columns;
		return 0;
	case OPTION_TIME_UNIT:
		if (!parse_unit(SSD_UNIT_NS, text, &reading->time_unit_ns, &error))
			refuse("--time-unit: %s", error.text);
		return 0;
	case ARGP_KEY_END:
		if (reading->columns && reading->format_name)
			refuse("give either --format or --columns");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "DRIVE TRACE",
	.doc = "Play a recorded trace on a drive, in virtual time. TRACE may be compressed, and - is "
	       "standard input. Its format is found from its content: blktrace, blkparse, "
	       "tracepoint (ftrace and perf script), biosnoop, iolog (fio), ssdemu (--trace), msr, "
	       "alibaba, tencent, spc, systor, fiu, cloudphysics, vscsi, disksim or mqsim.\v"
	       "Examples:\n"
	       "  ssdemu replay samsung-960-evo-500gb sda.blktrace.0 --fast\n"
	       "  ssdemu replay samsung-960-evo-500gb mine.csv.gz \\\n"
	       "    --columns time=1:us,op=2,offset=3:sectors,length=4:bytes",
	.children = simulation_argp_children,
};

/* As blkparse does, this takes a recording's name for its files. A shell's pattern lists them. */
static const char *find_trace(const struct drive_arguments *arguments)
{
	static char first_cpu[PATH_MAX];
	const char *path = arguments->operand_count >= 2 ? arguments->operands[1] : NULL;

	for (size_t i = 2; path && i < arguments->operand_count; i++)
		if (!is_same_recording(path, arguments->operands[i]))
			path = NULL;
	if (!path)
		refuse("replay takes a DRIVE and a TRACE; see 'ssdemu replay --help'");
	snprintf(first_cpu, sizeof(first_cpu), "%s.blktrace.0", path);
	return access(path, F_OK) && !access(first_cpu, F_OK) ? first_cpu : path;
}

/* The first window is read before any output is opened, so that a wrong file costs none. */
static void open_replay(struct replay *replay, const char *path)
{
	struct trace *trace = &replay->trace;
	const char *only = trace->options.only_device;

	trace->path = path;
	replay->order.trace = trace;
	if (open_trace(trace, open_input(path)) && fill_order(&replay->order))
		note_assumptions(trace);
	else if (*trace->error.text)
		refuse("%s", trace->error.text);
	else
		refuse("%s: the trace has no requests%s%s", path, only ? " for " : "", only ?: "");
}

static int command_replay(int argc, char **argv)
{
	static struct replay replay;
	struct simulation *simulation = &replay.simulation;
	const struct drive_arguments *drive = &simulation->drive_arguments;
	struct result *result = g_new0(struct result, 1);
	const char *path;

	argp_parse(&argp, argc, argv, 0, NULL, &replay);
	path = find_trace(drive);
	simulation->profile = load_profile(drive->operands[0], drive);
	open_replay(&replay, path);

	begin_simulation(simulation);
	result->name = g_strdup("replay");
	simulation->results = (struct results){ result, 1 };
	replay.player.host = &simulation->host;
	replay.player.result = result;
	if (!play(&replay.player, &replay.order))
		refuse("%s", replay.trace.error.text);
	simulation->json_root = json_object_new_object();
	report_departures(&replay.player, &replay.order,
			  put_object(simulation->json_root, "replay"));
	free_order(&replay.order);
	close_trace(&replay.trace);
	return end_simulation(simulation);
}

DEFINE_COMMAND("replay", command_replay, "play a recorded trace on a drive")
