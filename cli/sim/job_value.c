// SPDX-License-Identifier: GPL-2.0-or-later
#include "job_value.h"

#include <ctype.h>
#include <string.h>

#include "arithmetic.h"

/* Far beyond any drive, and small enough that sums of a few cannot overflow. */
#define NUMBER_MAX (UINT64_C(1) << 60)
#define TIME_MAX_NS (NS_PER_S * 3600 * 24 * 3653)

static bool expected(const struct job_value *value, const char *what)
{
	return set_error(value->error, "expected %s, not '%s'", what, value->text);
}

/* The same value, for a part of its text and a field of one's choosing. */
static struct job_value part_of(const struct job_value *value, char *text, void *field)
{
	return (struct job_value){ value->job, field, ssd_strip(text), value->error };
}

/* The index of the text in a list that ends in NULL, or -1. */
static int find_word(const char *text, const char *const *words)
{
	for (int i = 0; words[i]; i++)
		if (!strcasecmp(text, words[i]))
			return i;
	return -1;
}

#define WORD_INDEX(text, ...) find_word(text, (const char *const[]){ __VA_ARGS__, NULL })

bool parse_flag(struct job_value *value)
{
	int index = WORD_INDEX(value->text, "0", "1", "");

	*(bool *)value->field = index > 0;
	return index >= 0 || expected(value, "0 or 1");
}

bool parse_negated_flag(struct job_value *value)
{
	bool parsed = parse_flag(value);

	*(bool *)value->field ^= true;
	return parsed;
}

bool parse_name(struct job_value *value)
{
	if (snprintf(value->field, JOB_NAME_MAX, "%s", value->text) >= JOB_NAME_MAX)
		return set_error(value->error, "a name is at most %d bytes", JOB_NAME_MAX - 1);
	for (char *c = value->field; *c; c++)
		if (iscntrl((unsigned char)*c))
			*c = '?';
	return true;
}

/* Returns what follows the digits, or NULL. */
static char *read_integer(char *text, uint64_t *number)
{
	char *rest;

	if (!isdigit((unsigned char)*text))
		return NULL;
	*number = strtoull(text, &rest, strncasecmp(text, "0x", 2) ? 10 : 16);
	return *number <= NUMBER_MAX ? rest + strspn(rest, " \t") : NULL;
}

static bool scale(uint64_t *number, uint64_t factor, uint64_t max)
{
	return !__builtin_mul_overflow(*number, factor, number) && *number <= max;
}

/* fio's default has it the other way round from SI: 4k and 4kB are 4096, 4KiB is 4000. */
static bool scale_by_suffix(uint64_t *number, const char *suffix, uint64_t kb_base)
{
	static const char prefixes[] = "kmgtp";
	const char *prefix = *suffix ? strchr(prefixes, tolower((unsigned char)*suffix)) : NULL;
	int form = WORD_INDEX(suffix + !!prefix, "", "b", "i", "ib");
	uint64_t base = form < 2 ? kb_base : 1000 + 1024 - kb_base;

	if (!prefix)
		return form == 0 || form == 1;
	for (const char *step = prefixes; step <= prefix; step++)
		if (!scale(number, base, NUMBER_MAX))
			return false;
	return form >= 0;
}

static bool read_operand(const char **text, int64_t *number, const void *job)
{
	size_t length = strcspn(*text, "+-*/%^() \t");
	char word[SSD_LINE_MAX];
	const char *suffix;

	snprintf(word, sizeof(word), "%.*s", (int)length, *text);
	*text += length;
	suffix = read_integer(word, (uint64_t *)number);
	return suffix &&
	       scale_by_suffix((uint64_t *)number, suffix, ((const struct job *)job)->kb_base);
}

bool parse_number(struct job_value *value)
{
	const char *suffix = read_integer(value->text, value->field);

	if (*value->text == '(')
		return (evaluate(value->text, read_operand, value->job, value->field) &&
			*(uint64_t *)value->field <= NUMBER_MAX) ||
		       expected(value, "a sum of whole numbers such as (3*4k), not below 0");
	return (suffix && scale_by_suffix(value->field, suffix, value->job->kb_base)) ||
	       expected(value, "a whole number, with k, m, g or t if it is a size");
}

bool parse_positive(struct job_value *value)
{
	return parse_number(value) && (*(uint64_t *)value->field || expected(value, "1 or more"));
}

bool parse_percent(struct job_value *value)
{
	const char *rest = read_integer(value->text, value->field);

	return (rest && WORD_INDEX(rest, "", "%") >= 0 && *(uint64_t *)value->field <= 100) ||
	       expected(value, "0 to 100");
}

bool parse_rest_of_percent(struct job_value *value)
{
	bool parsed = parse_percent(value);

	*(uint64_t *)value->field = 100 - *(uint64_t *)value->field;
	return parsed;
}

bool parse_kb_base(struct job_value *value)
{
	int index = WORD_INDEX(value->text, "1000", "1024");

	value->job->kb_base = index ? 1024 : 1000;
	return index >= 0 || expected(value, "1000 or 1024");
}

/* Returns what follows a finite number that is not negative, or NULL. */
static char *read_real(char *text, double *number)
{
	char *rest;

	if (!isdigit((unsigned char)*text) && *text != '.')
		return NULL;
	*number = strtod(text, &rest);
	return rest > text && *number <= 1e6 ? rest : NULL;
}

bool parse_extent(struct job_value *value)
{
	struct extent *extent = value->field;
	struct job_value bytes = part_of(value, value->text, &extent->bytes);
	const char *rest = read_real(value->text, &extent->percent);

	extent->bytes = 0;
	if (rest && !strcmp(rest, "%"))
		return true;
	extent->percent = 0;
	return parse_number(&bytes);
}

/* fio draws each file's size from a range; together they come to its middle. */
bool parse_filesize(struct job_value *value)
{
	struct extent *extent = value->field, other = {};
	char *high = value->text, *low = *high == '(' ? high : strsep(&high, "-:");
	struct job_value first = part_of(value, low, extent);
	struct job_value second = part_of(value, high ?: low, &other);

	if (!parse_extent(&first) || !parse_extent(&second))
		return false;
	extent->bytes = (extent->bytes + other.bytes) / 2;
	return true;
}

static bool parse_time(struct job_value *value, uint64_t default_unit_ns)
{
	const uint64_t units_ns[] = { default_unit_ns, NS_PER_US,	NS_PER_US,
				      NS_PER_MS,       NS_PER_MS,	NS_PER_S,
				      NS_PER_S,	       60 * NS_PER_S,	60 * NS_PER_S,
				      3600 * NS_PER_S, 86400 * NS_PER_S };
	const char *unit = read_integer(value->text, value->field);
	int index = unit ? WORD_INDEX(unit, "", "us", "usec", "ms", "msec", "s", "sec", "m", "min",
				      "h", "d") :
			   -1;

	return (index >= 0 && scale(value->field, units_ns[index], TIME_MAX_NS)) ||
	       expected(value, "a whole number of us, ms, s, m, h or d, up to ten years");
}

bool parse_seconds(struct job_value *value)
{
	return parse_time(value, NS_PER_S);
}

bool parse_microseconds(struct job_value *value)
{
	return parse_time(value, NS_PER_US);
}

bool parse_startdelay(struct job_value *value)
{
	uint64_t *delays_ns = value->field;
	char *high = value->text, *low = strsep(&high, "-:");
	struct job_value first = part_of(value, low, &delays_ns[0]);
	struct job_value second = part_of(value, high ?: low, &delays_ns[1]);

	return parse_seconds(&first) && parse_seconds(&second) &&
	       (delays_ns[0] <= delays_ns[1] ||
		set_error(value->error, "the range runs backwards"));
}

/* "read,write,trim": an empty part changes nothing, and the last stands for those after it. */
static bool parse_by_direction(struct job_value *value, value_parser *parse, size_t field_size)
{
	char *rest = value->text;

	for (size_t op = 0; op < DIRECTIONS; op++) {
		char copy[SSD_LINE_MAX];
		size_t length = strcspn(rest, ",");
		struct job_value part;

		snprintf(copy, sizeof(copy), "%.*s", (int)length, rest);
		part = part_of(value, copy, (char *)value->field + op * field_size);
		if ((*part.text || !*value->text) && !parse(&part))
			return false;
		if (rest[length] && op == DIRECTIONS - 1)
			return expected(value, "at most three values: read, write and trim");
		if (rest[length])
			rest += length + 1;
	}
	return true;
}

bool parse_numbers_by_direction(struct job_value *value)
{
	return parse_by_direction(value, parse_number, sizeof(uint64_t));
}

bool parse_percents_by_direction(struct job_value *value)
{
	return parse_by_direction(value, parse_percent, sizeof(uint64_t));
}

static bool parse_one_bsrange(struct job_value *value)
{
	struct block_sizes *sizes = value->field;
	char *high = value->text, *low = strsep(&high, "-:");
	uint64_t low_bytes = 0, high_bytes = 0;
	struct job_value first = part_of(value, low, &low_bytes);
	struct job_value second = part_of(value, high ?: low, &high_bytes);

	if (!parse_positive(&first) || !parse_positive(&second))
		return false;
	sizes->min_bytes = MIN(low_bytes, high_bytes);
	sizes->max_bytes = MAX(low_bytes, high_bytes);
	sizes->splits.count = 0;
	return true;
}

static bool parse_one_bs(struct job_value *value)
{
	if (strpbrk(value->text, "-:"))
		return expected(value, "one size (a range goes in bsrange)");
	return parse_one_bsrange(value);
}

bool parse_bs(struct job_value *value)
{
	return parse_by_direction(value, parse_one_bs, sizeof(struct block_sizes));
}

bool parse_bsrange(struct job_value *value)
{
	return parse_by_direction(value, parse_one_bsrange, sizeof(struct block_sizes));
}

/* Those that name no share divide what is left among them. */
static bool complete_shares(struct job_value *value, struct splits *splits)
{
	double total = 0;
	size_t blanks = 0;

	for (size_t i = 0; i < splits->count; i++) {
		total += MAX(splits->items[i].percent, 0);
		blanks += splits->items[i].percent < 0;
	}
	if (total > 100 || (total < 100 && !blanks))
		return set_error(value->error, "the shares add up to %g, not to 100", total);
	for (size_t i = 0; i < splits->count; i++)
		if (splits->items[i].percent < 0)
			splits->items[i].percent = (100 - total) / (double)blanks;
	return true;
}

/* "A/B:A/B:...", where the share is B for block sizes and A for zones. */
static bool parse_splits(struct job_value *value, struct splits *splits, bool share_first)
{
	char *rest = value->text;

	for (splits->count = 0; rest && *rest; splits->count++) {
		struct split *split = &splits->items[splits->count];
		char *second = strsep(&rest, ":"), *first = strsep(&second, "/");
		char *none = first + strlen(first);
		uint64_t percent = 0;
		struct job_value size, share;

		if (splits->count == SPLITS_MAX)
			return set_error(value->error, "more than %d parts", SPLITS_MAX);
		size = part_of(value, share_first ? second ?: none : first, &split->size.bytes);
		share = part_of(value, share_first ? first : second ?: none, &percent);
		split->size.percent = 0;
		split->size.bytes = 0;
		if (((*size.text || !share_first) && !parse_positive(&size)) ||
		    (*share.text && !parse_percent(&share)))
			return false;
		split->percent = *share.text ? (double)percent : -1;
	}
	return complete_shares(value, splits);
}

static bool parse_one_bssplit(struct job_value *value)
{
	struct block_sizes *sizes = value->field;

	if (!parse_splits(value, &sizes->splits, false))
		return false;
	sizes->min_bytes = UINT64_MAX;
	sizes->max_bytes = 0;
	for (size_t i = 0; i < sizes->splits.count; i++) {
		sizes->min_bytes = MIN(sizes->min_bytes, sizes->splits.items[i].size.bytes);
		sizes->max_bytes = MAX(sizes->max_bytes, sizes->splits.items[i].size.bytes);
	}
	return true;
}

bool parse_bssplit(struct job_value *value)
{
	return parse_by_direction(value, parse_one_bssplit, sizeof(struct block_sizes));
}

bool parse_rw(struct job_value *value)
{
	static const enum mix mixes[] = { MIX_READ,	  MIX_WRITE,	  MIX_TRIM,
					  MIX_READ_WRITE, MIX_READ_WRITE, MIX_TRIM_WRITE };
	struct job *job = value->job;
	char *modifier = value->text, *name = ssd_strip(strsep(&modifier, ":"));
	bool backwards = modifier && *modifier == '-';
	struct job_value number;
	uint64_t amount = 0;
	int index;

	job->random = !strncasecmp(name, "rand", 4);
	index = WORD_INDEX(job->random ? name + 4 : name, "read", "write", "trim", "rw",
			   "readwrite", "trimwrite");
	if (index < 0)
		return expected(value,
				"read, write, trim, rw or trimwrite, or one with rand before it");
	job->mix = mixes[index];
	if (modifier) {
		number = part_of(value, modifier + (backwards && !job->random), &amount);
		if (!parse_number(&number))
			return false;
	}
	job->run_length = job->random ? MAX(amount, 1) : 1;
	job->skip_bytes = job->random ? 0 : backwards ? -(int64_t)amount : (int64_t)amount;
	return true;
}

static bool parse_absolute_zones(struct job_value *value)
{
	struct splits *zones = value->field;

	if (!parse_splits(value, zones, true))
		return false;
	for (size_t i = 0; i < zones->count; i++)
		if (!zones->items[i].size.bytes)
			return set_error(value->error, "zone %zu has no size", i + 1);
	return true;
}

/* Zones that name no size divide what is left among them. */
static bool parse_relative_zones(struct job_value *value)
{
	struct splits *zones = value->field;
	double total = 0, blanks = 0;

	if (!parse_splits(value, zones, true))
		return false;
	for (size_t i = 0; i < zones->count; i++) {
		total += (double)zones->items[i].size.bytes;
		blanks += !zones->items[i].size.bytes;
	}
	for (size_t i = 0; i < zones->count; i++) {
		struct extent *size = &zones->items[i].size;

		size->percent = size->bytes ? (double)size->bytes : (100 - total) / blanks;
		size->bytes = 0;
	}
	return total <= 100 ||
	       set_error(value->error, "the zones add up to %g%% of the size", total);
}

bool parse_distribution(struct job_value *value)
{
	static const enum distribution kinds[] = { UNIFORM, ZIPF,  PARETO, NORMAL,
						   NORMAL,  ZONED, ZONED };
	struct job *job = value->job;
	char *text = value->text, *name = strsep(&text, ":");
	int index = WORD_INDEX(name, "random", "zipf", "pareto", "normal", "gauss", "zoned",
			       "zoned_abs");
	double *parameter = &job->distribution_parameter;
	struct job_value rest;
	double centre;
	char *end;

	if (index < 0 || (index && !text))
		return expected(value, "random, zipf:THETA, pareto:H, normal:PERCENT or zoned:...");
	job->distribution = kinds[index];
	if (job->distribution == UNIFORM)
		return true;
	rest = part_of(value, text, job->zones);
	if (job->distribution == ZONED)
		return parse_by_direction(&rest,
					  strcasecmp(name, "zoned") ? parse_absolute_zones :
								      parse_relative_zones,
					  sizeof(struct splits));
	end = read_real(rest.text, parameter);
	/* The centre only moves blocks that are scattered anyway. */
	if (end && *end == ':')
		end = read_real(end + 1, &centre);
	if (!end || *end || *parameter <= 0 ||
	    *parameter >= (job->distribution == PARETO ? 1 : 100))
		return expected(&rest, job->distribution == PARETO ?
					       "one number between 0 and 1" :
					       "one number between 0 and 100");
	return true;
}

bool parse_ioengine(struct job_value *value)
{
	const char *name = value->text;
	enum engine *engine = value->field;

	if (WORD_INDEX(name, "sync", "psync", "vsync", "pvsync", "pvsync2", "mmap", "splice") >= 0)
		*engine = ENGINE_SYNCHRONOUS;
	else if (WORD_INDEX(name, "null", "cpp_null") >= 0)
		*engine = ENGINE_PRETENDING;
	else if (WORD_INDEX(name, "net", "netsplice", "cpuio", "rdma", "exec", "falloc",
			    "ftruncate", "e4defrag", "filecreate", "filestat", "filedelete",
			    "dircreate", "dirstat", "dirdelete", "page_fault") >= 0)
		*engine = ENGINE_NO_DRIVE;
	else
		*engine = ENGINE_QUEUED;
	return true;
}

bool parse_sync(struct job_value *value)
{
	int index = WORD_INDEX(value->text, "0", "none", "1", "sync", "dsync", "");

	value->job->sync = index > 1;
	return index >= 0 || expected(value, "0, 1, none, sync or dsync");
}

bool parse_verify(struct job_value *value)
{
	value->job->verify = WORD_INDEX(value->text, "0", "none") < 0;
	return true;
}

bool parse_zonemode(struct job_value *value)
{
	int index = WORD_INDEX(value->text, "none", "strided");

	value->job->zonemode = index > 0 ? ZONES_STRIDED : ZONES_NONE;
	return index >= 0 || expected(value, "none or strided (zoned drives are not supported)");
}

bool parse_rate_process(struct job_value *value)
{
	int index = WORD_INDEX(value->text, "linear", "poisson");

	value->job->poisson = index > 0;
	return index >= 0 || expected(value, "linear or poisson");
}

bool parse_rw_sequencer(struct job_value *value)
{
	int index = WORD_INDEX(value->text, "sequential", "identical");

	value->job->identical = index > 0;
	return index >= 0 || expected(value, "sequential or identical");
}

bool parse_exit_what(struct job_value *value)
{
	int index = WORD_INDEX(value->text, "group", "stonewall", "all");

	value->job->exit_what = MAX(index, 0);
	return index >= 0 || expected(value, "group, stonewall or all");
}

bool parse_steadystate(struct job_value *value)
{
	struct steadystate *state = value->field;
	char *limit = value->text, *name = strsep(&limit, ":");
	int index = WORD_INDEX(name, "iops", "bw", "iops_slope", "bw_slope");
	struct extent amount;
	struct job_value part;

	if (index < 0 || !limit)
		return expected(value, "iops, bw, iops_slope or bw_slope, a colon and a limit");
	part = part_of(value, limit, &amount);
	if (!parse_extent(&part))
		return false;
	state->wanted = true;
	state->of_bytes = index & 1;
	state->by_slope = index > 1;
	state->relative = amount.percent > 0;
	state->limit = state->relative ? amount.percent / 100 : (double)amount.bytes;
	return true;
}

bool parse_percentile_list(struct job_value *value)
{
	struct percentiles *list = value->field;
	char *rest = value->text;

	for (list->count = 0; rest; list->count++) {
		struct job_value part = part_of(value, strsep(&rest, ":,"), NULL);
		double percent;
		const char *end = read_real(part.text, &percent);

		if (!end || *end || percent > 100 || list->count == PERCENTILES_MAX)
			return expected(&part, "up to 20 numbers from 0 to 100, between colons");
		list->percents[list->count] = percent;
	}
	return true;
}

/* Only the last part of the path counts, as the user names the folder. */
bool parse_bw_log(struct job_value *value)
{
	snprintf(value->field, JOB_NAME_MAX, "%s", basename(value->text));
	value->job->write_bw_log = true;
	return true;
}
