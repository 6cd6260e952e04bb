// SPDX-License-Identifier: GPL-2.0-or-later
#include "options.h"

#include <string.h>

const struct argp_option json_options[] = { { "json", 'j', NULL, 0, "Print JSON", 0 }, {} };

error_t parse_json_option(int key, char *text, struct argp_state *state)
{
	if (key != 'j')
		return ARGP_ERR_UNKNOWN;
	*(bool *)state->input = true;
	return 0;
}

uint64_t parse_option_quantity(const char *option, enum ssd_unit unit, const char *text)
{
	struct ssd_error error;
	uint64_t value;

	if (!ssd_parse_quantity(unit, text, &value, &error))
		refuse("%s: %s", option, error.text);
	return value;
}

uint64_t parse_option_count(const char *option, const char *text, uint64_t max)
{
	uint64_t count = parse_option_quantity(option, SSD_UNIT_COUNT, text);

	if (count < 1 || count > max)
		refuse("%s takes 1 to %" PRIu64 ", not %s", option, max, text);
	return count;
}

bool is_second_of(const char *option, const char *text, const char *first, const char *second)
{
	if (strcmp(text, first) != 0 && strcmp(text, second) != 0)
		refuse("%s takes %s or %s, not '%s'", option, first, second, text);
	return !strcmp(text, second);
}

uint64_t parse_guest_memory(const char *text)
{
	uint64_t memory_bytes = parse_option_quantity("--memory", SSD_UNIT_BYTES, text);

	if (memory_bytes < 256 << 20)
		refuse("--memory: a guest needs at least 256M, not %s", text);
	return memory_bytes;
}

int count_own_arguments(int argc, char **argv)
{
	int count = 1;

	while (count < argc && strcmp(argv[count], "--") != 0)
		count++;
	return count;
}

uint64_t parse_host_time(const char *text)
{
	uint64_t time_ns = parse_option_quantity("--host-time", SSD_UNIT_NS, text);

	if (time_ns > NS_PER_S)
		refuse("--host-time: %s is more than 1 s", text);
	return time_ns;
}
