// SPDX-License-Identifier: GPL-2.0-or-later
/* A running drive as text, the same from every front end: a report in JSON, a trace in CSV. */
#include "../base/text.h"

#define APPEND(...) ssd_text_append(text, size, __VA_ARGS__)
#define ULL(number) ((unsigned long long)(number))

void ssd_format_figure(const struct ssd_figure *figure, char text[SSD_VALUE_MAX])
{
	unsigned int fraction = figure->value % SSD_MILLI;
	size_t size = SSD_VALUE_MAX;

	text[0] = '\0';
	if (figure->thousandths)
		APPEND("%llu.%u%u%u", ULL(figure->value / SSD_MILLI), fraction / 100,
		       fraction / 10 % 10, fraction % 10);
	else
		APPEND("%llu", ULL(figure->value));
}

void ssd_format_faults(const struct ssd_status *status, char text[SSD_VALUE_MAX])
{
	size_t size = SSD_VALUE_MAX;

	text[0] = '\0';
	for (size_t kind = 0; kind < SSD_FAULT_COUNT; kind++)
		if (status->faults & 1U << kind)
			APPEND("%s%s", *text ? " " : "", ssd_fault_name(kind));
}

static void append_name(char *text, size_t size, const char *name)
{
	APPEND("{\"name\":\"");
	for (size_t i = 0; name[i] && i < SSD_VALUE_MAX; i++)
		APPEND("%s%s", name[i] == '"' || name[i] == '\\' ? "\\" : "",
		       (const char[]){ name[i], '\0' });
	APPEND("\"");
}

static void append_second(char *text, size_t size, const char *name,
			  const struct ssd_second *second)
{
	APPEND(",\"%s\":{\"ops\":[", name);
	for (int op = 0; op < SSD_OP_COUNT; op++) {
		const struct ssd_tally *tally = &second->ops[op];

		APPEND("%s[%llu,%llu,%llu,%llu]", op ? "," : "", ULL(tally->requests),
		       ULL(tally->bytes), ULL(tally->latency_sum_ns), ULL(tally->latency_max_ns));
	}
	APPEND("],\"wait_ns\":[");
	for (int cause = 0; cause < SSD_WAIT_COUNT; cause++)
		APPEND("%s%llu", cause ? "," : "", ULL(second->wait_ns[cause]));
	APPEND("]}");
}

void ssd_format_report(const char *name, const struct ssd_status *status,
		       const struct ssd_meter *meter, uint64_t now_ns, char text[SSD_REPORT_MAX])
{
	size_t size = SSD_REPORT_MAX;
	struct ssd_figure figure;
	char value[SSD_VALUE_MAX];

	text[0] = '\0';
	append_name(text, size, name);
	for (size_t i = 0; ssd_status_figure(status, i, &figure); i++) {
		size_t length = ssd_text_length(text);

		ssd_format_figure(&figure, value);
		/* ssd_text_append() searches for the end of the text, so start near it. */
		text += length;
		size -= length;
		APPEND(",\"%s\":%s", figure.name, value);
	}
	ssd_format_faults(status, value);
	APPEND(",\"late_completions\":%llu,\"faults\":\"%s\"", ULL(meter->late_completions), value);
	APPEND(",\"meter\":{\"now_ns\":%llu,\"second_start_ns\":%llu,\"stalled_by\":\"%s\"",
	       ULL(now_ns), ULL(meter->second_start_ns),
	       status->stalled_by < SSD_WAIT_COUNT ? ssd_wait_names[status->stalled_by] : "");
	append_second(text, size, "last", &meter->last);
	append_second(text, size, "present", &meter->present);
	APPEND("}}");
}

void ssd_format_trace_header(char text[SSD_LINE_MAX])
{
	size_t size = SSD_LINE_MAX;

	ssd_text_copy(text, size, "submitted_ns,completed_ns,op,offset_bytes,length_bytes,fua");
	for (int cause = 0; cause < SSD_WAIT_COUNT; cause++)
		APPEND(",wait_%s_ns", ssd_wait_names[cause]);
}

void ssd_format_trace_row(const struct ssd_command *command, uint32_t range_index,
			  char text[SSD_LINE_MAX])
{
	struct ssd_range range = ssd_range_of(command, range_index);
	size_t size = SSD_LINE_MAX;

	text[0] = '\0';
	APPEND("%llu,%llu,%s,%llu,%llu,%u", ULL(command->submitted_ns), ULL(command->completed_ns),
	       ssd_command_name(command), ULL(range.offset_bytes), ULL(range.length_bytes),
	       command->fua);
	for (int cause = 0; cause < SSD_WAIT_COUNT; cause++) {
		size_t length = ssd_text_length(text);

		text += length;
		size -= length;
		APPEND(",%llu", ULL(command->wait_ns[cause]));
	}
}
