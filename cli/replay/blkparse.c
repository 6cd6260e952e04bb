// SPDX-License-Identifier: GPL-2.0-or-later
/* blkparse's default text: "8,0 3 1 0.000000000 697 D WS 223490 + 8 [name]". */
#include <ctype.h>
#include <string.h>

#include "common/fields.h"
#include "trace.h"

#define SECTOR_BYTES 512
#define DIGITS "0123456789"

enum { DEVICE, CPU, SEQUENCE, TIME, PROCESS, ACTION, RWBS, SECTOR, PLUS, SECTORS };

static bool is_device(const char *word)
{
	const char *comma = word + strspn(word, DIGITS);

	return comma > word && *comma == ',' && comma[1] && !comma[1 + strspn(comma + 1, DIGITS)];
}

static bool is_event(struct fields *words, char *line)
{
	split_words(words, line);
	return words->count > RWBS && is_device(words->items[DEVICE]) &&
	       strchr(words->items[TIME], '.');
}

/*
 * What was issued (D) is what a drive sees. Stacked devices and filtered traces
 * have only what was queued (Q).
 */
static bool begins(struct trace *trace, char *line)
{
	struct ssd_lines ahead = trace->stream.lines;
	struct fields words;

	if (!is_event(&words, line))
		return false;
	trace->timed = true;
	trace->format_name = "blkparse";
	trace->blkparse_action = strcasecmp(words.items[ACTION], "D") ? 'Q' : 'D';
	while (trace->blkparse_action == 'Q' && (line = ssd_lines_next(&ahead)))
		if (is_event(&words, line) && !strcasecmp(words.items[ACTION], "D"))
			trace->blkparse_action = 'D';
	return true;
}

static bool read_time(struct trace *trace, const char *text, uint64_t *time_ns)
{
	char seconds[SSD_LINE_MAX + 1];
	struct ssd_error unused;

	snprintf(seconds, sizeof(seconds), "%ss", text);
	return ssd_parse_quantity(SSD_UNIT_NS, seconds, time_ns, &unused) ||
	       set_error(&trace->error, "expected a time in seconds, not '%s'", text);
}

/* The flags are: F for a flush first, then the operation, then F for FUA, then hints. */
static bool read_request(struct trace *trace, struct fields *words, struct event event)
{
	const char *device = words->items[DEVICE], *flags = words->items[RWBS];
	int op;

	if (toupper((unsigned char)*flags) == 'F') {
		event.op = SSD_OP_FLUSH;
		add_event(trace, device, event);
		flags++;
	}
	op = toupper((unsigned char)*flags);
	if (op != 'R' && op != 'W' && op != 'D')
		return true;
	/* Empty requests and commands that pass through have no sectors. */
	if (words->count > SECTOR &&
	    (*words->items[SECTOR] == '[' || *words->items[SECTOR] == '(' ||
	     (words->count > PLUS && strchr("([", *words->items[PLUS]))))
		return true;
	if (words->count <= SECTORS || strcmp(words->items[PLUS], "+") != 0)
		return set_error(&trace->error, "expected SECTOR + COUNT after '%s'",
				 words->items[RWBS]);
	if (!scale_number(trace, "sector", words->items[SECTOR], SECTOR_BYTES,
			  &event.range.offset_bytes) ||
	    !scale_number(trace, "count", words->items[SECTORS], SECTOR_BYTES,
			  &event.range.length_bytes))
		return false;
	event.op = op == 'R' ? SSD_OP_READ : op == 'W' ? SSD_OP_WRITE : SSD_OP_TRIM;
	event.fua = toupper((unsigned char)flags[1]) == 'F';
	add_event(trace, device, event);
	return true;
}

static bool read_line(struct trace *trace, char *line)
{
	struct event event = {};
	struct fields words;
	const char *action;

	/* Lines that begin with no device are blkparse's summary. */
	if (!is_event(&words, line))
		return !words.count || !is_device(words.items[DEVICE]) ||
		       set_error(&trace->error,
				 "expected DEVICE CPU SEQUENCE SECONDS PID ACTION FLAGS");
	action = words.items[ACTION];
	if (action[1] || toupper((unsigned char)*action) != trace->blkparse_action)
		return true;
	return read_time(trace, words.items[TIME], &event.time_ns) &&
	       read_request(trace, &words, event);
}

const struct trace_format blkparse_format = { begins, read_line };
