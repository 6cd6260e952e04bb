// SPDX-License-Identifier: GPL-2.0-or-later
#include "fuzz.h"

#define STEPS_MAX 64

#define TINY "capacity = 16 MiB\nmodel_number = tiny\n"

/*
 * GLib abandons its table of interned strings each time that it outgrows it, which
 * LeakSanitizer reports. So rules.mk sends the calls of g_intern_string() here.
 */
const char *intern_without_leak(const char *text)
{
	static GStringChunk *texts;
	static GMutex lock;

	g_mutex_lock(&lock);
	if (!texts)
		texts = g_string_chunk_new(4096);
	text = g_string_chunk_insert_const(texts, text);
	g_mutex_unlock(&lock);
	return text;
}

const struct ssd_profile *tiny_profile_of(enum tiny_kind kind)
{
	static const char *const texts[TINY_KINDS] = {
		[TINY_PLAIN] = TINY "slc_static = 2 MiB",
		[TINY_ZONED] = TINY "zone_size = 1 MiB\nzone_capacity = 768 KiB\nzone_dies = 4\n"
				    "conventional_zones = 1\nfill = 50",
		[TINY_PLACED] = TINY "fdp_handles = 4\nindirection_unit = 16 KiB\nfill = 50",
	};
	static struct ssd_profile profiles[TINY_KINDS];
	struct ssd_profile *profile = &profiles[kind];
	struct ssd_error error;

	if (!*profile->name &&
	    !(ssd_profile_parse(profile, "tiny", texts[kind], strlen(texts[kind]), &error) &&
	      ssd_profile_finish(profile, &error)))
		fail("%s", error.text);
	return profile;
}

const struct ssd_profile *tiny_profile(void)
{
	return tiny_profile_of(TINY_PLAIN);
}

void exercise(struct ssd_drive *drive)
{
	const struct ssd_settings *settings = ssd_drive_settings(drive);
	struct ssd_command commands[2 * SSD_OP_COUNT] = {};
	struct ssd_status status;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		bool taken;

		commands[i].op = i % SSD_OP_COUNT;
		if (commands[i].op != SSD_OP_FLUSH)
			commands[i].range = (struct ssd_range){ i * 4096, 8192 };
		if (i >= SSD_OP_COUNT && ssd_is_zoned(settings) && commands[i].op != SSD_OP_FLUSH) {
			commands[i].action = commands[i].op == SSD_OP_TRIM ? SSD_FINISH_ZONE :
									     SSD_APPEND;
			commands[i].range.offset_bytes = settings->size_bytes -
							 settings->zone_bytes;
		}
		commands[i].handle = i;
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
