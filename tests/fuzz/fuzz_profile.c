// SPDX-License-Identifier: GPL-2.0-or-later
/* Profiles: what is accepted must print as itself, and make a drive that runs. */
#include "common/drives.h"
#include "fuzz.h"

#define MEMORY_MAX_BYTES (1 << 20)

/* Every file's base is the file itself, cut in half. */
static bool read_base(void *file, const char *from, const char *path, struct ssd_text *base,
		      struct ssd_error *error)
{
	((struct ssd_text *)file)->size /= 2;
	*base = *(struct ssd_text *)file;
	return true;
}

static void check_prints_as_itself(const struct ssd_profile *profile)
{
	static struct ssd_profile copy;
	struct ssd_error error;
	size_t size;
	char *text;
	FILE *stream = open_text_stream(&text, &size);

	print_profile(stream, profile);
	fclose(stream);
	if (!ssd_profile_parse(&copy, "copy", text, size, &error) ||
	    !ssd_profile_finish(&copy, &error))
		fail("%s", error.text);
	for (size_t i = 0; i < ssd_key_count; i++) {
		char before[SSD_VALUE_MAX], after[SSD_VALUE_MAX];

		ssd_format_value(&profile->settings, &ssd_keys[i], before);
		ssd_format_value(&copy.settings, &ssd_keys[i], after);
		if (strcmp(before, after) != 0)
			fail("%s was %s, and came back as %s", ssd_keys[i].name, before, after);
	}
	free(text);
}

static void check_runs_shrunk(struct ssd_profile *profile)
{
	struct ssd_error error;
	struct ssd_drive *drive;

	if (!ssd_profile_set(profile, "size", "16 MiB", &error) ||
	    !ssd_profile_finish(profile, &error) || *profile->settings.state_file ||
	    ssd_drive_size(profile) > MEMORY_MAX_BYTES)
		return;
	drive = create_drive(profile);
	exercise(drive);
	free(drive);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct ssd_profile profile;
	struct ssd_text file = { "fuzz", data, size }, base = file;
	struct ssd_error error = {};

	if (!ssd_profile_parse_with(&profile, &file, &(struct ssd_base_reader){ read_base, &base },
				    &error) ||
	    !ssd_profile_finish(&profile, &error)) {
		check_message(&error);
		return 0;
	}
	assert(ssd_drive_size(&profile));
	check_prints_as_itself(&profile);
	check_runs_shrunk(&profile);
	return 0;
}
