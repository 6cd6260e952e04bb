// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading and changing the profile that is being fitted. */
#include <math.h>
#include <string.h>

#include "fit.h"

#define SIGNIFICANT_DIGITS 4

static size_t index_of(const char *key)
{
	return ssd_find_key(key) - ssd_keys;
}

void begin_fit(struct fit *fit, const char *name)
{
	struct ssd_error error;

	*fit = (struct fit){ .host_time_ns = SSD_HOST_TIME_NS };
	ssd_profile_parse(&fit->profile, name, "", 0, &error);
	set_text(&fit->profile, "capacity", "1 TB", SSD_ESTIMATED, "");
}

void free_fit(struct fit *fit)
{
	for (size_t i = 0; i < fit->load_count; i++)
		free_load(&fit->loads[i]);
	free(fit->loads);
	free_words(&fit->left_out);
}

bool is_fixed(const struct fit *fit, const char *key)
{
	return fit->fixed[index_of(key)];
}

bool is_set(const struct ssd_profile *profile, const char *key)
{
	return profile->origins[index_of(key)].evidence >= SSD_GIVEN;
}

bool set_text(struct ssd_profile *profile, const char *key, const char *text,
	      enum ssd_evidence evidence, const char *source)
{
	struct ssd_origin *origin = &profile->origins[index_of(key)];
	struct ssd_error error;

	if (!ssd_profile_set(profile, key, text, &error))
		return false;
	origin->evidence = evidence;
	snprintf(origin->source, sizeof(origin->source), "%s", source);
	return true;
}

bool set_fitted(struct ssd_profile *profile, const char *key, double value)
{
	double step = pow(10, fmax(ceil(log10(value + 1)) - SIGNIFICANT_DIGITS, 0));
	char text[SSD_VALUE_MAX];

	if (!(value >= 0 && value < 1e18))
		return false;
	ssd_format_quantity(ssd_find_key(key)->unit, (uint64_t)(round(value / step) * step), text);
	return set_text(profile, key, text, SSD_FITTED, "fio");
}

struct ssd_profile *finished(const struct ssd_profile *profile)
{
	static struct ssd_profile copy;
	struct ssd_error error;

	copy = *profile;
	return ssd_profile_finish(&copy, &error) ? &copy : NULL;
}

double value_of(const struct ssd_profile *profile, const char *key)
{
	return (double)*(const uint64_t *)((const char *)&profile->settings +
					   ssd_find_key(key)->offset);
}

void name_source(struct ssd_profile *profile, const char *tag, const char *text)
{
	struct ssd_source *source = profile->sources;

	while (source < profile->sources + profile->source_count && strcmp(source->tag, tag) != 0)
		source++;
	profile->source_count += source == profile->sources + profile->source_count;
	snprintf(source->tag, sizeof(source->tag), "%s", tag);
	snprintf(source->text, sizeof(source->text), "%s", text);
}
