// SPDX-License-Identifier: GPL-2.0-or-later
#include "command.h"
#include "common/files.h"
#include "replay/player.h"
#include "sim/simulation.h"

enum { OPTION_FAST = 0x200, OPTION_DEPTH, OPTION_ONLY };

struct replay {
	struct simulation simulation;
	struct player player;
	struct trace trace;
	struct order order;
};

static const struct argp_option options[] = {
	{ "fast", OPTION_FAST, NULL, 0, "Go as fast as the drive can, not at the recorded times",
	  0 },
	{ "depth", OPTION_DEPTH, "N", 0,
	  "Requests in flight at most (default: 4096 at recorded times, or else 32)", 0 },
	{ "only", OPTION_ONLY, "DEVICE", 0,
	  "Play only this device or file of the trace, such as 8,16", 0 },
	{}
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct replay *replay = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &replay->simulation;
	else if (key == OPTION_FAST)
		replay->player.fast = true;
	else if (key == OPTION_DEPTH)
		replay->player.depth = parse_option_count("--depth", text, PLAYER_DEPTH_MAX);
	else if (key == OPTION_ONLY)
		replay->trace.only_device = text;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "DRIVE TRACE",
	.doc = "Play a recorded trace on a drive, in virtual time. TRACE is ssdemu's own --trace, "
	       "blkparse's text, a fio iolog or an MSR Cambridge CSV; - is standard input.\v"
	       "Example:\n"
	       "  blkparse -i sda | ssdemu replay samsung-960-evo-500gb - --fast",
	.children = simulation_argp_children,
};

/* Each way in which the replay differs from the recording. */
static void report_changes(const struct replay *replay, json_object *json)
{
	const struct player *player = &replay->player;
	const struct {
		const char *name;
		uint64_t count;
		const char *what;
	} changes[] = {
		{ "title_lines", replay->trace.title_lines,
		  "lines before the trace, which were skipped" },
		{ "wrapped", player->wrapped,
		  "requests beyond the drive's end, which wrapped round" },
		{ "widened", player->widened, "requests that were widened to whole sectors" },
		{ "held_back", player->held_back,
		  "requests that waited for room in the queue, which counts in their latency" },
		{ "out_of_order", player->out_of_order,
		  "requests too far out of order to be sent at their time" },
	};

	put_text(json, "format", replay->trace.format_name);
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		put_count(json, changes[i].name, changes[i].count);
		if (changes[i].count)
			note("warning: %s: %" PRIu64, changes[i].what, changes[i].count);
	}
	if (replay->trace.several_devices)
		note("warning: the trace has several devices or files, which share the drive's addresses; --only '%s' plays the first",
		     replay->trace.first_device);
}

/* The first window is read before any output is opened, so that a wrong file costs none. */
static void open_replay(struct replay *replay, const char *path)
{
	struct trace *trace = &replay->trace;

	trace->path = path;
	replay->order.trace = trace;
	if (!open_trace(trace, open_input(path)) || !fill_order(&replay->order))
		refuse("%s", *trace->error.text ?
				     trace->error.text :
				     format_text("%s: the trace has no requests%s%s", path,
						 trace->only_device ? " for " : "",
						 trace->only_device ?: ""));
}

static int command_replay(int argc, char **argv)
{
	static struct replay replay;
	struct simulation *simulation = &replay.simulation;
	const struct drive_arguments *drive = &simulation->drive_arguments;
	struct result *result = allocate(1, sizeof(*result));

	argp_parse(&argp, argc, argv, 0, NULL, &replay);
	if (drive->operand_count != 2)
		refuse("replay takes a DRIVE and a TRACE; see 'ssdemu replay --help'");
	simulation->profile = load_profile(drive->operands[0], drive);
	open_replay(&replay, drive->operands[1]);

	begin_simulation(simulation);
	result->name = format_text("replay");
	simulation->results = (struct results){ result, 1 };
	replay.player.host = &simulation->host;
	replay.player.result = result;
	if (!play(&replay.player, &replay.order))
		refuse("%s", replay.trace.error.text);
	simulation->json_root = json_object_new_object();
	report_changes(&replay, put_object(simulation->json_root, "replay"));
	end_simulation(simulation);
	return EXIT_SUCCESS;
}

DEFINE_COMMAND("replay", command_replay, "play a recorded trace on a drive")
