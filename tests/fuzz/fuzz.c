// SPDX-License-Identifier: GPL-2.0-or-later
#include "fuzz.h"

#define STEPS_MAX 64

const struct ssd_profile *tiny_profile(void)
{
	static const char text[] = "capacity = 16 MiB\nslc_static = 2 MiB\nmodel_number = tiny";
	static struct ssd_profile profile;
	struct ssd_error error;

	if (!*profile.name && !(ssd_profile_parse(&profile, "tiny", text, strlen(text), &error) &&
				ssd_profile_finish(&profile, &error)))
		fail("%s", error.text);
	return &profile;
}

void exercise(struct ssd_drive *drive)
{
	struct ssd_command commands[2 * SSD_OP_COUNT] = {};
	struct ssd_status status;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		bool taken;

		commands[i].op = i % SSD_OP_COUNT;
		if (commands[i].op != SSD_OP_FLUSH)
			commands[i].range = (struct ssd_range){ i * 4096, 8192 };
		taken = ssd_submit(drive, &commands[i], 0);
		assert(taken);
	}
	for (int step = 0; step < STEPS_MAX && ssd_next_event(drive) != SSD_NEVER; step++)
		for (struct ssd_command *done = ssd_advance(drive, ssd_next_event(drive), 16); done;
		     done = done->next)
			assert(done->completed_ns >= done->submitted_ns);
	ssd_get_status(drive, &status);
}

void check_message(const struct ssd_error *error)
{
	assert(*error->text && memchr(error->text, 0, sizeof(error->text)));
}

FILE *open_bytes(const uint8_t *data, size_t size)
{
	FILE *file = fmemopen(NULL, size + 1, "w+");

	assert(file);
	fwrite(data, 1, size, file);
	rewind(file);
	return file;
}
